"""The one reader of a PyTorch user's model, loss and data. Importing it imports PyTorch."""

import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import torch

from verify.errors import InputError

Batch: TypeAlias = tuple[torch.Tensor, torch.Tensor]  # inputs, targets
LossFunction: TypeAlias = Callable[[Any, torch.Tensor], torch.Tensor]

# An iterable may be endless, so it is read only this far.
MOST_BATCHES = 100
MOST_BYTES = 2**30

_DATA_FORMS = "data must be a pair of tensors (inputs, targets), or an iterable of such batches"


@dataclass(frozen=True, eq=False)
class ModelTask:
    """A model with a loss and data that are known to fit it. The tensors are the user's own."""

    model: torch.nn.Module
    loss: LossFunction
    batches: list[Batch]


def read_task(
    model: object, loss: object, data: object, seed: int = 0, most_batches: int = MOST_BATCHES
) -> ModelTask:
    """Check all three, by one forward pass that leaves no trace."""
    module = check_model(model)
    if isinstance(loss, type):
        raise InputError(f"loss is the class {loss.__name__}: pass {loss.__name__}() instead")
    if not callable(loss):
        raise InputError(f"loss must be a function loss(output, target), not {_kind(loss)}")
    batches = read_batches(data, seed, most_batches)
    with preserved(module, seed), torch.enable_grad():
        value = batch_loss(module, loss, batches[0])
    if not torch.isfinite(value):
        raise InputError(f"the loss on the first batch is {value.item()}; it must be finite")
    if not value.requires_grad:
        raise InputError("the loss has no gradient: it does not depend on a trainable parameter")
    return ModelTask(module, loss, batches)


def check_model(model: object) -> torch.nn.Module:
    if not isinstance(model, torch.nn.Module):
        raise InputError(f"the model must be a torch.nn.Module, not {_kind(model)}")
    module: torch.nn.Module = model
    for name, parameter in module.named_parameters():
        if torch.nn.parameter.is_lazy(parameter):
            raise InputError(f"the parameter {name} is lazy: run the model once, to give it a size")
    if not any(parameter.requires_grad for parameter in module.parameters()):
        raise InputError("the model has no trainable parameter")
    return module


def read_batches(data: object, seed: int = 0, most_batches: int = MOST_BATCHES) -> list[Batch]:
    """A pair is one batch. An iterable gives its first `most_batches`, or first `MOST_BYTES`.

    The seed decides how a loader shuffles, unless it has a generator of its own. That one is put
    back as it was. A one-shot iterator loses the batches that were read.
    """
    if isinstance(data, tuple | list) and data and isinstance(data[0], torch.Tensor | np.ndarray):
        return [_batch(data, "data")]
    if isinstance(data, torch.utils.data.Dataset) and not isinstance(data, Iterable):
        raise InputError("data is a Dataset, which gives single examples: wrap it in a DataLoader")
    if not isinstance(data, Iterable) or isinstance(data, torch.Tensor | np.ndarray | str | dict):
        raise InputError(f"{_DATA_FORMS}, not {_kind(data)}")
    batches: list[Batch] = []
    size = 0
    with private_randomness(seed), _rewound_generators(data):
        for number, item in enumerate(islice(data, most_batches), start=1):
            batches.append(_batch(item, f"batch {number} of the data"))
            size += sum(tensor.numel() * tensor.element_size() for tensor in batches[-1])
            if size >= MOST_BYTES:
                break
    if not batches:
        raise InputError("the data has no batch: it is empty, or an iterator that is used up")
    return batches


def batch_loss(model: torch.nn.Module, loss: LossFunction, batch: Batch) -> torch.Tensor:
    """The loss as a scalar tensor, on the parameters' device. It may be infinite or NaN."""
    device = next(model.parameters()).device
    inputs, targets = (tensor.to(device) for tensor in batch)
    try:
        # A model that starts with an in-place layer would change the user's data.
        output = model(inputs.clone())
    except Exception as error:
        raise InputError(f"the model fails on inputs {_layout(inputs)}: {error}") from error
    try:
        value = loss(output, targets)
    except Exception as error:
        raise InputError(
            f"loss(output, target) fails on an output {_layout(output)} and targets "
            f"{_layout(targets)}: {error}"
        ) from error
    if not isinstance(value, torch.Tensor) or value.numel() != 1 or not value.is_floating_point():
        raise InputError(
            f"the loss must be one real number, as a tensor, but it is a value {_layout(value)}"
        )
    return value.reshape(())


@contextmanager
def preserved(model: torch.nn.Module, seed: int = 0) -> Iterator[None]:
    """Undo whatever the block does to weights, buffers, gradients, modes and the random state.

    Inside it the parameters are the same objects, holding copies and no gradients.
    """
    parameters = [(p, p.data, p.grad, p.requires_grad) for p in model.parameters()]
    modes = [(module, module.training) for module in model.modules()]
    buffers = [
        (module, name, buffer, buffer.data)
        for module in model.modules()
        for name, buffer in module.named_buffers(recurse=False, remove_duplicate=False)
    ]
    try:
        for parameter, values, _, _ in parameters:
            parameter.data, parameter.grad = values.clone(), None
        for _, _, buffer, values in buffers:
            buffer.data = values.clone()
        with private_randomness(seed):
            yield
    finally:
        for parameter, values, gradient, trainable in parameters:
            parameter.grad = None
            parameter.data = values
            parameter.grad, parameter.requires_grad = gradient, trainable
        for module, name, buffer, values in buffers:
            buffer.data = values
            setattr(module, name, buffer)
        for module, training in modes:
            module.training = training


@contextmanager
def private_randomness(seed: int) -> Iterator[None]:
    """Seed the global generators of PyTorch, NumPy and Python, and put them back afterwards."""
    kind = getattr(torch.accelerator.current_accelerator(), "type", "cuda")
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        with torch.random.fork_rng(range(torch.accelerator.device_count()), device_type=kind):
            torch.manual_seed(seed)
            np.random.seed(seed % 2**32)
            random.seed(seed)
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


@contextmanager
def _rewound_generators(loader: object) -> Iterator[None]:
    sampler = getattr(getattr(loader, "batch_sampler", None), "sampler", None)
    with ExitStack() as stack:
        for owner in (loader, getattr(loader, "sampler", None), sampler):
            if isinstance(generator := getattr(owner, "generator", None), torch.Generator):
                stack.callback(generator.set_state, generator.get_state())
        yield


def _batch(item: object, name: str) -> Batch:
    if not isinstance(item, tuple | list):
        raise InputError(f"{_DATA_FORMS}, but {name} is {_kind(item)}")
    if len(item) != 2:
        raise InputError(f"{_DATA_FORMS}, but {name} has length {len(item)}")
    for part, tensor in zip(("inputs", "targets"), item, strict=True):
        if not isinstance(tensor, torch.Tensor):
            raise InputError(f"the {part} of {name} must be a tensor, not {_kind(tensor)}")
        if tensor.numel() == 0:
            raise InputError(f"the {part} of {name} are empty: the shape is {tuple(tensor.shape)}")
    inputs, targets = item
    if not inputs.is_sparse and not torch.isfinite(inputs).all():
        raise InputError(f"the inputs of {name} hold a NaN or an infinity")
    return inputs.detach(), targets.detach()


def _kind(value: object) -> str:
    return "None" if value is None else f"an object of type {type(value).__name__}"


def _layout(value: Any) -> str:
    if isinstance(value, torch.Tensor):
        return f"of shape {tuple(value.shape)} ({str(value.dtype).removeprefix('torch.')})"
    return f"of type {type(value).__name__}"
