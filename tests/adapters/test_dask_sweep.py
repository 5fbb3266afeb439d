import os

import dask
import pytest
from distributed import LocalCluster

from verify.experiments import sweep_runner

GRID = ("--gamma", "0,0.3", "--optimizer", "adam,egop:adam", "--seeds", 2, "--width", 20)


def local_cluster(workers, threads=1):
    return LocalCluster(
        n_workers=workers, threads_per_worker=threads, host="127.0.0.1", dashboard_address=None
    )


@pytest.mark.parametrize(("workers", "threads"), [(2, 1), (1, 3)])
def test_a_cluster_gives_the_same_tables(cli, tmp_path, workers, threads):
    assert cli("sweep", *GRID, "--out", tmp_path / "alone", "--jobs", 1).status == 0
    with local_cluster(workers, threads) as cluster:
        address = cluster.scheduler_address
        assert cli("sweep", *GRID, "--out", tmp_path / "dask", "--scheduler", address).status == 0
        assert cluster.scheduler.n_tasks >= 5
    for name in ("runs.csv", "summary.csv"):
        assert (tmp_path / "dask" / name).read_bytes() == (tmp_path / "alone" / name).read_bytes()


@pytest.mark.parametrize("closed", [False, True])
def test_an_unusable_cluster_is_refused(cli, tmp_path, monkeypatch, closed):
    monkeypatch.setattr(sweep_runner, "CONNECT_SECONDS", 1)
    with local_cluster(0) as cluster:
        address = cluster.scheduler_address
        if closed:
            cluster.close()
        outcome = cli("sweep", *GRID, "--out", tmp_path, "--scheduler", address)
    assert outcome.refused("cannot reach" if closed else "no workers")


def test_a_worker_that_keeps_dying_gets_advice(cli, tmp_path):
    file = tmp_path / "fatal.py"
    file.write_text(
        "import os\n"
        "def init(params): pass\n"
        "def update(grad, state, params):\n"
        f"    if os.getpid() != {os.getpid()}: os._exit(1)\n"
        "    return -grad, None\n"
    )
    flags = "--optimizer", file, "--gamma", 0, "--seeds", 1, "--out", tmp_path / "s"
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        local_cluster(1) as cluster,
    ):
        assert cli("sweep", *flags, "--scheduler", cluster.scheduler_address).refused("To resume")
