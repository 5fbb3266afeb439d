"""Terms as text that the grammar, SymPy and Python all read."""

from fractions import Fraction

from verify.terms.term import Term, steps

# How tightly a piece of text binds.
STATEMENT, RELATION, SUM, PRODUCT, POWER, ATOM = range(6)
Text = tuple[str, int]


def show(term: Term) -> str:
    done: dict[Term, Text] = {}
    for part in steps(term):
        done[part] = show_part(part, [done[arg] for arg in part.args])
    return done[term][0]


def show_part(part: Term, args: list[Text]) -> Text:
    match part.op:
        case "number":
            whole = part.value.denominator == 1 and part.value >= 0
            return str(part.value), ATOM if whole else PRODUCT
        case "variable":
            return part.value, ATOM
        case "pi":
            return "pi", ATOM
        case "add":
            return added(args[0][0], at_least(args[1], PRODUCT)), SUM
        case "sub":
            return f"{args[0][0]} - {at_least(args[1], PRODUCT)}", SUM
        case "neg":
            return f"-{at_least(args[0], PRODUCT)}", PRODUCT
        case "inv":
            return f"1/{at_least(args[0], POWER)}", PRODUCT
        case "mul":
            return _product(part, args), PRODUCT
        case "power":
            return f"{at_least(args[0], ATOM)}**{part.value}", POWER
        case "pow":
            return f"{at_least(args[0], ATOM)}**{at_least(args[1], ATOM)}", POWER
    return f"{part.op}({', '.join(text for text, _ in args)})", ATOM


def added(left: str, right: str) -> str:
    return f"{left} - {right[1:]}" if right.startswith("-") else f"{left} + {right}"


def _product(part: Term, args: list[Text]) -> str:
    left, right = (at_least(arg, PRODUCT) for arg in args)
    for factor, other in zip(part.args, (right, left), strict=True):
        if factor.op == "number":
            return _scaled(factor.value, other)
    return left + right[1:] if part.args[1].op == "inv" else f"{left}*{right}"


def _scaled(factor: Fraction, text: str) -> str:
    above = {1: "", -1: "-"}.get(factor.numerator, f"{factor.numerator}*")
    if text.startswith("1/") and factor.denominator == 1:
        return f"{factor}{text[1:]}"
    return above + text + ("" if factor.denominator == 1 else f"/{factor.denominator}")


def at_least(text: Text, binding: int) -> str:
    return text[0] if text[1] >= binding else f"({text[0]})"
