"""A step of a proof by the interval prover."""

from collections.abc import Mapping

from verify.kernel.constants import read_constant
from verify.kernel.on_boxes import Ranges, box_problem, on_box
from verify.kernel.theorem import NotShown, Theorem
from verify.search.boxes.prover import decide
from verify.terms.term import Term


class Refuted(NotShown):
    """The inequality is false or undefined at `point`, which `witness` gives as text."""

    def __init__(self, reason: str, point: Mapping[Term, Term], witness: Mapping[str, str]) -> None:
        super().__init__(reason)
        self.point, self.witness = point, witness


def proved_on_box(inequality: Term, ranges: Ranges) -> Theorem:
    result, proof = decide(box_problem(inequality, ranges))
    if result.verdict == "holds":
        return on_box(inequality, ranges, proof)
    if result.witness is None:
        raise NotShown(result.reason)
    point = {x: read_constant(result.witness[x.value], "a witness") for x in ranges}
    raise Refuted(result.reason, point, result.witness)
