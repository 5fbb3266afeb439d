"""`verify.torch.EGOP`."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch

from verify.engine import checks
from verify.engine.block_search import BASES
from verify.engine.torch_basis import block_from, block_record, find_blocks
from verify.engine.torch_coordinates import CoordinateView
from verify.engine.torch_models import (
    LossFunction,
    check_model,
    preserved,
    private_randomness,
    read_task,
)
from verify.errors import InputError

STATE_FORMAT = 1
_MOST_NAMES_SHOWN = 12
# The inner optimizer writes and reads the state, so its hooks are the ones that run.
_FORWARDED = {
    f"register_{kind}_{when}_hook"
    for kind in ("state_dict", "load_state_dict")
    for when in ("pre", "post")
}


class EGOP(torch.optim.Optimizer):  # type: ignore[misc]
    """Run an optimizer in the eigenbasis of the expected gradient outer product.

    One seed on rotated data and a rotated first layer then gives the rotated run. The model is
    unchanged, and the training loop is the usual one.

    `loss(output, target)` gives one number. `data` is a pair of tensors, or an iterable of such
    batches, of which at most the first 100 are read. `optimizer` is a class, or a function from
    parameters to an optimizer. It gets `params`, which are the model's unless you give parameter
    groups, and all the `settings`.

    `basis` is "kronecker" (one for each side of a weight matrix), "layer" (one for each tensor) or
    "full" (one for each parameter group). `rank` finds only that many eigenvectors in each,
    `samples` is the number of gradients, and `seed` draws them.
    """

    def __init__(
        self,
        model: torch.nn.Module,
        loss: LossFunction,
        data: Iterable[Any],
        optimizer: Callable[..., torch.optim.Optimizer] = torch.optim.Adam,
        *,
        params: Iterable[Any] | None = None,
        basis: str = "kronecker",
        rank: int | None = None,
        samples: int | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        checks.choice(basis, "basis", BASES)
        rank = None if rank is None else checks.count(rank, "rank")
        samples = None if samples is None else checks.count(samples, "samples", most=10**7)
        seed = checks.count(seed, "seed", least=0, most=2**63 - 1)
        if isinstance(params, torch.Tensor):
            raise InputError("params must be an iterable of parameters or of groups, not a tensor")
        given = list(check_model(model).parameters() if params is None else params)
        self._named = dict(model.named_parameters())
        with private_randomness(seed):
            inner = _build(optimizer, given, settings)
        task = read_task(model, loss, data, seed)
        found = find_blocks(task, inner.param_groups, basis, rank, samples, seed)
        self.basis = basis
        self._views = self._views_from(map(block_record, found.blocks))
        if inner.state:
            # It may have copied the weights, as Lookahead does, and must copy their coordinates.
            with preserved(model, seed), self._in_coordinates():
                inner = _build(optimizer, given, settings)
        super().__init__([dict(group) for group in inner.param_groups], inner.defaults)
        self.inner = inner
        self._share_state()
        for doubt in [*found.warnings, *self._notes(found.mean_squares)]:
            warnings.warn(doubt, stacklevel=2)

    @property
    def unrotated(self) -> tuple[str, ...]:
        """The names of the trainable parameters that the inner optimizer gets as they are."""
        rotated = {parameter for view in self._views for parameter in view.parameters}
        names = {parameter: name for name, parameter in self._named.items()}
        return tuple(
            names.get(parameter, f"param_groups[{number}]['params'][{place}]")
            for number, group in enumerate(self.param_groups)
            for place, parameter in enumerate(group["params"])
            if parameter.requires_grad and parameter not in rotated
        )

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """One step of the inner optimizer. A closure sees the model's own weights."""

        def outside() -> Any:
            assert closure is not None
            with torch.no_grad():
                for view in self._views:
                    view.leave()
            value = closure()
            with torch.no_grad():
                for view in self._views:
                    view.enter(resuming=True)
            return value

        with self._in_coordinates():
            return self.inner.step() if closure is None else self.inner.step(outside)

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        """A group that is added later gets no basis, and joins `unrotated`."""
        if "inner" in vars(self):
            self.inner.add_param_group(param_group)
        else:
            super().add_param_group(param_group)

    def state_dict(self) -> dict[str, Any]:
        """The inner optimizer's state, with the basis under the key "egop"."""
        blocks = [block_record(view.block) for view in self._views]
        own = {"format": STATE_FORMAT, "basis": self.basis, "blocks": blocks}
        return {**self.inner.state_dict(), "egop": own}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """The saved basis replaces this one, as the saved state is in its coordinates."""
        own = state_dict.get("egop") if isinstance(state_dict, Mapping) else None
        if not isinstance(own, Mapping):
            raise InputError("this state has no EGOP basis: it was not saved by EGOP.state_dict()")
        if own.get("format") != STATE_FORMAT:
            raise InputError(
                f"this state has format {own.get('format')}, and this version of rotaverify reads "
                f"format {STATE_FORMAT}: upgrade to open it"
            )
        try:
            views, basis = self._views_from(own["blocks"]), own["basis"]
        except (KeyError, TypeError, IndexError) as error:
            raise InputError(f"the EGOP basis in this state is damaged: {error!r}") from None
        self.inner.load_state_dict({k: v for k, v in state_dict.items() if k != "egop"})
        self._views, self.basis = views, basis
        self._share_state()

    def __getattribute__(self, name: str) -> Any:
        if name in _FORWARDED:
            return getattr(self.inner, name)
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        """A schedule-free optimizer's `train` and `eval` move the weights, in its coordinates."""
        if name not in ("train", "eval"):
            raise AttributeError(f"EGOP has no attribute {name!r}; the inner optimizer is .inner")
        return self._in_coordinates()(getattr(self.inner, name))

    def __getstate__(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("inner", "basis", "_views", "_named")}
        return {**super().__getstate__(), **own}

    def __repr__(self) -> str:
        return f"EGOP(basis={self.basis!r}, unrotated={self.unrotated!r}) around {self.inner!r}"

    def _share_state(self) -> None:
        """Schedulers and gradient scalers then reach the inner optimizer through this one."""
        inner = self.inner
        self.param_groups, self.state, self.defaults = (
            inner.param_groups,
            inner.state,
            inner.defaults,
        )

    @contextmanager
    def _in_coordinates(self) -> Iterator[None]:
        try:
            with torch.no_grad():
                for view in self._views:
                    view.enter()
            yield
        finally:
            with torch.no_grad():
                for view in self._views:
                    view.leave()

    def _views_from(self, records: Iterable[Mapping[str, Any]]) -> list[CoordinateView]:
        views = []
        for record in records:
            parameters = []
            for layout in record["layouts"]:
                parameters.append(self._named.get(layout["name"]))
                if getattr(parameters[-1], "shape", None) != tuple(layout["shape"]):
                    raise InputError(
                        f"this state is of another model: it has a parameter {layout['name']} of "
                        f"shape {tuple(layout['shape'])}, and this model has none"
                    )
            views.append(CoordinateView(block_from(record, parameters[0]), parameters))
        return views

    def _notes(self, mean_squares: Mapping[str, float]) -> Iterator[str]:
        if left := self.unrotated:
            more = len(left) - _MOST_NAMES_SHOWN
            yield (
                f"EGOP leaves these parameters to {type(self.inner).__name__} as they are: "
                + ", ".join(left[:_MOST_NAMES_SHOWN])
                + f" and {more} more (see .unrotated)" * (more > 0)
            )
        for group in self.param_groups:
            held = set(group["params"])
            squares = [size for name, size in mean_squares.items() if self._named[name] in held]
            # PyTorch adds its eps after taking the root.
            eps = group.get("eps")
            if squares and isinstance(eps, int | float) and checks.dwarfs(eps**2, max(squares)):
                yield (
                    f"eps = {eps:g} dwarfs the gradients, whose entries are about "
                    f"{max(squares) ** 0.5:.2g}: the steps are tiny and hardly adaptive"
                )


def _build(optimizer: Any, params: list[Any], settings: Mapping[str, Any]) -> torch.optim.Optimizer:
    if isinstance(optimizer, torch.optim.Optimizer) or not callable(optimizer):
        raise InputError(
            "optimizer must be a class such as torch.optim.Adam, or a function from parameters "
            f"to an optimizer, not an object of type {type(optimizer).__name__}"
        )
    name = getattr(optimizer, "__name__", "the optimizer")
    try:
        built = optimizer(params, **settings)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} refuses its parameters or settings: {error}") from error
    if not isinstance(built, torch.optim.Optimizer):
        raise InputError(f"{name} gave an object of type {type(built).__name__}, not an optimizer")
    return built
