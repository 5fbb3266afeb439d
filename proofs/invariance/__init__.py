"""Claims of "Transformation Invariant Continuous Optimization Algorithms"."""
