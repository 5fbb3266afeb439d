"""Describes what a user can reach, in the form that the files in recorded/ have."""

import dataclasses
import inspect
import json
from collections.abc import Mapping
from pathlib import Path

import verify
from verify import claims, testing
from verify.cli.main import rotaverify

HERE = Path(__file__).parent
EXAMPLES = HERE / "examples"
# Their keys are the names in one counterexample, and another counterexample is as good.
FREE_FORM = ("witness", "transformation")


def recorded(name):
    return json.loads((HERE / "recorded" / f"{name}.json").read_text(encoding="utf-8"))


def flags_of(command):
    """Each flag, and each of its listed choices as `--flag=choice`."""
    flags = set()
    for parameter in rotaverify.get_command(None, command).params:
        if parameter.param_type_name == "option":
            for flag in (*parameter.opts, *parameter.secondary_opts):
                flags |= {flag, *(f"{flag}={c}" for c in getattr(parameter.type, "choices", ()))}
    return flags


def keys_in(value, prefix=""):
    """The path of every JSON key or result field, however deep."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    paths = set()
    if isinstance(value, Mapping):
        for key, item in value.items():
            paths.add(f"{prefix}{key}")
            if key not in FREE_FORM:
                paths |= keys_in(item, f"{prefix}{key}.")
    elif isinstance(value, list | tuple):
        paths = paths.union(*(keys_in(item, prefix) for item in value))
    return paths


def signature_of(name):
    """The signature of a public function, such as `claims.Proof.show`."""
    function = verify
    for part in name.split("."):
        function = getattr(function, part)
    return inspect.signature(function)


def results():
    """A result of each public type, with its optional parts filled in."""
    data = ([[1, 2], [2, -1], [-1, 1], [-2, -3]], [1, -1, 1, -1], [[1, 0]], [1])
    return {
        "feasible": verify.feasible(gamma="pi/4", omega="2(1+sqrt(2))", snr="1.15", digits=4),
        "certify": verify.certify("x < 1", x=(0, 2)),
        "train": verify.train(*data, steps=2, egop={"samples": 20}),
        "assert_equivariant": testing.assert_equivariant("gd", network=True, steps=3, trials=2),
        "check": claims.on_box("x < 1", x=(0, 2)),
    }
