import sympy

from verify.claims import Proof, claim

total = sympy.Symbol("s", real=True)


@claim("pace")
def pace_tends_to_two(proof: Proof) -> None:
    """Adding 2 at every step, (s/(t + 1))² tends to 4."""
    run = proof.run(start={total: 0}, update={total: total + 2})
    with run.induction(sympy.Eq(total, 2 * run.time)):
        pass  # Steps that help to get from t to t + 1 would go here.
    pace = proof.let("v", total / (run.time + 1))
    proof.show(run.squeeze(pace, 2, within=2))
    proof.conclude(run.limit(pace**2, 4))
