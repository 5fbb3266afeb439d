import doctest
import sys

import pytest

import verify
from tests.release.surface import EXAMPLES, keys_in, recorded, results, signature_of


@pytest.mark.parametrize("page", sorted(path.name for path in EXAMPLES.glob("*.pycon")))
def test_examples_of_the_manual(cli, examples, page):
    if page == "training.pycon":
        assert cli("train", "--gamma", "pi/32", "--steps", 2, "--out", "adam.npz").status == 0
    try:
        outcome = doctest.testfile(page, module_relative=False, encoding="utf-8", verbose=False)
    finally:
        sys.modules.pop("clipped", None)
    assert outcome.attempted > 0
    assert outcome.failed == 0


@pytest.mark.parametrize("name", recorded("signatures"))
def test_arguments_are_still_accepted(name):
    pinned, signature = recorded("signatures")[name], signature_of(name)
    positional = pinned["positional"]
    signature.bind(*positional[: pinned["required"]])
    by_position = signature.bind(*positional).arguments
    named = [keyword for keyword in pinned["keywords"] if keyword in positional]
    assert [by_position.get(keyword) for keyword in named] == named
    signature.bind_partial(**dict.fromkeys(pinned["keywords"]))
    assert set(pinned["keywords"]) <= set(signature.parameters)
    defaults = {keyword: signature.parameters[keyword].default for keyword in pinned["defaults"]}
    assert defaults == pinned["defaults"]


def test_results_keep_their_fields():
    for name, result in results().items():
        pinned = set(recorded("fields")[name])
        # A field may have become a property.
        fields = {path: getattr(result, path) for path in pinned if "." not in path}
        assert pinned - keys_in(fields) == set(), name


def test_bad_input_is_a_value_error():
    assert issubclass(verify.InputError, ValueError)


def test_a_result_has_no_truth_value():
    with pytest.raises(TypeError):
        bool(verify.certify("1 < 2"))
