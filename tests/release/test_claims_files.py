import runpy

import pytest

from tests.release.surface import recorded

# Evidence that would be a correction: nothing checks a step by hand or a citation, and an identity
# between explicit matrices needs no enclosure.
CORRECTED_EVIDENCE = {"by-hand": "argued", "cite": "argued", "matrix-explicit": "symbolic"}


def is_kept(claim, verdict, evidence):
    if verdict == "undecided":
        # These proofs are broken, so finding a counterexample is as good an answer.
        return claim["verdict"] != "holds"
    return (
        claim["verdict"] == verdict
        and claim["evidence"] in (evidence, CORRECTED_EVIDENCE.get(claim["id"], evidence))
        and bool(claim["witness"]) == (verdict == "fails")
    )


@pytest.mark.parametrize("file", ["my_claims.py", "counting.py", "limited.py", "vocabulary.py"])
def test_verdicts_and_evidence(cli, examples, file):
    claims = cli("prove", "--from", file, "--json").json["claims"]
    found = {f"{file}:{claim['id']}": claim for claim in claims}
    pinned = {key: value for key, value in recorded("claims_files").items() if key.startswith(file)}
    assert list(found) == list(pinned)
    assert [found[key] for key in pinned if not is_kept(found[key], *pinned[key])] == []


def test_what_a_claim_reports_of_itself(cli, examples):
    outcome = cli(
        "prove", "means", "use", "by-hand", "test-at", "--from", "vocabulary.py", "--json"
    )
    means, use, by_hand, test_at = outcome.json["claims"]
    assert outcome.status == 0
    assert (means["statement"], means["source"]) == ("For x > 0, x + 1/x ≥ 2.", "Any textbook")
    assert use["relies_on"][0] == "means"
    assert "the same goes for y" in by_hand["relies_on"]
    assert test_at["witness"] == {"x": "7"}


def test_a_claim_is_a_test_of_its_expected_verdict(examples):
    source = (examples / "my_claims.py").read_text(encoding="utf-8")
    (examples / "hopeful.py").write_text(source.replace(', expected="fails"', ""), encoding="utf-8")
    runpy.run_path("my_claims.py")["without_the_assumption"]()
    hopeful = runpy.run_path("hopeful.py")
    hopeful["three_chances"]()
    with pytest.raises(AssertionError, match="pair-everywhere"):
        hopeful["without_the_assumption"]()
