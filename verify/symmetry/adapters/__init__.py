"""Each kind of optimizer, as a Subject. PyTorch and JAX are imported only when needed."""
