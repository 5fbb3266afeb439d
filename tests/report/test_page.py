import re
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).with_name("example_claims.py")
PRELUDE = "from verify.claims import claim, sampled\nFINE = sampled('fine', True, {})\n"


@pytest.fixture
def report(cli, tmp_path):
    def write(*arguments):
        path = tmp_path / "report.html"
        outcome = cli("prove", *arguments, "--html", path)
        return outcome, path.read_text(encoding="utf-8")

    return write


def claims_file(folder, **cited):
    path = folder / "mine.py"
    template = (
        "@claim({!r})\ndef _(proof):\n    [proof.cite(c) for c in {}]\n    proof.conclude(FINE)\n"
    )
    path.write_text(PRELUDE + "".join(template.format(*claim) for claim in cited.items()))
    return path


def anchors(page):
    return re.findall(r'<article class="claim \w+" id="([^"]+)"', page)


def test_named_claims_bring_their_grounds_and_repairs(report):
    outcome, page = report("root", "--from", EXAMPLES)
    assert outcome.status == 0
    assert "Wrote the report" in outcome.out
    assert anchors(page) == ["claim-square", "claim-root", "claim-root-repaired"]


def test_the_builtin_ledger_has_a_report(report):
    _, page = report("eq34")
    assert anchors(page) == ["claim-eq34", "claim-eq34-repaired"]


def test_json_stays_one_object_about_the_named_claims(report):
    outcome, page = report("fraction", "--from", EXAMPLES, "--json")
    assert [claim["id"] for claim in outcome.json["claims"]] == ["fraction"]
    assert anchors(page)[-2:] == ["claim-fraction", "builtin-eq44"]


def test_a_users_id_does_not_stand_in_for_a_builtin_ground(report, tmp_path):
    ground = "open-half-plane"
    _, page = report("--from", claims_file(tmp_path, **{ground: []}, mine=["half-plane"]))
    assert anchors(page) == [
        f"claim-{ground}",
        "claim-mine",
        f"builtin-{ground}",
        "builtin-half-plane",
    ]
    builtin = page[page.index('id="builtin-half-plane"') :]
    assert f"#builtin-{ground}" in builtin
    assert f"#claim-{ground}" not in builtin


def test_circles_and_unknown_ids_are_reported(report, tmp_path):
    path = claims_file(tmp_path, hen=["egg"], egg=["hen"], itself=["itself"], lost=["nowhere"])
    outcome, page = report("--from", path)
    assert outcome.status == 1
    assert page.count('<article class="claim undecided"') == 4
    assert "form a circle" in page
    assert "there is no claim" in page
    assert "Every verdict is the expected one" not in page


def test_the_page_is_the_same_each_time(report):
    assert report("--from", EXAMPLES)[1] == report("--from", EXAMPLES)[1]


def test_the_report_never_replaces_the_claims_file(cli, tmp_path):
    path = claims_file(tmp_path, mine=[]).rename(tmp_path / "mine.html")
    before = path.read_text()
    assert cli("prove", "--from", path, "--html", path).refused("would overwrite")
    assert path.read_text() == before


def test_bad_input_leaves_the_old_report(cli, tmp_path):
    path = tmp_path / "report.html"
    path.write_text("old")
    assert cli("prove", "no-such-claim", "--html", path).refused("no-such-claim")
    assert path.read_text() == "old"
    assert cli("prove", "eq44", "--html", tmp_path / "none" / "r.html").refused("no folder")
