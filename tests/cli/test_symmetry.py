import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from verify.symmetry.groups import GROUPS

QUICK = ("--steps", 4, "--trials", 4)
ROTATION = ("--group", "input-rotation")

OPTIMIZERS = """
from __future__ import annotations
import ctypes, dataclasses, os, sys
import numpy as np

class Plain:
    def init(params): return None
    def update(grad, state, params): return -0.1 * grad, state

@dataclasses.dataclass
class Configured:
    lr: float
    power: float = 1
    def init(self, params): return None
    def update(self, grad, state, params):
        return -self.lr * np.sign(grad) * abs(grad) ** self.power, state

def returning(answer): return Plain.init, lambda grad, state, params: answer(grad)
def echo(**settings): raise ValueError(repr(settings))

frozen = returning(lambda g: (0, None))
broken = returning(lambda g: (g * np.nan, None))
raising = returning(lambda g: 1 // 0)
exiting = returning(lambda g: sys.exit(0))
late = returning(lambda g: (-g, None) if abs(g).max() < 1e4 else [][0])
stateless = returning(lambda g: -g)
flat = returning(lambda g: (g.ravel(), None))
imaginary = returning(lambda g: (1j * g, None))
def chatter(g):
    print("step"), os.write(1, b"raw"), sys.__stdout__.write("x"), ctypes.CDLL(None).puts(b"C")
    return -g, None
chatty = returning(chatter)
def needs_a_rate(eta): return Plain
number = 3
init, update = Plain.init, Plain.update
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(OPTIMIZERS)
    (tmp_path / "unfinished.py").write_text("def init(:\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_profile_lists_every_group_and_exits_with_0(cli):
    outcome = cli("symmetry", "adam", *QUICK, "--json")
    assert (outcome.status, outcome.json["schema"]) == (0, 1)
    assert list(outcome.json["groups"]) == list(GROUPS)
    for result in outcome.json["groups"].values():
        assert {"verdict", "residual", "floor", "steps", "counterexample"} <= set(result)
        assert (result["verdict"] == "fails") == (result["counterexample"] is not None)
        assert (result["verdict"] == "fails") == (result["residual"] > 100 * result["floor"])
    assert re.search(r"^permutation +holds", cli("symmetry", "adam", *QUICK).out, re.MULTILINE)


@pytest.mark.parametrize(
    ("arguments", "verdict", "status"),
    [
        (["gd"], "holds", 0),
        (["egop:adam", "--set", "eps=3"], "holds", 0),
        (["adam"], "fails", 1),
        (["gd", "--set", "lr=0"], "vacuous", 3),
        (["adam", "--shape", "5x1"], "vacuous", 3),
        (["mine.py"], "holds", 0),
        (["mine.py:Plain"], "holds", 0),
        (["mine.py:Configured"], "holds", 0),
        (["mine.py:Configured", "--set", "power=1/2"], "fails", 1),
        (["egop:mine.py:Configured", "--set", "power=2"], "holds", 0),
        (["mine.py:frozen"], "vacuous", 3),
        (["mine.py:broken"], "unstable", 3),
    ],
)
def test_the_verdict_sets_the_exit_status(cli, arguments, verdict, status):
    outcome = cli("symmetry", *arguments, *ROTATION, *QUICK)
    assert outcome.status == status
    assert outcome.out.splitlines()[0].endswith(f"input-rotation: {verdict}")


def test_the_worst_of_several_groups_counts(cli):
    groups = ("--group", "output-rotation", *ROTATION)
    assert cli("symmetry", "adam", *groups, "--shape", "1x3", *QUICK).status == 1
    assert cli("symmetry", "gd", *groups, "--shape", "1x3", *QUICK).status == 3


def test_the_replay_line_replays(cli):
    first = cli("symmetry", "mine.py:Configured", "--set", "power=(1 + 1)", *ROTATION, "--json")
    example = first.json["groups"]["input-rotation"]["counterexample"]
    second = cli(*shlex.split(example["replay"])[1:], "--json")
    assert second.status == 1
    assert second.json["groups"]["input-rotation"]["counterexample"] == example


def test_settings_reach_the_optimizer_with_their_types(cli):
    given = "betas=0.9,0.99 pair=(1,-2) on=True off=none kind=strong_wolfe n=-3 eps=1e-8 half=1/2"
    flags = [word for setting in given.split() for word in ("--set", setting)]
    expected = {"betas": (0.9, 0.99), "pair": (1, -2), "on": True, "off": None}
    expected |= {"kind": "strong_wolfe", "n": -3, "eps": 1e-8, "half": 0.5}
    assert cli("symmetry", "mine.py:echo", *flags).refused(repr(expected))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["adamm"], "shampoo"),
        (["egop:"], "no optimizer"),
        (["gd", "--group", "rotation"], "input-rotation"),
        (["gd", "--shape", "4x"], "8x4x3x3"),
        (["gd", "--shape", "0x4"], "from 1 to 4,096"),
        (["newton", "--shape", "30x30"], "400 parameters"),
        (["gd", "--steps", "0"], "steps"),
        (["gd", "--set", "beta=1"], "lr"),
        (["gd", "--set", "lr=__import__('os')"], "lr"),
        (["gd", "--replay", "gaussian:2x2:g0:w0:e0:s0:t1"], "--group"),
        (["gd", "--plot", "runs.txt"], ".png"),
        (["missing.py:x"], "no file missing.py"),
        (["no_such_module:x"], "no_such_module"),
        (["unfinished.py:x"], "SyntaxError"),
        (["mine.py:plain"], "did you mean Plain?"),
        (["mine.py:number"], "not an optimizer"),
        (["mine.py:frozen", "--set", "lr=1"], "takes no lr"),
        (["mine.py:Configured", "--set", "beta=1"], "beta"),
        (["mine.py:needs_a_rate"], "eta"),
        (["mine.py:raising"], "ZeroDivisionError"),
        (["mine.py:exiting"], "SystemExit"),
        (["mine.py:late", *ROTATION], "IndexError"),
        (["mine.py:stateless"], "(step, state)"),
        (["mine.py:flat"], "shape"),
        (["mine.py:imaginary"], "real numbers"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, arguments, cause):
    assert cli("symmetry", *arguments).refused(cause)


@pytest.mark.parametrize(
    ("target", "extra"), [("torch:optim.SGD", "torch"), ("optax:sgd", "optax")]
)
def test_a_missing_extra_says_how_to_install_it(cli, monkeypatch, target, extra):
    monkeypatch.setitem(sys.modules, extra, None)
    assert cli("symmetry", target).refused(f'pip install ".[{extra}]"')


def test_a_real_process_prints_clean_json_and_leaves_no_files(folder):
    before = set(os.listdir(folder))
    command = [sys.executable, "-m", "verify", "symmetry", "mine.py:chatty", "--steps", "2"]
    done = subprocess.run([*command, "--json"], capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["groups"]["linear"]["verdict"] == "fails"
    assert "raw" in done.stderr
    assert set(os.listdir(folder)) == before


@pytest.mark.parametrize("arguments", [["mine.py:broken"], ["gd", "--shape", "2x1"]])
def test_a_plot_is_drawn_even_with_nothing_to_show(cli, folder, arguments):
    assert cli("symmetry", *arguments, *ROTATION, *QUICK, "--plot", "runs.png").status == 3
    assert (folder / "runs.png").read_bytes().startswith(b"\x89PNG")


def test_a_narrow_terminal_gets_whole_verdicts(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    assert "signed-permutation  holds\n" in cli("symmetry", "adam", *QUICK).out
