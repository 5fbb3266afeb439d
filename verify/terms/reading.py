"""Formulas from text: a relation, or a chain of them, between terms of the grammar."""

from collections.abc import Mapping

from verify.terms.formulas import RELATIONS, all_of, compare
from verify.terms.grammar import Reader
from verify.terms.term import Term, plug_in
from verify.terms.tokens import Source


def read(text: str, meanings: Mapping[str, Term]) -> Term:
    """A formula, or a real term if the text has no relation. Each name has its meaning."""
    reader = Reader(Source(text, "the formula"), meanings)
    left, links = plug_in(reader.sum(), meanings), []
    while reader.next.kind in (*RELATIONS, "=="):
        relation = reader.take().kind.replace("==", "=")
        right = plug_in(reader.sum(), meanings)
        links.append(compare(left, relation, right))
        left = right
    reader.expect("end")
    return all_of(*links) if links else left
