"""LaTeX as MathML, which browsers typeset with no script and no network."""

import re
from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

LONGEST_LATEX = 20_000
# In MathML elements.
LONGEST_UNBROKEN = 45

# The converter also makes links, styles and invisible text. A formula that needs anything beyond
# these is refused, since a symbol's name is a user's text.
_TAGS = {
    "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "msub",
    "msup", "msubsup", "mover", "munder", "munderover", "mtable", "mtr", "mtd",
}  # fmt: skip
_ATTRIBUTES = {
    "accent", "columnalign", "columnspacing", "displaystyle", "fence", "form", "largeop",
    "linethickness", "mathvariant", "movablelimits", "rowspacing", "separator", "stretchy", "width",
}  # fmt: skip
_PLAIN_VALUE = re.compile(r"[a-z ]+|\d(\.\d+)?(em)?")
# A macro can expand without end, and a comment would hide the rest of the formula.
_REFUSED = re.compile(r"\\(def|let|(re)?new[a-z]+|Declare|unicode|verb)|(?<!\\)%")
_CHARACTER = re.compile(r"&#x([0-9A-Fa-f]{1,5});")
_BREAK_AFTER = set("=<>≤≥≠∧∨⇒⇔+−")
_BEFORE_SIGN = _BREAK_AFTER | set("([,")
_CHILD_COUNTS = {
    "mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "mover": 2, "munder": 2, "msubsup": 3,
    "munderover": 3,
}  # fmt: skip


@lru_cache(maxsize=4096)
def typeset(latex: str) -> Markup | None:
    """The formula in pieces between which a line may break, or None if it is not plain LaTeX."""
    if len(latex) > LONGEST_LATEX or _REFUSED.search(latex) or not _is_balanced(latex):
        return None
    try:
        (row,) = convert_to_element(latex)
        _mark_signs(row)
        pieces = ["".join(map(_written, piece)) for piece in _split(row)]
    except Exception:
        # The converter's errors have no common base, and bad input also raises built-in ones.
        return None
    wrapped = (f'<math displaystyle="true">{piece}</math>' for piece in pieces)
    return Markup("<wbr>".join(wrapped)) or None


def _is_balanced(latex: str) -> bool:
    """The converter silently drops what follows a stray brace."""
    depth = 0
    for token in re.findall(r"\\.|[{}]", latex):
        depth += {"{": 1, "}": -1}.get(token, 0)
        if depth < 0:
            return False
    return depth == 0


def _mark_signs(root: Element) -> None:
    """Left to itself, a browser spaces the minus of (−z) as it would that of (y − z)."""
    for row in root.iter("mrow"):
        for before, element in zip([None, *row], row, strict=False):
            if element.tag == "mo" and _text(element) in _BREAK_AFTER:
                opens = before is None or _text(before) in _BEFORE_SIGN
                is_sign = opens and _text(element) in ("+", "−")
                element.set("form", "prefix" if is_sign else "infix")


def _split(row: Element) -> list[list[Element]]:
    """Browsers do not break a formula across lines, so cut it after each outer operator."""
    pieces: list[list[Element]] = [[]]
    for element in _outer_parts(row):
        pieces[-1].append(element)
        if element.get("form") == "infix":
            pieces.append([])
    return [piece for piece in pieces if piece]


def _outer_parts(row: Element) -> Iterator[Element]:
    """The row's parts, with long brackets opened up so that a line may break inside them."""
    for element in row:
        if element.tag == "mrow" and len(list(element.iter())) > LONGEST_UNBROKEN:
            yield from _outer_parts(element)
        else:
            yield element


def _written(element: Element) -> str:
    tag, text, attributes = element.tag, _text(element), dict(element.attrib)
    plain = all(k in _ATTRIBUTES and _PLAIN_VALUE.fullmatch(v) for k, v in attributes.items())
    unknown_command = tag != "mtext" and text.startswith("\\")
    complete = len(element) == _CHILD_COUNTS.get(tag, len(element))
    if tag not in _TAGS or not plain or unknown_command or not complete:
        raise ValueError(f"cannot typeset {tag}")
    if tag == "mo" and text.isalpha():
        # As an operator, "sign" or "min" would stand apart from its argument.
        tag, attributes = "mi", {"mathvariant": "normal"}
    if tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        attributes["mathvariant"] = "normal"
    opening = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return f"<{tag}{opening}>{escape(text)!s}{''.join(map(_written, element))}</{tag}>"


def _text(element: Element) -> str:
    return _CHARACTER.sub(lambda match: chr(int(match[1], 16)), element.text or "")
