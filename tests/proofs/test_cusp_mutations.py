import pytest

from tests.proofs.test_section4_mutations import rebuilt

pytestmark = pytest.mark.xdist_group("ledger")


@pytest.mark.parametrize(
    ("claim_id", "change"),
    [
        ("cusp-speed", ("Rational(-1, 2))", "Rational(1, 2))")),
        ("one-cusp", ("case(one.y < 0,", "case(one.y <= 0,")),
    ],
)
def test_a_broken_proof_of_the_cusp_does_not_hold(claim_id, change):
    result = rebuilt("cusp", claim_id, *change)
    assert result.verdict != "holds"
    assert not result.reason.startswith("it raised")
