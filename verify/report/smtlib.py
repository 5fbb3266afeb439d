"""SMT steps as files, for any solver to check."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from verify.files.atomic import write_file
from verify.ledger.records import ClaimResult

# Of an id in a file's name, so that the name fits every file system in any alphabet.
LONGEST_STEM = 60


def write_queries(folder: Path, results: Iterable[ClaimResult]) -> int:
    """Write ID-001.smt2 and so on, and return how many files that made."""
    written: Counter[str] = Counter()
    for result in results:
        stem = result.id[:LONGEST_STEM]
        for number, query in enumerate(result.queries, start=1):
            # Ids that a file system cannot tell apart share one series of numbers.
            written[stem.casefold()] += 1
            heading = f"; SMT step {number} of the claim {result.id}. The answer should be unsat.\n"
            write_file(folder / f"{stem}-{written[stem.casefold()]:03}.smt2", heading + query)
    return written.total()
