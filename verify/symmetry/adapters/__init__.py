"""Optimizers in the engine's protocol. PyTorch and JAX are imported only when needed."""
