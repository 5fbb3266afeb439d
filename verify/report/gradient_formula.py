"""The derived gradient, written out with a name for each cluster's alignment."""

from dataclasses import dataclass, field

import sympy

from verify.mixture import derivation
from verify.results import NOT_IN_JSON, Result
from verify.search.normal import Phi, phi


@dataclass(frozen=True)
class Formula(Result):
    formula: tuple[str, ...]
    """The two entries in full, as text that SymPy reads."""
    latex: str
    text: str = field(metadata=NOT_IN_JSON)


def gradient_formula() -> Formula:
    gradient = derivation.gradient()
    arguments = {call.args[0] for call in gradient.atoms(Phi, phi)}
    ordered = sorted(arguments, key=sympy.default_sort_key)
    names = dict(zip(ordered, sympy.symbols(f"z_1:{len(ordered) + 1}"), strict=True))
    entries = [sympy.factor_terms(entry.xreplace(names)) for entry in gradient]
    plain = [f"dL/dw_{n} = {entry}" for n, entry in enumerate(entries, start=1)]
    plain += [f"{name} = {argument}" for argument, name in names.items()]
    plain.append(
        "Phi and phi are the standard normal distribution and density; a is the outer weight."
    )
    typeset = [
        rf"\frac{{\partial L}}{{\partial w_{n}}} &= {sympy.latex(entry)}"
        for n, entry in enumerate(entries, start=1)
    ]
    typeset += [f"{name} &= {sympy.latex(argument)}" for argument, name in names.items()]
    latex = "\\begin{aligned}\n" + " \\\\\n".join(typeset) + "\n\\end{aligned}"
    return Formula(tuple(map(str, gradient)), latex, "\n\n".join(plain))
