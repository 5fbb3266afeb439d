"""How far rounding alone moves an optimizer's run, and the precision that it rounds to."""

from dataclasses import replace

import numpy as np

from verify.errors import InputError
from verify.symmetry.groups import Array, Shape
from verify.symmetry.problems import Loss, Problem, live_problem, random_gradients, with_gradients
from verify.symmetry.runs import FLOAT64, Run, Subject, run
from verify.symmetry.trials import Trial

FLOAT32 = 2.0**-23
FLOAT16 = 2.0**-10
BFLOAT16 = 2.0**-7

# Rounding error survives differences of this order, and anything smooth all but vanishes.
_ORDER = 5


def noisy_run(subject: Subject, problem: Problem, steps: int, seed: int, attempt: int) -> Run:
    """The run again, with parameters, losses and gradients disturbed as rounding would."""
    rng = np.random.default_rng([seed, attempt, 4])
    # Cancellation inside an optimizer can swallow the smallest disturbance, so later attempts use
    # more. Only float64 has the digits to spare.
    unit = subject.precision * (4**attempt if subject.precision == FLOAT64 else 1)

    def disturb(values: Array) -> Array:
        # A rotation spreads each entry's error over the others, exact zeros included.
        sizes = np.abs(values)
        noise = (sizes + sizes.sum() / sizes.size) * rng.standard_normal(sizes.shape)
        return np.asarray(values + unit * noise)

    def loss_at(step: int) -> Loss:
        loss = problem.loss_at(step)

        def evaluate(theta: Array) -> tuple[float, Array]:
            value, gradient = loss.evaluate(theta)
            return value * (1 + unit * rng.standard_normal()), disturb(gradient)

        return Loss(evaluate, loss.hessian)

    return run(subject, replace(problem, loss_at=loss_at), steps, seed, disturb)


def examine(subject: Subject, steps: int, shape: Shape | None, find_precision: bool) -> Subject:
    """Run an unknown optimizer a few times, and record how it has to be tested."""
    probe = Trial("gaussian", (4, 4), 0, -2, 0, 0, steps)
    try:
        return _examine(subject, probe, find_precision)
    except InputError:
        if shape is None:
            raise
        # It may be written for the one shape that was asked for.
        return _examine(subject, replace(probe, shape=shape), find_precision)


def _examine(subject: Subject, probe: Trial, find_precision: bool) -> Subject:
    steps = probe.steps
    problem = live_problem(probe)
    loss, visited = problem.loss_at(0), []

    def evaluate(theta: Array) -> tuple[float, Array]:
        visited.append(theta.tobytes())
        return loss.evaluate(theta)

    first = run(subject, replace(problem, loss_at=lambda _: Loss(evaluate, loss.hessian)), steps)

    def repeats(seed: int) -> bool:
        again = run(subject, problem, steps, seed).iterates
        return again.shape == first.iterates.shape and bool(
            np.abs(again - first.iterates).max() <= 1e3 * FLOAT64 * np.abs(again).max()
        )

    subject = replace(
        subject,
        live_only=not set(visited) <= {theta.tobytes() for theta in first.iterates},
        repeatable=repeats(seed=0),
        draws_random=not repeats(seed=1),
    )
    if find_precision and subject.repeatable:
        return replace(subject, precision=_measure_precision(subject, probe))
    return subject


def _measure_precision(subject: Subject, probe: Trial) -> float:
    """The number format that the optimizer rounds to inside, found from its behaviour.

    Along a line of inputs, high differences of a smooth map shrink fast with the spacing.
    Those of a rounded map stay at the size of the rounding, in most entries. The jumps of a
    sign function touch few entries, and so are not mistaken for rounding.
    """
    for spacing, least, formats in (
        (2 * BFLOAT16, FLOAT16 / 100, (FLOAT16, BFLOAT16)),
        (16 * FLOAT32, FLOAT32 / 1000, (FLOAT32,)),
    ):
        roughness = _roughness(subject, probe, spacing)
        if roughness > least and _roughness(subject, probe, spacing / 4) > roughness / 10:
            return next((unit for unit in formats if roughness < unit), formats[-1])
    return FLOAT64


def _roughness(subject: Subject, probe: Trial, spacing: float) -> float:
    problem, gradients = live_problem(probe), random_gradients(probe)
    rng = np.random.default_rng(0)
    start_slope = rng.uniform(0.5, 1.5, problem.start.shape)
    slopes = rng.uniform(0.5, 1.5, gradients.shape)
    moves = []
    # Uneven points keep a line of inputs from falling in step with the grid of the format.
    points = np.arange(_ORDER + 1) + rng.uniform(-0.3, 0.3, _ORDER + 1)
    for point in points:
        moved = replace(problem, start=problem.start * (1 + point * spacing * start_slope))
        if not subject.live_only:
            moved = with_gradients(moved, gradients * (1 + point * spacing * slopes))
        iterates = run(subject, moved, probe.steps).iterates
        if len(iterates) <= probe.steps:
            return 0.0
        moves.append(np.diff(iterates, axis=0))
    weights = 1 / np.prod(points[:, None] - points + np.eye(len(points)), axis=1)
    differences = np.abs(np.tensordot(weights / np.linalg.norm(weights), moves, axes=1))
    typical_move = np.abs(moves[0]).mean()
    if typical_move == 0:
        return 0.0
    return float(np.quantile(np.median(differences, axis=1), 0.75) / typical_move)
