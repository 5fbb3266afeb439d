"""The EGOP basis of a PyTorch model: which parameters get one, finding it, and storing it."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import torch
from torch import nn

from verify.engine.arrays import Array, Params
from verify.engine.bases import DenseRotation, Reflections
from verify.engine.block_search import BlockSearch, FoundBlocks, Member
from verify.engine.blocks import Block, Layout, Side
from verify.engine.torch_models import ModelTask, batch_loss, preserved
from verify.errors import InputError

_TRANSPOSED = (nn.ConvTranspose1d, nn.ConvTranspose2d, nn.ConvTranspose3d)
_LAYERS = (nn.Linear, nn.Conv1d, nn.Conv2d, nn.Conv3d, *_TRANSPOSED)
_FLOATS = {torch.float32: np.float32, torch.float64: np.float64}


def find_blocks(
    task: ModelTask,
    groups: Sequence[Mapping[str, Any]],
    basis: str,
    rank: int | None,
    samples: int | None,
    seed: int,
) -> FoundBlocks:
    """For the weights and biases of linear and convolutional layers in these parameter groups."""
    model = task.model
    with preserved(model, seed), torch.enable_grad():
        covered = _covered(task, groups)
        search = BlockSearch(list(covered.values()), basis, rank, samples, seed)

        def mix(layer: nn.Module, rows: torch.Tensor) -> None:
            member = covered.get(layer.weight)
            if member and member.channels:
                search.inputs[member.layout.name].add(rows.to("cpu", copy=True).double().numpy())

        with _watching_data(model, mix):
            for batch in task.batches[: search.samples]:
                batch_loss(model, task.loss, batch)
        batches = cycle(task.batches)

        def gradient(point: Params) -> Params:
            for parameter, array in zip(covered, point, strict=True):
                parameter.data.copy_(torch.from_numpy(array))
            batch_loss(model, task.loss, next(batches)).backward()
            grads = [torch.zeros_like(p) if p.grad is None else p.grad for p in covered]
            model.zero_grad()
            return [grad.to_dense().cpu().numpy() for grad in grads]

        found = search.run(gradient)
    if not search.inputs and task.batches[0][0].is_floating_point():
        found.warnings.append(
            "no linear or convolutional layer that gets a basis is called on the data itself, so "
            "equivariance is not promised"
        )
    return found


def _covered(task: ModelTask, groups: Sequence[Mapping[str, Any]]) -> dict[nn.Parameter, Member]:
    channels: dict[nn.Module, int] = {}
    with _watching_data(task.model, lambda layer, rows: channels.update({layer: rows.shape[1]})):
        batch_loss(task.model, task.loss, task.batches[0])
    names = {parameter: name for name, parameter in task.model.named_parameters()}
    group_of = {p: number for number, group in enumerate(groups) for p in group["params"]}
    covered: dict[nn.Parameter, Member] = {}
    for path, layer in task.model.named_modules():
        for role, parameter in layer.named_parameters(recurse=False):
            is_weight = role == "weight"
            if not (isinstance(layer, _LAYERS) and (is_weight or role == "bias")):
                continue
            if parameter not in group_of or not parameter.requires_grad or not parameter.numel():
                continue
            if parameter.dtype not in _FLOATS:
                raise InputError(
                    f"{names[parameter]} is {parameter.dtype}, and EGOP needs float32 or float64 "
                    "parameters; for mixed precision keep them in float32, under autocast"
                )
            if parameter not in covered or layer in channels:
                transposed = is_weight and isinstance(layer, _TRANSPOSED)
                covered[parameter] = Member(
                    Layout(names[parameter], tuple(parameter.shape), transposed),
                    parameter.detach().cpu().numpy().copy(),
                    path,
                    group_of[parameter],
                    channels.get(layer) if is_weight else None,
                )
    if not covered:
        raise InputError(
            "EGOP has nothing to reparameterize: the optimizer holds no trainable weight or bias "
            "of a linear or convolutional layer of this model"
        )
    return covered


@contextmanager
def _watching_data(
    model: nn.Module, on_rows: Callable[[nn.Module, torch.Tensor], None]
) -> Iterator[None]:
    """Report the inputs, as rows of channels, of each layer that no trained parameter precedes."""

    def watch(layer: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        inputs = next(iter((*args, *kwargs.values())), None)
        if isinstance(inputs, torch.Tensor) and not inputs.requires_grad:
            inputs = inputs.to_dense().movedim(1 - layer.weight.ndim, -1)
            on_rows(layer, inputs.reshape(-1, inputs.shape[-1]))

    with ExitStack() as hooks:
        for layer in model.modules():
            # Rotating all the channels is no symmetry of a grouped convolution.
            if isinstance(layer, _LAYERS) and getattr(layer, "groups", 1) == 1:
                hooks.enter_context(layer.register_forward_pre_hook(watch, with_kwargs=True))
        yield


def block_record(block: Block) -> dict[str, Any]:
    """Only tensors and plain values, which `torch.load` opens without running anything."""

    def side_record(side: Side | None) -> dict[str, Any] | None:
        if side is None:
            return None
        return {"found": side.found, "arrays": list(vars(side.rotation).values())}

    return {
        "layouts": [dataclasses.asdict(layout) for layout in block.layouts],
        "frames": list(block.frames),
        "inputs": side_record(block.inputs),
        "outputs": side_record(block.outputs),
        "gradient_size": block.gradient_size,
    }


def block_from(record: Mapping[str, Any], like: torch.Tensor) -> Block:
    """With its arrays as tensors of the type, and on the device, of `like`."""
    layouts = [
        Layout(each["name"], tuple(each["shape"]), each["transposed"]) for each in record["layouts"]
    ]
    tensor = partial(torch.as_tensor, dtype=like.dtype, device=like.device)

    def side_from(side: Mapping[str, Any]) -> Side:
        arrays: list[Array] = [tensor(array).contiguous() for array in side["arrays"]]
        kind = DenseRotation if len(arrays) == 1 else Reflections
        return Side(kind(*arrays), side["found"])

    return Block(
        layouts,
        [None if frame is None else tensor(frame) for frame in record["frames"]],
        side_from(record["inputs"]),
        record["outputs"] and side_from(record["outputs"]),
        record["gradient_size"],
    )
