"""A user's `torch.nn.Module`, as float64 copies on the CPU."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import nn

from verify.engine.arrays import flatten
from verify.engine.torch_models import (
    batch_loss,
    check_model,
    preserved,
    private_randomness,
    read_task,
)
from verify.errors import InputError
from verify.symmetry.adapters.promotion import PROMOTIONS, promoted, torch_scope
from verify.symmetry.groups import Array
from verify.symmetry.models import dropout
from verify.symmetry.models.base import (
    Batch,
    Layer,
    Model,
    ModelCopy,
    ModelState,
    Values,
    check_size,
    listing,
)
from verify.symmetry.problems import split
from verify.symmetry.runs import blamed_on

_CONVOLUTIONS = (nn.Conv1d, nn.Conv2d, nn.Conv3d)
_TRANSPOSED = (nn.ConvTranspose1d, nn.ConvTranspose2d, nn.ConvTranspose3d)


class TorchModel(Model):
    def __init__(self, module: object, loss: Any, data: object) -> None:
        self.original = check_model(module)
        check_size(sum(t.numel() for t in (*self.original.parameters(), *self.original.buffers())))
        _check_parameters(self.original)
        with preserved(self.original), torch.inference_mode(False):
            self.template = _copied(self.original)
            task = read_task(
                self.template, _copied(loss) if isinstance(loss, nn.Module) else loss, data
            )
            self.template.cpu().double()
            for part in self.template.modules():
                vars(part).update(
                    {k: _widened(v.detach()) for k, v in vars(part).items() if torch.is_tensor(v)}
                )
            self.loss = task.loss.cpu().double() if isinstance(task.loss, nn.Module) else task.loss
            batches = [(_widened(inputs), _widened(targets)) for inputs, targets in task.batches]
            self.data_is_pair = isinstance(data, tuple | list) and torch.is_tensor(data[0])
            tensors = _tensors(self.template)
            first_names = {id(tensor): name for name, tensor in reversed(tensors.items())}
            self.aliases = {name: first_names[id(tensor)] for name, tensor in tensors.items()}
            values = {name: tensors[name].detach().numpy() for name in self.aliases.values()}
            self.state = ModelState(values, batches)
            self.trained = tuple(
                n for n, p in self.template.named_parameters() if p.requires_grad and n in values
            )
            self._watch_one_pass()

    @contextmanager
    def scope(self) -> Iterator[None]:
        with preserved(self.original), torch.inference_mode(False), torch_scope((), seed=0):
            yield

    def native(self, array: Any) -> Any:
        return torch.from_numpy(np.array(array))

    def layer(self, name: str) -> Layer:
        layers = {
            key: module
            for key, module in self.template.named_modules(remove_duplicate=False)
            if isinstance(module, (nn.Linear, *_CONVOLUTIONS, *_TRANSPOSED))
        }
        if name not in layers:
            raise InputError(
                f"the model has no linear or convolutional layer {name!r}; it has "
                f"{listing(layers) or 'none'}"
            )
        module = layers[name]
        if getattr(module, "groups", 1) != 1:
            raise InputError(f"{name} is a grouped convolution: write a Symmetry for it")
        bias = None if module.bias is None else f"{name}.bias"
        axes = (0, 1) if isinstance(module, _TRANSPOSED) else (1, 0)
        return Layer(f"{name}.weight", bias, *axes, not isinstance(module, nn.Linear), True)

    def copy(self, state: ModelState, seed: int) -> "ModuleCopy":
        return ModuleCopy(self, state, seed)

    def sensitivities(self, values: Values, batch: Batch) -> tuple[Values, Array]:
        inputs = batch[0].clone().requires_grad_()
        copy = self.copy(ModelState(values, [(inputs, batch[1])]), seed=0)
        tensors = {
            name: p.requires_grad_() for name, p in copy.module.named_parameters() if p.numel()
        }
        with copy.at_step(0):
            value = copy.forward(0, dropout.switched_off([]))
            *grads, by_inputs = torch.autograd.grad(
                value, [*tensors.values(), inputs], materialize_grads=True
            )
        found = {name: grad.to_dense().numpy() for name, grad in zip(tensors, grads, strict=True)}
        # No loss is differentiated for a buffer, so none is found to read the input.
        return {
            name: found.get(name, 0 * array) for name, array in values.items()
        }, by_inputs.numpy()

    def coupling(self, original: ModelState, moved: ModelState, order: Any) -> Any:
        seen: tuple[list[Any], list[Any]] = [], []
        for state, inputs in zip((original, moved), seen, strict=True):
            copy = self.copy(state, seed=0)
            with copy.at_step(0):
                copy.forward(0, dropout.switched_off(inputs))
        return dropout.coupling_between(*seen, order)

    def _watch_one_pass(self) -> None:
        """Finds whether the model asks for narrow floats, as normalization layers often do."""
        self.promotions = [kind() for kind in PROMOTIONS]
        copy = self.copy(self.state, seed=0)
        own = [parameter for parameter in self.original.parameters() if parameter.requires_grad]
        with torch.compiler.set_stance("force_eager"), copy.at_step(0):
            grads = torch.autograd.grad(copy.forward(0), own, allow_unused=True)
        if any(grad is not None for grad in grads):
            raise InputError(
                "the loss reads the model's parameters by itself, but the check trains copies of "
                "the model: return that term from forward(), or use the optimizer's weight decay"
            )
        self.promotions = [promotion for promotion in self.promotions if promotion.was_needed]


class ModuleCopy(ModelCopy):
    def __init__(self, model: TorchModel, state: ModelState, seed: int) -> None:
        self.model, self.state, self.seed = model, state, seed
        self.module, self.loss = _copied(model.template), model.loss
        tensors = _tensors(self.module)
        for name, array in state.values.items():
            tensors[name].detach().numpy()[...] = array
        self.parameters = [tensors[name] for name in model.trained]
        self.found: list[Any] = []

    @property
    def data(self) -> Any:
        """In the form in which the user gave it."""
        batches = [(inputs.clone(), targets.clone()) for inputs, targets in self.state.batches]
        return batches[0] if self.model.data_is_pair else batches

    @contextmanager
    def at_step(self, step: int) -> Iterator[None]:
        """Both runs draw the same random numbers in a step, whatever their optimizers draw."""
        seed = int(np.random.default_rng([self.seed, 12, step]).integers(2**32))
        with (
            blamed_on("the model"),
            private_randomness(seed),
            promoted(self.model.promotions),
            torch.enable_grad(),
        ):
            yield

    def forward(self, step: int, masks: AbstractContextManager[Any] | None = None) -> Any:
        inputs, targets = self.state.batches[step % len(self.state.batches)]
        if masks is None and self.state.coupling:
            masks = dropout.coupled(self.state.coupling)
        with masks or nullcontext():
            return batch_loss(self.module, self.loss, (inputs, targets.clone()))

    def evaluate(self, theta: Array, step: int) -> tuple[float, Array]:
        held = [parameter.grad for parameter in self.parameters]
        self._load(theta)
        with self.at_step(step):
            value = self.forward(step)
            # Hooks see this pass, as K-FAC's must. A batch may leave every parameter unused.
            if value.requires_grad:
                value.backward(inputs=self.parameters)
        grads = [parameter.grad for parameter in self.parameters]
        self.found = [None if grad is None else grad.layout for grad in grads]
        dense = [
            np.zeros(parameter.shape) if grad is None else grad.detach().to_dense().numpy()
            for parameter, grad in zip(self.parameters, grads, strict=True)
        ]
        for parameter, grad in zip(self.parameters, held, strict=True):
            parameter.grad = grad
        return value.item(), flatten(dense)

    def hessian(self, theta: Array, step: int) -> Array:
        def derivative(value: Any) -> Any:
            parts = torch.autograd.grad(
                value, self.parameters, create_graph=True, materialize_grads=True
            )
            return torch.cat([part.reshape(-1) for part in parts])

        self._load(theta)
        with self.at_step(step):
            gradient = derivative(self.forward(step))
            if not gradient.requires_grad:
                return np.zeros((theta.size, theta.size))
            return np.array([derivative(entry).detach().numpy() for entry in gradient])

    def as_found(self, grads: list[Any]) -> list[Any]:
        """As the last backward pass left them: None for an unused parameter, or sparse."""
        return [
            None if layout is None else grad if layout == torch.strided else grad.to_sparse(1)
            for grad, layout in zip(grads, self.found, strict=True)
        ]

    def refuse_originals(self, optimizer: Any) -> None:
        own = {id(parameter) for parameter in self.model.original.parameters()}
        groups = getattr(optimizer, "param_groups", ())
        if any(id(parameter) in own for group in groups for parameter in group["params"]):
            raise InputError(
                "the optimizer was built on your own model, but the check trains copies of it: "
                "write the target as a function of an argument called model"
            )

    def _load(self, theta: Array) -> None:
        for parameter, array in zip(self.parameters, split(theta, self.model.shapes), strict=True):
            parameter.detach().numpy()[...] = array
            parameter.grad = None


def _check_parameters(module: nn.Module) -> None:
    addresses: dict[int, str] = {}
    for name, parameter in module.named_parameters():
        if parameter.is_complex() or parameter.is_meta:
            raise InputError(f"the parameter {name} is complex or holds no values; it must be real")
        if parameter.numel() and addresses.setdefault(parameter.data_ptr(), name) != name:
            raise InputError(
                f"{name} shares its memory with {addresses[parameter.data_ptr()]}, which a copy "
                "would not: tie them by giving both layers the same Parameter"
            )
        if not torch.isfinite(parameter).all():
            raise InputError(f"the parameter {name} holds a NaN or an infinity")


def _tensors(module: nn.Module) -> dict[str, Any]:
    """The real parameters and buffers, under each of their names."""
    named = (
        *module.named_parameters(remove_duplicate=False),
        *module.named_buffers(remove_duplicate=False),
    )
    return {
        name: tensor
        for name, tensor in named
        if tensor.is_floating_point() and tensor.layout == torch.strided and tensor.numel()
    }


def _copied(module: Any) -> Any:
    # What a module keeps from its last forward pass cannot be copied with its history.
    computed = {
        id(value): value.detach().clone()
        for part in module.modules()
        for value in (*vars(part).values(), *part.buffers(recurse=False))
        if torch.is_tensor(value) and not value.is_leaf
    }
    with blamed_on("copy.deepcopy on the model"):
        copy = deepcopy(module, computed)
    # TorchScript copies parameters by an operation that autograd records.
    for parameter in copy.parameters():
        if not parameter.is_leaf:
            parameter.detach_().requires_grad_()
    return copy


def _widened(tensor: Any) -> Any:
    return tensor.to("cpu", torch.float64 if tensor.is_floating_point() else None, copy=True)
