import csv
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from scipy import stats
from threadpoolctl import threadpool_info, threadpool_limits

from verify.experiments import measuring, sweep_runner

SMALL = ("--steps", 20, "--width", 6, "--samples", 100)
GRID = ("--gamma", "0:pi/4:2", "--optimizer", "gd,egop:adam", "--eps", "1,3", "--seeds", 3, *SMALL)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def unplotted(monkeypatch):
    monkeypatch.setattr("verify.report.style.save_figure", lambda figure, path: None)


def test_the_table_and_its_thresholds(cli):
    answer = cli("sweep", *GRID, "--out", "s", "--jobs", 1, "--json").json
    assert (answer["runs"], len(answer["rows"])) == (18, 6)
    runs = list(csv.DictReader(Path("s/runs.csv").read_text().splitlines()))
    accuracies, cell = [float(row["accuracy"]) for row in runs[-3:]], answer["rows"][-1]
    low, high = stats.ttest_1samp(accuracies, 0).confidence_interval()
    assert [cell["accuracy_low"], cell["accuracy_high"]] == pytest.approx([low, min(high, 1)])
    alone = cli("train", "--egop", "--gamma", "pi/4", "--seed", 2, *SMALL, "--json").json
    assert accuracies[-1] == alone["accuracy"]
    assert float(answer["thresholds"][0]["conclusion"]) == pytest.approx(0.125678501768)
    assert answer["thresholds"][0]["assumption2"] is None
    assert Path("s/accuracy.png").read_bytes().startswith(b"\x89PNG")


def test_workers_and_interruptions_change_nothing(cli, monkeypatch, unplotted):
    assert cli("sweep", *GRID, "--out", "parallel", "--jobs", 2).status == 0
    calls, measure = [], sweep_runner.measure

    def interrupted(stack, *others):
        calls.extend(stack)
        if len(calls) == 8:
            raise KeyboardInterrupt
        return measure(stack, *others)

    monkeypatch.setattr(sweep_runner, "measure", interrupted)
    assert cli("sweep", *GRID, "--out", "resumed", "--jobs", 1).status == 130
    next(Path("resumed/runs").iterdir()).write_text('{"format": 1, "ki')
    assert cli("sweep", "--out", "resumed", "--jobs", 1, "--json").json["reused"] == 6
    assert len(calls) == 8 + 12
    for name in ("runs.csv", "summary.csv"):
        assert Path("resumed", name).read_bytes() == Path("parallel", name).read_bytes()


