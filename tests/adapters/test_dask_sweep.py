import pytest
from distributed import LocalCluster

from verify.experiments import sweep

GRID = ("--gamma", "0,0.3", "--optimizer", "adam,egop:adam", "--seeds", 2, "--width", 20)


def local_cluster(workers):
    return LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )


def test_a_cluster_gives_the_same_tables(cli, tmp_path):
    assert cli("sweep", *GRID, "--out", tmp_path / "alone", "--jobs", 1).status == 0
    with local_cluster(2) as cluster:
        address = cluster.scheduler_address
        assert cli("sweep", *GRID, "--out", tmp_path / "dask", "--scheduler", address).status == 0
        assert cluster.scheduler.n_tasks >= 8
    for name in ("runs.csv", "summary.csv"):
        assert (tmp_path / "dask" / name).read_bytes() == (tmp_path / "alone" / name).read_bytes()


@pytest.mark.parametrize("closed", [False, True])
def test_an_unusable_cluster_is_refused(cli, tmp_path, monkeypatch, closed):
    monkeypatch.setattr(sweep, "CONNECT_SECONDS", 1)
    with local_cluster(0) as cluster:
        address = cluster.scheduler_address
        if closed:
            cluster.close()
        outcome = cli("sweep", *GRID, "--out", tmp_path, "--scheduler", address)
    assert outcome.refused("cannot reach" if closed else "no workers")
