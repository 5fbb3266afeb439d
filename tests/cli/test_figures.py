import csv
import math

import pytest
from matplotlib.image import imread

SMALL = ("--steps", 120, "--width", 30, "--samples", 500)


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def has_a_blank_border(path):
    picture = imread(path)
    return (picture[[0, -1]] == 1).all() and (picture[:, [0, -1]] == 1).all()


def test_every_panel_is_drawn_with_its_numbers(cli, tmp_path):
    answer = cli("figures", "--out", tmp_path, *SMALL, "--json").json
    assert sorted(answer["files"]) == sorted(map(str, tmp_path.iterdir()))
    assert [has_a_blank_border(path) for path in tmp_path.glob("figure?.png")] == [True] * 5
    rows = {
        (row["panel"], row["optimizer"]): row
        for number in range(1, 6)
        for row in rows_of(tmp_path / f"figure{number}.csv")
    }
    assert " ".join(dict.fromkeys(p for p, _ in rows)) == "1a 1b 1c 2a 2b 2c 3a 4 5a 5b 5c"
    turned = [float(rows[panel, "adam"]["accuracy"]) for panel in ("2a", "2b", "2c")]
    assert turned == pytest.approx([turned[0]] * 3, abs=1e-9)
    alone = cli("train", "--gamma", "pi/32", "--set", "eps=3", *SMALL, "--json").json
    assert float(rows["5b", "adam"]["accuracy"]) == alone["accuracy"]

    for row in rows_of(tmp_path / "figure3-directions.csv")[-30:]:
        limit = int(row["outer_weight"]) / math.sqrt(2)
        assert [float(row["w1"]), float(row["w2"])] == pytest.approx([limit, limit], abs=0.03)
    for row in rows_of(tmp_path / "figure3-boundaries.csv"):
        if row["optimizer"] == "signgd":
            assert float(row["x1"]) == pytest.approx(-float(row["x2"]), rel=0.03)


def test_only_the_figures_asked_for(cli, tmp_path):
    assert "5c" in cli("figures", 5, "--out", tmp_path / "new", "--format", "svg", *SMALL).out
    assert [path.name for path in (tmp_path / "new").glob("*.svg")] == ["figure5.svg"]


def test_bad_input(cli, tmp_path):
    (tmp_path / "file").touch()
    assert cli("figures", 6, "--out", tmp_path).refused("'6'")
    assert cli("figures", "--out", tmp_path / "file").refused("not a folder")
