"""EGOP reparameterization for a PyTorch training loop."""

try:
    from verify.engine.torch_egop import EGOP
except ModuleNotFoundError as error:
    if error.name != "torch":
        raise
    raise ModuleNotFoundError(
        'verify.torch needs PyTorch: run pip install ".[torch]" in the folder of rotaverify',
        name="torch",
    ) from None

__all__ = ["EGOP"]
