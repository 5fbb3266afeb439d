"""`train` and `sweep` on a user's data of many classes, and with a user's optimizer."""

import csv
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

STORED = Path(__file__).parent / "stored"
SMALL = ("--data", "own.csv", "--steps", 40, "--width", 8)
SWEEP = ("sweep", *SMALL, "--rotations", 2, "--seeds", 3, "--jobs", 1, "--out", "s", "--json")
DESCENT = """
import os

class Descent:
    def __init__(self, lr=0.01):
        self.lr = lr

    def init(self, params):
        print("starting")

    def update(self, grad, state, params):
        if os.path.exists(FLAG) and os.getpid() != PARENT:
            os._exit(1)
        return -self.lr * grad, None
"""


def write_data(features=5, classes=4):
    rng = np.random.default_rng(0)
    y = np.arange(200) % classes
    x = 3 * np.eye(classes, features)[y] + rng.normal(size=(200, features))
    x[:, -1] *= 20 if features > 2 else 1
    rows = [[*(f"f{n}" for n in range(features)), "kind"]]
    rows += [[*row.round(3), f"=K{label}"] for row, label in zip(x, y, strict=True)]
    Path("own.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))


@pytest.fixture(autouse=True)
def in_a_users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_data()
    Path("mine.py").write_text(
        f"{DESCENT}\nFLAG, PARENT = {str(tmp_path / 'die')!r}, {os.getpid()}"
    )


@pytest.mark.parametrize("name", ["run.json", "run.npz"])
@pytest.mark.parametrize("features", [2, 5])
def test_many_classes_get_a_network_and_a_loss_that_suit_them(cli, name, features):
    write_data(features, classes=3)
    answer = cli("train", *SMALL, "--steps", 100, "--out", name, "--plot", "a.png", "--json").json
    assert answer["accuracy"] > 0.75
    assert answer["classes"] == ["=K0", "=K1", "=K2"]
    assert answer["features"] == [f"f{n}" for n in range(features)]
    assert answer["experiment"]["plan"]["loss"] == "cross-entropy"
    assert cli("train", "--open", name, "--plot", "b.png", "--json").json == answer
    assert cli("train", *SMALL, "--loss", "correlation").refused("use cross-entropy")
    assert cli("train", *SMALL, "--model", "eq1").refused("use the model deep")


@pytest.mark.parametrize("classes", [2, 4])
def test_egop_keeps_the_optimizers_own_eps_and_a_huge_one_is_warned_of(cli, classes):
    write_data(classes=classes)
    answer = cli("train", *SMALL, "--egop", "--spectrum", "a.png", "--json").json
    assert (answer["experiment"]["plan"]["settings"]["eps"], answer["warnings"]) == (1e-8, [])
    assert cli(*SWEEP, "--optimizer", "egop:adam", "--seeds", 1).json["rows"][0]["eps"] == 1e-8
    for flags in (
        "--egop --set eps=1e5",
        "--set eps_outside=1e3",
        "--optimizer signgd --set eps=1e5",
    ):
        assert "dwarfs the squared gradients" in cli("train", *SMALL, *flags.split()).err


def test_what_rotation_costs(cli):
    answer = cli(*SWEEP, "--optimizer", "gd,adam,egop:adam").json
    descent, adam, egop = answer["rows"]
    assert answer["runs"] == 27
    for equivariant in (descent, egop):
        assert equivariant["cost_low"] == equivariant["cost_high"] == 0
        assert abs(equivariant["loss_cost"]) < 1e-9
    # Adam's axes suit this data, in which one feature is twenty times the others.
    assert adam["loss_cost"] > 0.01

    runs = list(csv.DictReader(Path("s/runs.csv").read_text().splitlines()))
    table = np.array([float(run["accuracy"]) for run in runs[9:18]]).reshape(3, 3)
    interval = stats.ttest_rel(table[0], table[1:].mean(axis=0)).confidence_interval()
    assert [adam["cost_low"], adam["cost_high"]] == pytest.approx(list(interval))
    assert table[0, 2] == cli("train", *SMALL, "--seed", 2, "--json").json["accuracy"]
    assert Path("s/accuracy.png").read_bytes().startswith(b"\x89PNG")


def test_one_seed_has_its_interval_over_the_rotations(cli):
    (row,) = cli(*SWEEP, "--optimizer", "adam", "--seeds", 1).json["rows"]
    assert row["accuracy_low"] is None
    assert row["loss_cost_low"] < row["loss_cost"] < row["loss_cost_high"]


def test_a_sweep_on_data_resumes_grows_and_notices_other_data(cli):
    flags = *SWEEP, "--optimizer", "gd", "--drop", "f4", "--seeds", 1
    first = cli(*flags).json
    next(Path("s/runs").iterdir()).unlink()
    assert cli("sweep", "--out", "s", "--json").json == first | {"reused": 2}
    assert cli(*flags, "--rotations", 3).json["reused"] == 3
    assert cli(*flags).refused("--rotations is 1,2,3 there and 1,2 here")
    write_data(classes=3)
    assert cli(*flags, "--rotations", 3).refused("SHA-256 of the data")
    assert "95% from" in cli("sweep", "--out", "s").out
    next(Path("s/runs").iterdir()).unlink()
    assert cli("sweep", "--out", "s").refused("own.csv has changed")


@pytest.mark.parametrize("prefix", ["", "egop:"])
def test_a_users_optimizer_trains_like_its_built_in_twin(cli, prefix):
    for name, target in (("ours", "gd"), ("theirs", "mine.py:Descent")):
        flags = "--optimizer", prefix + target, "--set", "lr=0.05", "--out", f"{name}.npz"
        answer = cli("train", *SMALL, *flags, "--json").json
    np.testing.assert_allclose(np.load("theirs.npz")["W1"], np.load("ours.npz")["W1"], atol=1e-12)
    Path("mine.py").unlink()
    assert cli("train", "--open", "theirs.npz", "--json").json == answer


def test_a_users_optimizer_in_a_sweep_gets_its_settings_and_is_rerun_if_edited(cli):
    flags = (
        *SWEEP,
        "--optimizer",
        "momentum,mine.py:Descent",
        "--set",
        "lr=0.05",
        "--set",
        "beta1=0",
    )
    ours, theirs = cli(*flags).json["rows"]
    assert theirs["training_loss"] == pytest.approx(ours["training_loss"])
    Path("mine.py").write_text(Path("mine.py").read_text().replace("-self.lr", "-0.1 * self.lr"))
    outcome = cli("sweep", "--out", "s", "--jobs", 1, "--json")
    assert (outcome.json["reused"], "has changed" in outcome.err) == (9, True)
    assert outcome.json["rows"][1]["training_loss"] > ours["training_loss"]
    Path("mine.py").unlink()
    assert cli("sweep", "--out", "s", "--json").json["reused"] == 18


def test_a_killed_worker_gets_advice_on_resuming(cli):
    Path("die").touch()
    outcome = cli(*SWEEP, "--optimizer", "gd,mine.py:Descent", "--jobs", 2)
    assert outcome.refused("To resume, repeat the command or run: rotaverify sweep --out s")
    Path("die").unlink()
    answer = cli("sweep", "--out", "s", "--jobs", 1, "--json").json
    assert 0 < answer["reused"] < answer["runs"] == 18


def test_format_2_still_opens_and_is_written_only_where_it_is_needed(cli):
    assert cli("train", "--open", STORED / "run-2.json", "--json").json["classes"] == [
        "a",
        "b",
        "c",
    ]
    Path("mine.py").unlink()
    shutil.copytree(STORED / "sweep-2", "s")
    answer = cli("sweep", "--out", "s", "--json").json
    assert answer["reused"] == answer["runs"] == 2
    for classes in (2, 3):
        write_data(classes=classes)
        cli("train", *SMALL, "--out", "run.json")
        assert json.loads(Path("run.json").read_text())["format"] == classes - 1
