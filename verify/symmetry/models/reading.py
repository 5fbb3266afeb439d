"""Telling which kind of model a user gave, as an object or as `file.py:name`."""

import sys
from collections.abc import Mapping
from contextlib import nullcontext
from importlib.util import find_spec
from typing import Any

from verify.errors import InputError
from verify.symmetry.importing import attribute, explaining_imports, module_of
from verify.symmetry.models.base import Model
from verify.symmetry.runs import blamed_on, seeded


def is_own_model(network: object) -> bool:
    """A PyTorch module, or what could be a tree of JAX parameters."""
    jax = sys.modules.get("jax")
    is_tree = isinstance(network, Mapping | list | tuple) or hasattr(network, "dtype")
    return (
        _is_module(network)
        or is_tree
        or bool(jax and network is not None and not jax.tree_util.all_leaves([network]))
    )


def read_model(network: object, loss: object, data: object) -> Model:
    if _is_module(network):
        from verify.symmetry.models.pytorch import TorchModel

        return TorchModel(network, loss, data)
    with explaining_imports():
        from verify.symmetry.models.jax_tree import TreeModel

    return TreeModel(network, loss, data)


def model_in_file(text: str) -> Model:
    """`name` is (model, loss, data), or a model beside `loss` and `data`, or a function for either.

    The file runs with seeded generators, so that a counterexample can be replayed.
    """
    randomness: Any = nullcontext()
    if find_spec("torch") is not None:
        from verify.engine.torch_models import private_randomness

        randomness = private_randomness(0)
    with seeded(0), randomness:
        module, place, name = module_of(text)
        found = attribute(module, place, name or "model")
        if callable(found) and not is_own_model(found):
            with blamed_on(text):
                found = found()
    if isinstance(found, Mapping) and callable(found.get("loss")):
        found = found.get("network", found.get("model")), found["loss"], found.get("data")
    if not (isinstance(found, tuple | list) and len(found) == 3 and callable(found[1])):
        found = found, getattr(module, "loss", None), getattr(module, "data", None)
    network, loss, data = found
    if not is_own_model(network) or loss is None:
        raise InputError(
            f"{text} must be (model, loss, data), or a model in a file that also defines loss and "
            "data, or a function that returns either"
        )
    return read_model(network, loss, data)


def _is_module(network: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(network, torch.nn.Module)
