"""NumPy networks, losses, optimizers, EGOP and the training loop."""
