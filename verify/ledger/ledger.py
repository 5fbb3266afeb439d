"""A collection of claims that may rest on each other."""

import difflib
from collections.abc import Callable, Iterable, Iterator

from verify.errors import InputError
from verify.ledger.claim import Claim
from verify.ledger.records import ClaimResult


class Ledger:
    """`fallback` supplies the ledger in which an id that is not here is looked up.

    `reload` is a picklable function that builds this ledger again in a process that is not forked.
    `well_behaved` claims leave their process as they found it, so they can share one.
    """

    def __init__(
        self,
        claims: Iterable[Claim],
        fallback: Callable[[], "Ledger"] | None = None,
        *,
        reload: Callable[[], "Ledger"] | None = None,
        well_behaved: bool = False,
    ) -> None:
        self.claims: dict[str, Claim] = {}
        for claim in claims:
            if self.claims.setdefault(claim.id, claim) is not claim:
                raise InputError(f"two claims have the id {claim.id!r}")
        self._fallback = fallback
        self.reload = reload
        self.well_behaved = well_behaved
        # What runs with the default settings have found.
        self.results: dict[str, ClaimResult] = {}

    def require(self, claim_id: str) -> Claim:
        if claim_id not in self.claims:
            raise _unknown(claim_id, self.claims)
        return self.claims[claim_id]

    def with_fallbacks(self) -> Iterator["Ledger"]:
        yield self
        if self._fallback:
            yield from self._fallback().with_fallbacks()

    def home_of(self, claim_id: str) -> "Ledger":
        """The ledger whose claim is meant when one of this ledger's claims names the id."""
        for ledger in self.with_fallbacks():
            if claim_id in ledger.claims:
                return ledger
        raise _unknown(claim_id, (id for ledger in self.with_fallbacks() for id in ledger.claims))

    def result(self, claim_id: str) -> ClaimResult:
        """Check a claim in this process, with all that it rests on."""
        from verify.ledger.runner import Runner

        return Runner(self, isolated=False).result(claim_id)


def _unknown(claim_id: str, known: Iterable[str]) -> InputError:
    similar = difflib.get_close_matches(str(claim_id), set(known))
    advice = f"; did you mean {' or '.join(similar)}?" if similar else ""
    return InputError(f"there is no claim {claim_id!r}{advice}")
