"""Groups, calibration, the equivariance check and adapters for real optimizers."""
