"""Split typed text into numbers, names and signs, however it was typeset."""

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction

from verify import errors
from verify.errors import InputError
from verify.terms.term import LARGEST, MAX_DIGITS, height

MAX_LENGTH = 10_000
TOO_LARGE = f"this number is past the limit of {MAX_DIGITS} digits"

_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE]([+-]?[0-9]+))?")
_SIGN = re.compile(r"\*\*|[<>=!]=|=[<>]|[-+*/^()\[\]{},<>=|√°≤≥∈:]")
_SUPERSCRIPT = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_SPELLINGS = {"**": "^", "≤": "<=", "≥": ">=", "π": "pi", "∈": "in"}
_LOOKALIKES = {
    **dict.fromkeys("−–‐‑‒", "-"),
    **dict.fromkeys("·⋅×∙∗", "*"),
    **dict.fromkeys("÷⁄∕", "/"),
    **dict.fromkeys("º˚", "°"),
    **dict.fromkeys("⩽≦", "≤"),
    **dict.fromkeys("⩾≧", "≥"),
    **dict.fromkeys("\u200b\u200e\u200f\u2060\u2061\u2062\ufeff", " "),
}


@dataclass(frozen=True)
class Token:
    """`kind` is number, name, superscript, end, or the sign itself."""

    kind: str
    start: int
    text: str = ""
    value: Fraction = Fraction(0)


@dataclass(frozen=True)
class Source:
    """Typed text, and what to call it in a message."""

    text: str
    name: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", decoded(self.text))

    def error(self, position: int, problem: str) -> InputError:
        return errors.pointing_at(self.text, position, f"{self.name}: {problem}")


def decoded(text: str) -> str:
    """Under an ASCII locale a π on the command line arrives as two undecoded bytes."""
    try:
        return text.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        return text


def tokenize(source: Source) -> list[Token]:
    if len(source.text) > MAX_LENGTH:
        problem = f"{len(source.text):,} characters are past the limit of {MAX_LENGTH:,}"
        raise InputError(f"{source.name}: {problem}")
    text = "".join(map(_plain, source.text))
    tokens: list[Token] = []
    position = 0
    while position < len(text):
        if text[position].isspace():
            position += 1
        else:
            token, position = _next_token(source, text, position)
            tokens.append(token)
    if not tokens:
        raise InputError(f"{source.name}: it is empty")
    return [*tokens, Token("end", len(text))]


def _plain(character: str) -> str:
    # One character for one, so that positions stay true.
    if character.isascii() or character in _LOOKALIKES:
        return _LOOKALIKES.get(character, character)
    if character == "⁻" or unicodedata.decomposition(character).startswith("<super>"):
        return character
    plain = unicodedata.normalize("NFKC", character)
    return _LOOKALIKES.get(plain, plain) if len(plain) == 1 else character


def _next_token(source: Source, text: str, start: int) -> tuple[Token, int]:
    character = text[start]
    if found := _NUMBER.match(text, start):
        return Token("number", start, value=_decimal(source, found)), found.end()
    if found := _SUPERSCRIPT.match(text, start):
        digits = unicodedata.normalize("NFKC", found.group()).replace("−", "-")
        if len(digits) > MAX_DIGITS:
            raise source.error(start, TOO_LARGE)
        return Token("superscript", start, value=Fraction(digits)), found.end()
    if found := _SIGN.match(text, start):
        sign = _SPELLINGS.get(found.group(), found.group())
        return Token("name" if sign == "in" else sign, start, sign), found.end()
    if character == "π":
        return Token("name", start, "pi"), start + 1
    if character in "½⅓⅔¼¾⅕⅙⅛":
        value = Fraction(unicodedata.normalize("NFKC", character).replace("⁄", "/"))
        return Token("number", start, value=value), start + 1
    if _is_letter(character):
        end = start + 1
        while end < len(text) and (_is_letter(text[end]) or text[end] in "0123456789"):
            end += 1
        return Token("name", start, text[start:end]), end
    if character == "∞":
        raise source.error(start, "only finite numbers are allowed")
    raise source.error(start, f"unexpected character {source.text[start]!r}")


def _is_letter(character: str) -> bool:
    is_alphabetic = unicodedata.category(character) in ("Lu", "Ll", "Lo")
    return character == "_" or (is_alphabetic and character != "π")


def _decimal(source: Source, found: re.Match[str]) -> Fraction:
    if any(c in "₀₁₂₃₄₅₆₇₈₉" for c in source.text[found.start() : found.end()]):
        raise source.error(found.start(), "a subscript belongs to a name, not to a number")
    mantissa, exponent = found.group(1), found.group(2) or "0"
    if max(len(mantissa), len(exponent)) > 2 * MAX_DIGITS or abs(int(exponent)) > 3 * MAX_DIGITS:
        raise source.error(found.start(), TOO_LARGE)
    value = Fraction(found.group())
    if height(value) > LARGEST:
        raise source.error(found.start(), TOO_LARGE)
    return value
