import pytest

from tests.release.surface import recorded

# The process that checks the ledger for the other tests has the results already.
pytestmark = pytest.mark.xdist_group("ledger")


def test_every_claim_keeps_its_id_and_verdict(cli):
    pinned = recorded("ledger")
    claims = cli("prove", *pinned, "--json").json["claims"]
    assert len(pinned) == 141
    assert {claim["id"]: claim["verdict"] for claim in claims} == pinned
    assert {claim["id"]: claim["expected"] for claim in claims} == pinned
