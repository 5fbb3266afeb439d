"""Text to SymPy to balls; the inequality prover, certificates and logic steps."""
