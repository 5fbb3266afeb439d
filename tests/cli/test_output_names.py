import csv
from pathlib import Path

import pytest

GRID = "grid --gamma 0.1:0.7:2 --omega 2:8:2 --snr 1:2:2 --out"
TABLE = "feasible --table points.csv --digits 4 --out"
TRAIN = "train --steps 1 --width 2 --samples 20 --out"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("points.csv").write_text('γ,ω,S,note\n0.5,4,1,"a, b"\n', encoding="utf-8")


@pytest.mark.parametrize(
    "line",
    [
        f"{GRID} a.xlsx",
        f"{GRID} a.csv.gz",
        f"{TABLE} a.XLSX",
        f"{TABLE} a.json",
        f"{TRAIN} a.csv",
        f"{TRAIN} a.pt",
        f"{TRAIN} a.npy",
        "certify 1<2 --save a.pdf",
        "prove --html a.pdf",
        "sweep --out a.csv",
        "figures 1 --out a.png",
    ],
)
def test_a_name_that_promises_another_format_is_refused(cli, line):
    assert cli(*line.split()).refused("that name promises")
    assert [path.name for path in Path().iterdir()] == ["points.csv"]


@pytest.mark.parametrize("line", [GRID, TABLE])
def test_tsv_gets_tabs_and_other_names_keep_commas(cli, line):
    tables = []
    for name, delimiter in (("a.csv", ","), ("a.tsv", "\t"), ("a.txt", ","), ("run-0.5", ",")):
        assert cli(*line.split(), name).status == 0
        lines = Path(name).read_text(encoding="utf-8-sig").splitlines()
        tables.append(list(csv.reader(lines, delimiter=delimiter)))
    assert len(tables[0][0]) > 3
    assert tables == tables[:1] * 4
