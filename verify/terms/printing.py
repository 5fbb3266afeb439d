"""Terms as text that the grammar, SymPy and Python all read."""

from fractions import Fraction

from verify.terms.term import Term, steps

# How tightly a piece of text binds.
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_Text = tuple[str, int]


def show(term: Term) -> str:
    done: dict[Term, _Text] = {}
    for part in steps(term):
        done[part] = _show(part, [done[arg] for arg in part.args])
    return done[term][0]


def _show(part: Term, args: list[_Text]) -> _Text:
    match part.op:
        case "number":
            whole = part.value.denominator == 1 and part.value >= 0
            return str(part.value), _ATOM if whole else _PRODUCT
        case "variable":
            return part.value, _ATOM
        case "pi":
            return "pi", _ATOM
        case "add":
            return f"{args[0][0]} + {_at_least(args[1], _PRODUCT)}", _SUM
        case "sub":
            return f"{args[0][0]} - {_at_least(args[1], _PRODUCT)}", _SUM
        case "neg":
            return f"-{_at_least(args[0], _PRODUCT)}", _PRODUCT
        case "inv":
            return f"1/{_at_least(args[0], _POWER)}", _PRODUCT
        case "mul":
            return _product(part, args), _PRODUCT
        case "power":
            return f"{_at_least(args[0], _ATOM)}**{part.value}", _POWER
        case "pow":
            return f"{_at_least(args[0], _ATOM)}**{_at_least(args[1], _ATOM)}", _POWER
    return f"{part.op}({', '.join(text for text, _ in args)})", _ATOM


def _product(part: Term, args: list[_Text]) -> str:
    left, right = (_at_least(arg, _PRODUCT) for arg in args)
    for factor, other in zip(part.args, (right, left), strict=True):
        if factor.op == "number":
            return _scaled(factor.value, other)
    return left + right[1:] if part.args[1].op == "inv" else f"{left}*{right}"


def _scaled(factor: Fraction, text: str) -> str:
    above = {1: "", -1: "-"}.get(factor.numerator, f"{factor.numerator}*")
    return above + text + ("" if factor.denominator == 1 else f"/{factor.denominator}")


def _at_least(text: _Text, binding: int) -> str:
    return text[0] if text[1] >= binding else f"({text[0]})"
