"""Real terms as text that the grammar, SymPy and Python all read."""

from verify.terms.notation import Text, show_part
from verify.terms.term import Term, steps


def show(term: Term) -> str:
    done: dict[Term, Text] = {}
    for part in steps(term):
        done[part] = show_part(part, [done[arg] for arg in part.args])
    return done[term][0]
