"""A collection of claims that may rest on each other. Each is checked once."""

import difflib
from collections.abc import Callable, Iterable

from verify.errors import InputError
from verify.ledger.claim import Claim, check_claim
from verify.ledger.records import ClaimResult


class Ledger:
    """`fallback` supplies the ledger in which an id that is not here is looked up."""

    def __init__(
        self, claims: Iterable[Claim], fallback: Callable[[], "Ledger"] | None = None
    ) -> None:
        self.claims: dict[str, Claim] = {}
        for claim in claims:
            if self.claims.setdefault(claim.id, claim) is not claim:
                raise InputError(f"two claims have the id {claim.id!r}")
        self._fallback = fallback
        self._results: dict[str, ClaimResult] = {}
        self._in_progress: list[str] = []

    def require(self, claim_id: str) -> Claim:
        if claim_id not in self.claims:
            similar = difflib.get_close_matches(str(claim_id), self.claims)
            advice = f"; did you mean {' or '.join(similar)}?" if similar else ""
            raise InputError(f"there is no claim {claim_id!r}{advice}")
        return self.claims[claim_id]

    def result(self, claim_id: str) -> ClaimResult:
        if claim_id not in self.claims and self._fallback:
            return self._fallback().result(claim_id)
        claim = self.require(claim_id)
        if claim_id in self._in_progress:
            circle = [*self._in_progress[self._in_progress.index(claim_id) :], claim_id]
            raise InputError(f"the claims form a circle: {' → '.join(circle)}")
        if claim_id not in self._results:
            self._in_progress.append(claim_id)
            try:
                self._results[claim_id] = check_claim(claim, self.result)
            finally:
                self._in_progress.pop()
        return self._results[claim_id]