def test_killing_a_sweep_ends_its_workers_too():
    flags = "sweep", *SMALL, "--seeds", 100, "--jobs", 2, "--out", "s"
    command = [sys.executable, "-m", "verify", *map(str, flags)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    while process.poll() is None and not any(Path("s").glob("runs/*.json")):
        time.sleep(0.05)
    process.kill()
    # The pipe closes only when the last worker has gone.
    assert process.communicate(timeout=120)[0] == b""
    assert process.returncode == -9


def test_a_sweep_may_grow_but_not_replace_another(cli, unplotted):
    flags = "sweep", *SMALL, "--optimizer", "gd", "--out", "s", "--jobs", 1, "--json"
    cli(*flags, "--gamma", "0:pi/4:3", "--seeds", 1)
    assert cli(*flags, "--gamma", "0:pi/4:5", "--seeds", 2).json["reused"] == 3
    outcome = cli(*flags, "--gamma", "0:pi/4:9", "--seeds", 1, "--steps", 21, "--set", "lr=0.5")
    assert outcome.refused("--steps is 20 there and 21 here")
    assert "--seeds) is 0,1 there and 0 here" in outcome.err
    assert "--set lr is not set there and 0.5 here" in outcome.err
    assert "--gamma" not in outcome.err
    assert cli(*flags, "--gamma", 1, "--seeds", 2).refused("0.7853981634 there and 1 here")


@pytest.mark.parametrize(
    "name", ["summary.csv", "runs.csv", "accuracy.png", "runs/a", "sweep.json"]
)
def test_a_folder_that_is_no_sweep_is_left_alone(cli, name):
    Path("s", name).parent.mkdir(parents=True)
    Path("s", name).write_text("mine")
    before = list(Path("s").rglob("*"))
    assert cli("sweep", *GRID, "--out", "s").refused("sweep")
    assert cli("sweep", "--out", "s").refused(name.removesuffix("/a"))
    assert (list(Path("s").rglob("*")), Path("s", name).read_text()) == (before, "mine")


@pytest.mark.parametrize(
    "change",
    [
        {"accuracy": 1.5},
        {"accuracy": -0.1},
        {"accuracy": None},
        {"bayes_accuracy": 0.2},
        {"bayes_accuracy": None},
        {"opening_angle": 400},
        {"failure": "diverged"},
        {"warnings": "text"},
    ],
    ids=str,
)
def test_a_stored_run_with_impossible_values_is_made_again(cli, unplotted, change):
    shutil.copytree(Path(__file__).parent / "stored" / "sweep-1", "s")
    path = next(Path("s/runs").iterdir())
    record = json.loads(path.read_text())
    path.write_text(json.dumps(record | change))
    outcome = cli("sweep", "--out", "s", "--json")
    assert outcome.json["reused"] == 1
    assert "was damaged" in outcome.err
    assert json.loads(path.read_text())["accuracy"] == pytest.approx(record["accuracy"])


@pytest.mark.parametrize("init", ["--init-scale 0.01", "--init-scale 0", "--set eps=1e4"])
def test_runs_in_a_stack_end_as_they_would_alone(cli, unplotted, monkeypatch, init):
    flags = f"sweep --gamma 0,0.3 --snr 1,2 --seeds 3 --jobs 1 --json {init} --optimizer".split()
    flags += "gd,momentum,signgd,adam,adagrad", *SMALL
    stacked = cli(*flags, "--out", "stacked")
    monkeypatch.setattr(measuring, "_STACK_RUNS", 1)
    assert cli(*flags, "--out", "alone") == stacked
    assert Path("alone/runs.csv").read_bytes() == Path("stacked/runs.csv").read_bytes()


def test_threads_of_one_worker_keep_one_blas_thread_until_the_last_ends():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2):
        first, second, before = measuring._one_thread(), measuring._one_thread(), threads()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == before == {2}


def test_a_failed_run_counts_in_no_mean(cli, unplotted):
    flags = "sweep", *SMALL, "--gamma", 0, "--seeds", 2, "--jobs", 1, "--json"
    outcome = cli(*flags, "--optimizer", "gd,newton", "--out", "some")
    assert [(r["failed"], r["accuracy"] is None) for r in outcome.json["rows"]] == [
        (0, False),
        (2, True),
    ]
    assert "singular" in outcome.err
    assert cli(*flags, "--set", "lr=1e300", "--out", "all").refused("diverged at step 1")
    assert cli(*flags, "--out", "all").json["failed"] == 0


def test_format_1_still_opens_and_a_newer_one_is_refused(cli, unplotted):
    shutil.copytree(Path(__file__).parent / "stored" / "sweep-1", "s")
    answer = cli("sweep", "--out", "s", "--json").json
    assert answer["reused"] == answer["runs"] == 2
    manifest = Path("s/sweep.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 3}))
    assert cli("sweep", "--out", "s").refused("upgrade")


def test_a_missing_extra_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert cli("sweep", "--scheduler", "not used").refused('pip install ".[dask]"')


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--gamma 1:0:3", "reversed"),
        ("--gamma 0:1", "LO:HI:N"),
        ("--snr 1,0", "snr must be positive"),
        ("--optimizer gd,egop:adamw", "valid ones"),
        ("--optimizer gd --eps 1", "unknown setting 'eps'"),
        ("--set period=2", "unknown setting 'period'"),
        ("--eps 1 --set eps=2", "not both"),
        ("--seeds 50000", "100,000 runs"),
        ("--egop-rank 2", "egop:adam"),
        ("--jobs 0", "--jobs"),
        ("--rotations 2", "--rotations needs --data"),
        ("--data a.csv --gamma 1", "--gamma is for the mixture"),
        ("--optimizer gd,absent.py:Mine", "no file absent.py"),
        ("--optimizer math:pi", "not an optimizer"),
    ],
)
def test_bad_input_leaves_nothing_behind(cli, arguments, cause):
    assert cli("sweep", *arguments.split(), "--out", "s").refused(cause)
    assert not Path("s").exists()
