import pytest
from sympy import Function, Symbol

from verify.ledger.records import Step
from verify.report.steps import Line, lines_of

x = Symbol("x", real=True)


def test_each_part_of_a_conjunction_gets_a_line():
    step = Step("show", "both", formula=(x > 0) & (x < 2))
    assert lines_of(step) == [Line("x < 2", "x < 2"), Line("x > 0", "x > 0")]


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"a = b, \quad c = d", ["a = b", "c = d"]),
        (r"\left(a, \quad b\right) = c", [r"\left(a, \quad b\right) = c"]),
        (r"\frac{a", [None]),
    ],
)
def test_listed_equations_are_parted_only_outside_brackets(latex, expected):
    assert [line.latex for line in lines_of(Step("show", "text", typeset=latex))] == expected


def test_a_printer_that_raises_leaves_the_plain_text():
    class Unprintable(Function):
        def _latex(self, printer):
            raise RuntimeError

    assert lines_of(Step("show", "f(x) > 0", formula=Unprintable(x) > 0)) == [
        Line("f(x) > 0", None)
    ]
