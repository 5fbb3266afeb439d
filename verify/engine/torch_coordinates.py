"""Showing an optimizer the parameters and gradients of one block in its EGOP coordinates."""

import torch

from verify.engine.blocks import Block
from verify.engine.spectra import rounding_share
from verify.engine.torch_basis import block_from, block_record


class CoordinateView:
    """Between `enter` and `leave`, each parameter holds θ̃ = Vᵀθ, and its gradient Vᵀg.

    Only the change of θ̃ is turned back, so the weights gather no rounding from V, and a user may
    change them between steps.
    """

    def __init__(self, block: Block, parameters: list[torch.nn.Parameter]) -> None:
        self.block, self.parameters = block, parameters
        self._like = parameters[0].dtype, parameters[0].device
        self._weights: list[torch.Tensor] = []
        self._gradients: list[torch.Tensor | None] = []
        self._entered_at: torch.Tensor | None = None
        self._left_at: torch.Tensor | None = None

    def enter(self, resuming: bool = False) -> None:
        """After a closure it is `resuming`, from the very coordinates that it left."""
        first = self.parameters[0]
        if self._like != (first.dtype, first.device):
            self.block = block_from(block_record(self.block), first)
            self._like = first.dtype, first.device
        self._weights = [parameter.data for parameter in self.parameters]
        self._gradients = [parameter.grad for parameter in self.parameters]
        start = self._left_at if resuming else self._coordinates(self._weights)
        grads = [None] * len(self.parameters)
        if any(grad is not None for grad in self._gradients):
            dense = [
                torch.zeros_like(weight) if grad is None else grad.detach().to_dense()
                for weight, grad in zip(self._weights, self._gradients, strict=True)
            ]
            grads = self._shaped(self._coordinates(dense, self.block.gradient_size))
        for parameter, values, grad in zip(
            self.parameters, self._shaped(start), grads, strict=True
        ):
            parameter.data = values
            if parameter.grad is not None:
                parameter.grad = grad
        self._entered_at = start

    def leave(self) -> None:
        if self._entered_at is None:
            return
        self._left_at = self.block.join([each.data for each in self.parameters], torch.cat)
        change, self._entered_at = self._left_at - self._entered_at, None
        for parameter, weight, grad in zip(
            self.parameters, self._weights, self._gradients, strict=True
        ):
            parameter.data = weight
            # An optimizer that cleared the gradient relies on that.
            if parameter.grad is not None:
                parameter.grad = grad
        for parameter, step in zip(self.parameters, self.block.to_params(change), strict=True):
            if parameter.requires_grad:
                parameter.add_(step)

    def _coordinates(self, tensors: list[torch.Tensor], least_size: float = 0.0) -> torch.Tensor:
        coordinates = self.block.to_coordinates(tensors, torch.cat)
        share = rounding_share(torch.finfo(tensors[0].dtype).eps)
        self.block.erase_rounding(coordinates, share, least_size)
        return coordinates

    def _shaped(self, coordinates: torch.Tensor) -> list[torch.Tensor]:
        parts: list[torch.Tensor] = self.block.split(coordinates)
        return [part.clone(memory_format=torch.contiguous_format) for part in parts]
