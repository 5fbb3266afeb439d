"""Which claim to check next, and what a claim is told when it asks for another."""

import dis
from collections.abc import Iterable, Iterator
from itertools import pairwise
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from verify.errors import InputError
from verify.ledger.claim import Claim
from verify.ledger.ledger import Ledger
from verify.ledger.records import ClaimResult

# The result that a claim asked for, or why it cannot have one.
Answer = ClaimResult | InputError


class Task(NamedTuple):
    """A claim to check. A user's claim may have the id of a built-in one."""

    home: Ledger
    id: str

    @property
    def claim(self) -> Claim:
        return self.home.claims[self.id]


class Schedule:
    """What a claim rests on is known only once it runs, so the work grows as claims ask."""

    def __init__(self, remember: bool) -> None:
        """With `remember`, results are shared with other runs through their ledgers."""
        self._remember = remember
        self._results: dict[Ledger, dict[str, ClaimResult]] = {}
        # The claims that are not under way, each with those that it is expected to ask for.
        self._queue: dict[Task, list[Task]] = {}
        self._under_way: set[Task] = set()
        self._waits_for: dict[Task, Task] = {}
        self._circles: dict[tuple[Task, Task], InputError] = {}

    def result(self, task: Task) -> ClaimResult | None:
        return self._results_of(task.home).get(task.id)

    def add(self, tasks: Iterable[Task]) -> None:
        """Queue claims, and those that their code names."""
        pending = list(tasks)
        for task in pending:
            if not (task in self._queue or task in self._under_way or self.result(task)):
                self._queue[task] = list(_named_by(task))
                pending += self._queue[task]

    def take(self) -> Task | None:
        """The next claim to start. None if all that are left would only wait for others."""
        free = [task for task in self._queue if not self.is_waiting(task)]
        wanted = set(self._waits_for.values())
        free.sort(key=lambda task: task not in wanted)
        chosen = next((task for task in free if all(map(self.result, self._queue[task]))), None)
        if chosen is None and free and all(map(self.is_waiting, self._under_way)):
            # They name each other. Only running them shows whether that is a circle.
            chosen = free[0]
        if chosen:
            del self._queue[chosen]
            self._under_way.add(chosen)
        return chosen

    def put_back(self, task: Task) -> None:
        """Give up a waiting claim. It starts again once it can be answered."""
        self._under_way.remove(task)
        self.add([task])

    def finish(self, task: Task, result: ClaimResult) -> None:
        self._under_way.remove(task)
        self._results_of(task.home)[task.id] = result
        self._waits_for = {a: b for a, b in self._waits_for.items() if task not in (a, b)}

    def is_waiting(self, task: Task) -> bool:
        return task in self._waits_for

    def ask(self, asker: Task, claim_id: str) -> Answer | None:
        """None means that the asker has to wait, and to ask again after that."""
        try:
            needed = Task(asker.home.home_of(claim_id), claim_id)
        except InputError as unknown:
            return unknown
        if answer := self._circles.get((asker, needed)) or self.result(needed):
            return answer
        self._waits_for[asker] = needed
        self.add([needed])
        self._break_circle(asker)
        return self._circles.get((asker, needed))

    def _break_circle(self, start: Task) -> None:
        """Refuse every link of a circle, so that it does not matter which claim was asked first."""
        path = [start]
        while (following := self._waits_for.get(path[-1])) != start:
            if following is None:
                return
            path.append(following)
        ids = [task.id for task in path]
        first = ids.index(next(id for id in start.home.claims if id in ids))
        circle = " → ".join([*ids[first:], *ids[: first + 1]])
        for task in path:
            link = task, self._waits_for.pop(task)
            self._circles[link] = InputError(f"the claims form a circle: {circle}")

    def _results_of(self, ledger: Ledger) -> dict[str, ClaimResult]:
        return ledger.results if self._remember else self._results.setdefault(ledger, {})


def _named_by(task: Task) -> Iterator[Task]:
    """The claims in calls such as `proof.use("id")`. A guess, which only affects the order."""
    code = getattr(task.claim.write_proof, "__code__", None)
    if code and task.home.well_behaved:
        # Built-in claims share helpers, and a wrong guess among them costs little.
        texts = _texts_in(code, task.claim.write_proof.__globals__, set())
        yield from (Task(task.home, t) for t in texts if t in task.home.claims and t != task.id)
        return
    steps = (s for s in dis.get_instructions(code) if s.opname != "EXTENDED_ARG") if code else ()
    for method, argument in pairwise(steps):
        is_call = method.opname in ("LOAD_METHOD", "LOAD_ATTR") and method.argval in ("use", "cite")
        if is_call and argument.opname == "LOAD_CONST" and argument.argval in task.home.claims:
            yield Task(task.home, argument.argval)


def _texts_in(value: object, names: dict[str, Any], seen: set[CodeType]) -> Iterator[str]:
    """The strings in a function, and in the functions of its package that it names."""
    match value:
        case str():
            yield value
        case FunctionType() if hasattr(value, "__wrapped__"):
            yield from _texts_in(value.__wrapped__, names, seen)
        case FunctionType() if value.__globals__.get("__package__") == names.get("__package__"):
            for each in (value.__code__, *(value.__defaults__ or ())):
                yield from _texts_in(each, value.__globals__, seen)
        case CodeType() if value not in seen:
            seen.add(value)
            for each in (*value.co_consts, *map(names.get, value.co_names)):
                yield from _texts_in(each, names, seen)
