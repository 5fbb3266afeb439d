"""The grammar of everything a user types. It builds terms, and never runs any of the text.

sum     = product {("+" | "-") product}
product = signed {("*" | "/") signed | power}      a bare power is multiplied: 2x
signed  = {"+" | "-"} power
power   = atom [superscript] ["^" signed] ["°" | "deg"]
atom    = number | name | name "(" sum {"," sum} ")" | "(" sum ")" | "|" sum "|" | "√" atom
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import reduce

from verify import errors
from verify.errors import InputError
from verify.terms.functions import FUNCTIONS
from verify.terms.term import MAX_EXPONENT, PI, Term, make, number, steps, variable
from verify.terms.tokens import Source, Token, tokenize

MAX_NESTING = 50
RELATIONS = ("<", "<=", ">", ">=")

_OFFERED = [name for name, function in FUNCTIONS.items() if function.continuous]
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}
_ALIASES = {
    "ln": "log", "arctan": "atan", "Abs": "abs", "Min": "min", "Max": "max",
    "Φ": "Phi", "φ": "phi",
}  # fmt: skip
_DEGREES = ("°", "deg", "degree", "degrees")


class Reader:
    """Reads terms from one text, and remembers where each part began."""

    def __init__(self, source: Source, variables: Collection[str] | None = None) -> None:
        self.source = source
        self._is_claim = variables is not None
        self._variables = variables or ()
        self._tokens = tokenize(source)
        self._index = 0
        self._nesting = 0
        self._inside_bars = False
        self._positions: dict[Term, int] = {}

    @property
    def next(self) -> Token:
        return self._tokens[self._index]

    def take(self) -> Token:
        token = self.next
        self._index += token.kind != "end"
        return token

    def error_in(self, part: Term, problem: str) -> InputError:
        return self.source.error(self._positions.get(part, 0), problem)

    def unexpected(self, wanted: str) -> InputError:
        token = self.next
        if token.kind == "end":
            return self.source.error(token.start, f"expected {wanted}, but the text ends")
        hint = "; write decimals with a point" if token.kind == "," else ""
        found = token.text or self.source.text[token.start]
        return self.source.error(token.start, f"expected {wanted}, not {found[:30]!r}{hint}")

    def expect(self, kind: str) -> Token:
        if self.next.kind != kind:
            raise self.unexpected("an operator or the end" if kind == "end" else repr(kind))
        return self.take()

    def sum(self) -> Term:
        total = self._product()
        while self.next.kind in ("+", "-"):
            sign, other = self.take(), self._product()
            total = self._note(total + other if sign.kind == "+" else total - other, sign)
        return total

    def _product(self) -> Term:
        result, divided = self._signed(), False
        while True:
            token = self.next
            if token.kind in ("*", "/"):
                self.take()
                divided = token.kind == "/"
                other = self._signed()
                if divided and self._tokens[self._index - 1].text in _DEGREES:
                    raise self._ambiguous(token, "(a/b)° or a/(b°)")
                result = self._note(result / other if divided else result * other, token)
            elif self._factor_follows():
                if divided:
                    raise self._ambiguous(token, "(a/b)*c or a/(b*c)")
                result = self._note(result * self._power(), token)
            else:
                return result

    def _factor_follows(self) -> bool:
        kind = self.next.kind
        return kind in ("name", "(", "[", "{", "√") or (kind == "|" and not self._inside_bars)

    def _signed(self) -> Term:
        negative = False
        while self.next.kind in ("+", "-"):
            negative ^= self.take().kind == "-"
        term = self._power()
        return -term if negative else term

    def _power(self) -> Term:
        term = self._atom()
        token = self.next
        if token.kind == "superscript":
            term = self._raise(term, number(self.take().value), token)
        elif token.kind == "^":
            self.take()
            with self._nested(token):
                exponent = self._signed()
            if self._tokens[self._index - 1].text in _DEGREES:
                raise self._ambiguous(token, "(a^b)° or a^(b°)")
            touching = not self.source.text[self.next.start - 1].isspace()
            if not term.variables and touching and self.next.kind == "name":
                raise self._ambiguous(self.next, "(a^b)*c or a^(b*c)")
            term = self._raise(term, exponent, token)
        if self.next.text in _DEGREES and self.next.text not in self._variables:
            term = self._note(term / number(180) * PI, self.take())
        return term

    def _raise(self, base: Term, exponent: Term, token: Token) -> Term:
        if exponent.op == "number" and abs(exponent.value) > MAX_EXPONENT:
            problem = f"this power is too large: the limit on an exponent is {MAX_EXPONENT:,}"
            raise self.source.error(token.start, problem)
        return self._note(base**exponent, token)

    def _atom(self) -> Term:
        token = self.next
        if token.kind == "number":
            return self._note(number(self.take().value), token)
        if token.kind == "name":
            return self._note(self._named(self.take()), token)
        if token.kind in _CLOSERS:
            (inner,) = self._bracketed(several=False)
            return self._note(make("abs", inner), token) if token.kind == "|" else inner
        if token.kind != "√":
            raise self.unexpected("a number, a name or a bracket")
        self.take()
        bare = self.next.kind not in _CLOSERS
        with self._nested(token):
            root = make("sqrt", self._atom())
        reaches_on = self._factor_follows() or self.next.kind in ("^", "superscript", "°")
        if bare and reaches_on and self.next.kind != "√":
            raise self._ambiguous(self.next, "brackets around all that is under the root")
        return self._note(root, token)

    def _bracketed(self, several: bool) -> list[Term]:
        opener = self.take()
        outside, self._inside_bars = self._inside_bars, opener.kind == "|"
        with self._nested(opener):
            terms = [self.sum()]
            while several and self.next.kind == ",":
                self.take()
                terms.append(self.sum())
        if self.next.kind == "end":
            raise self.source.error(opener.start, "this bracket is never closed")
        self.expect(_CLOSERS[opener.kind])
        self._inside_bars = outside
        return terms

    def _named(self, token: Token) -> Term:
        function = _ALIASES.get(token.text, token.text)
        if function in _OFFERED and self.next.kind in ("(", "[", "{"):
            if token.text in self._variables:
                name = token.text
                raise self._ambiguous(token, f"{name}*(...), or give the variable another name")
            arguments = self._bracketed(several=True)
            if function in ("min", "max"):
                if len(arguments) < 2:
                    raise self.source.error(token.start, f"{function} takes two or more values")
                return reduce(lambda a, b: make(function, a, b), arguments)
            if len(arguments) > 1:
                raise self.source.error(token.start, f"{function} takes one value")
            return make(function, *arguments)
        if token.text == "pi":
            return PI
        if token.text in self._variables:
            return variable(token.text)
        if function in _OFFERED:
            problem = f"{token.text} needs brackets right after it, as in {token.text}(2)"
        else:
            functions = _OFFERED if self.next.kind == "(" else []
            problem = errors.why_unknown(token.text, functions, self._variables, self._is_claim)
        raise self.source.error(token.start, problem)

    def _ambiguous(self, token: Token, choices: str) -> InputError:
        return self.source.error(token.start, f"this is ambiguous: write {choices}")

    def _note(self, term: Term, token: Token) -> Term:
        for part in steps(term, self._positions):
            self._positions[part] = token.start
        return term

    @contextmanager
    def _nested(self, token: Token) -> Iterator[None]:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise self.source.error(token.start, f"nesting is past the limit of {MAX_NESTING}")
        yield
        self._nesting -= 1
