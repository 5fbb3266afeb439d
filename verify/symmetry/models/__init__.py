"""A user's own model and its symmetries. PyTorch and JAX are imported only when needed."""
