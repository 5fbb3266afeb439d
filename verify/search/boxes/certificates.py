"""Certificate files: writing them, and reading and replaying them."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verify.deadline import OutOfTime, time_limit
from verify.errors import InputError
from verify.files.reading import read_start
from verify.kernel.boxes.checker import RuleUse, replay
from verify.kernel.boxes.problems import read_problem
from verify.kernel.theorem import NotShown
from verify.results import Judgement, OnProgress, Verdict, ignore_progress
from verify.search.typed_input import as_seconds

FORMAT = 1
MAX_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Recheck(Judgement):
    """Whether a certificate proves its claim. "fails" says nothing of the claim itself."""

    verdict: Verdict
    claim: str
    box: Mapping[str, tuple[str, str]]
    reason: str


def certificate_text(
    claim: str, box: Mapping[str, tuple[str, str]], proof: Sequence[RuleUse]
) -> str:
    """JSON with one step a line."""
    header = {"format": FORMAT, "claim": claim, "box": box}
    fields = "".join(
        f"  {json.dumps(key)}: {json.dumps(value)},\n" for key, value in header.items()
    )
    steps = ",\n".join(f"    {json.dumps(step)}" for step in proof)
    return f'{{\n{fields}  "steps": [\n{steps}\n  ]\n}}\n'


def recheck(
    path_or_text: str | os.PathLike[str],
    /,
    timeout: float = 120,
    *,
    on_progress: OnProgress = ignore_progress,
) -> Recheck:
    """Replay a certificate, without searching. Raises InputError if it is no certificate.

    A string that starts with "{" or has a line break is the certificate itself, as `certify`
    gives it. Any other is the path of a file.
    """
    data: str | bytes
    if isinstance(path_or_text, str) and re.search(r"\A[\s\ufeff]*(\{|\Z)|\n", path_or_text):
        origin, data = "the text", path_or_text.removeprefix("\ufeff")
    elif isinstance(path_or_text, str | os.PathLike):
        origin, data = os.fspath(path_or_text), read_start(Path(path_or_text), MAX_BYTES)
    else:
        raise InputError(
            f"expected a certificate's path or text, not {type(path_or_text).__name__}"
        )
    claim, box, proof = _fields(_load(data, origin), origin)
    try:
        with time_limit(as_seconds(timeout)):
            try:
                problem = read_problem(claim, box)
            except InputError as error:
                raise _no_certificate(origin, str(error)) from None
            pieces = replay(problem, proof, on_progress)
    except NotShown as rejection:
        return Recheck("fails", claim, box, str(rejection))
    except OutOfTime:
        return Recheck("undecided", claim, box, "time ran out")
    return Recheck("holds", claim, box, f"every step is valid; pieces checked: {pieces:,}")


def _load(data: str | bytes, origin: str) -> Any:
    if len(data) > MAX_BYTES:
        raise _no_certificate(origin, f"it is past the limit of {MAX_BYTES // 2**20} MiB")
    try:
        # From bytes, json also reads UTF-16 and a byte-order mark.
        return json.loads(data, object_pairs_hook=_without_repeats)
    except InputError as error:
        raise _no_certificate(origin, str(error)) from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise _no_certificate(origin, f"it is not JSON ({error.msg.lower()}: {place})") from None
    except (ValueError, RecursionError):
        raise _no_certificate(origin, "it is not JSON in UTF-8 or UTF-16") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # With two claims in one file, a reader might see one while the other is checked.
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise InputError("a key appears twice")
    return fields


def _fields(document: Any, origin: str) -> tuple[str, dict[str, tuple[str, str]], list[Any]]:
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise _no_certificate(origin, 'it needs a "format" version, a whole number such as 1')
    if version > FORMAT:
        raise InputError(
            f"{origin} has format {version}, and this Rotaverify reads format {FORMAT}: "
            "install a newer version"
        )
    for key, kind, wanted in (
        ("claim", str, "text"),
        ("box", dict, "an object"),
        ("steps", list, "a list"),
    ):
        if not isinstance(document.get(key), kind):
            raise _no_certificate(origin, f'"{key}" must be {wanted}')
    for ends in document["box"].values():
        if not isinstance(ends, list) or [type(end) for end in ends] != [str, str]:
            raise _no_certificate(origin, 'each range in "box" must be two texts, as in ["0", "1"]')
    box = {name: (low, high) for name, (low, high) in document["box"].items()}
    return document["claim"], box, document["steps"]


def _no_certificate(origin: str, cause: str) -> InputError:
    return InputError(f"{origin} is not a certificate: {cause}")
