from pathlib import Path

import pytest

from tests.report.markup_claims import MARKUP
from verify.ledger.discovery import builtin_ledger
from verify.report.steps import rows_of

CLAIMS = Path(__file__).parents[1] / "report"
LEDGER = ()
EXAMPLES = ("--from", CLAIMS / "example_claims.py")
WITH_MARKUP = ("--from", CLAIMS / "markup_claims.py")


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")


def test_errata_come_first_with_counterexample_and_repair(open_report):
    page = open_report(*EXAMPLES)
    assert page.locator("h2").first.inner_text() == "Errata"
    (erratum,) = page.locator(".erratum").all_inner_texts()
    for part in ("Lemma B", "The sign is lost.", "x = -3", "That is so for positive numbers."):
        assert part in erratum
    assert page.locator("#refuted a").all_inner_texts() == ["control"]
    page.locator(".erratum .repair a").click()
    assert page.locator(":target h4").inner_text() == "root-repaired"


def test_a_claim_shows_its_verdict_evidence_grounds_and_steps(open_report):
    claim = open_report(*EXAMPLES).locator("#claim-fraction")
    assert "✓ holds argued" in claim.locator("header").inner_text()
    assert claim.locator(".grounds a").all_inner_texts() == ["root-repaired", "eq44"]
    assert claim.locator(".theorem").inner_text() == "for all x: 1/(1 + x^2) <= 1"
    gaps = claim.locator(".unchecked li").all_inner_texts()
    assert "nothing else is needed" in gaps
    assert sum(gap.endswith("(in root-repaired)") for gap in gaps) == 1
    assert not claim.locator(".steps").is_visible()
    claim.locator("summary").click()
    assert claim.locator(".kind").all_inner_texts() == ["cite", "cite", "by hand", "conclude"]


def test_the_browser_typesets_a_fraction(open_report):
    parts = open_report(*EXAMPLES).locator("#claim-fraction dl mfrac > *").all()
    top, bottom = (part.bounding_box() for part in parts)
    assert top["y"] + top["height"] <= bottom["y"]
    assert bottom["x"] < top["x"] < bottom["x"] + bottom["width"]


def test_the_graph_lights_up_what_a_claim_needs_and_leads_to_it(open_report):
    page = open_report(*EXAMPLES)
    node = page.locator("svg a[href='#claim-root-repaired']")
    node.hover()
    lit = page.locator("svg a").evaluate_all(
        "nodes => nodes.filter(n => getComputedStyle(n).opacity == 1).map(n => n.href.baseVal)"
    )
    assert lit == ["#claim-square", "#claim-root-repaired"]
    node.click()
    assert page.locator(":target h4").inner_text() == "root-repaired"


def test_users_text_stays_text(open_report):
    page = open_report(*WITH_MARKUP)
    unfold(page)
    assert page.locator("img, script, b, .stray, math [href], math [style]").count() == 0
    text = " ".join(page.locator("main").text_content().split())
    for place in ("statement", "source", "by hand", "note", "shown", "check", "key", "value"):
        assert f"{place} {MARKUP}" in text
    assert f"message {MARKUP}" in text
    assert "<img src=x class=stray> in a heading" in text
    plain = page.locator("#claim-everywhere .steps .prose").all_inner_texts()
    assert "frac1 > 0" in plain
    assert "hrefother.htmllink > 0" in plain


def test_the_ledgers_page_has_every_claim_and_erratum(open_report):
    page, ledger = open_report(*LEDGER), builtin_ledger()
    assert page.locator(".claim h4").all_inner_texts() == list(ledger.claims)
    shown = page.locator(".claim header .verdict").all_inner_texts()
    assert [text.split()[1] for text in shown] == [c.expected for c in ledger.claims.values()]
    errata = page.locator(".erratum header a").all_inner_texts()
    assert {"eq19", "eq45", "eq14"} <= set(errata)
    assert page.locator(".erratum .repair .holds").count() == len(errata)
    assert page.locator("#graph a").count() == len(ledger.claims)


def test_every_formula_of_the_ledger_is_typeset(reports):
    reports(*LEDGER)
    ledger = builtin_ledger()
    rows = [row for name in ledger.claims for row in rows_of(ledger.result(name))]
    formulas = [row for row in rows if row.is_formula]
    assert len(formulas) > 500
    assert [row.step.text for row in formulas if not row.lines] == []


@pytest.mark.parametrize("width", [320, 700, 1400])
@pytest.mark.parametrize("claims", [LEDGER, EXAMPLES, WITH_MARKUP], ids=["ledger", "own", "markup"])
def test_the_page_fits_the_window_and_its_links_lead_somewhere(open_report, claims, width):
    page = open_report(*claims, width=width)
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    targets = page.locator("a").evaluate_all("links => links.map(a => a.getAttribute('href'))")
    places = page.locator("[id]").evaluate_all("parts => parts.map(part => '#' + part.id)")
    assert len(places) == len(set(places))
    assert set(targets) <= set(places)
    heights = page.locator("svg text").evaluate_all(
        "labels => labels.map(label => label.getBoundingClientRect().height)"
    )
    assert min(heights) >= 10
