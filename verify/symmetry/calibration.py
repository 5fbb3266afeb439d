"""How far rounding alone moves an optimizer's run, and the precision that it rounds to."""

from dataclasses import replace

import numpy as np

from verify.errors import InputError
from verify.symmetry.gradients import live_problem, random_gradients
from verify.symmetry.groups import Array, Shape
from verify.symmetry.problems import FlatLoss, Pair, TrialProblem, with_gradients
from verify.symmetry.runs import FLOAT64, OptimizerUnderTest, Probe, Trajectory, run
from verify.symmetry.trials import MODEL_SOURCE, Trial

FLOAT32 = 2.0**-23
FLOAT16 = 2.0**-10
BFLOAT16 = 2.0**-7

# Rounding error survives differences of this order, and anything smooth all but vanishes.
_ORDER = 5


def noisy_run(
    tested: OptimizerUnderTest, trial: Trial, pair: Pair, problem: TrialProblem, attempt: int
) -> Trajectory:
    """One of the pair's runs, with parameters, losses and gradients disturbed as rounding would."""
    rng = np.random.default_rng([trial.seed, attempt, 4])
    # Cancellation inside an optimizer can swallow the smallest disturbance, so later attempts use
    # more. Only float64 has the digits to spare.
    unit = tested.precision * (4 ** min(attempt, 3) if tested.precision == FLOAT64 else 1)
    # Here a zero comes from a dead unit or an unused input, and rounding leaves it alone.
    keeps_zeros = trial.source in ("sparse", MODEL_SOURCE)

    def disturb(values: Array, unit: float = unit) -> Array:
        # A rotation spreads each entry's error over the others.
        sizes = np.abs(values)
        noise = (sizes + sizes.sum() / sizes.size) * rng.standard_normal(sizes.shape)
        return np.asarray(values + unit * (noise * (sizes > 0) if keeps_zeros else noise))

    def answer(step: int, value: float, gradient: Array) -> tuple[float, Array]:
        error = max(unit, pair.mismatch)
        return value * (1 + error * rng.standard_normal()), disturb(gradient, error)

    return run(tested, problem.with_answers(answer), trial.steps, trial.seed, disturb)


def with_habits(tested: OptimizerUnderTest, probe: Probe) -> OptimizerUnderTest:
    """Run an unknown optimizer a few times, and record how it has to be tested."""
    (problem, steps), asked = probe, set()

    def loss_at(step: int) -> FlatLoss:
        loss = problem.loss_at(step)

        def evaluate(theta: Array) -> tuple[float, Array]:
            asked.add(hash(theta.tobytes()))
            return loss.evaluate(theta)

        return FlatLoss(evaluate, loss.hessian)

    first = run(tested, replace(problem, loss_at=loss_at), steps).iterates

    def repeats(seed: int) -> bool:
        again = run(tested, problem, steps, seed).iterates
        return again.shape == first.shape and bool(
            np.abs(again - first).max() <= 1e3 * FLOAT64 * np.abs(again).max()
        )

    return replace(
        tested,
        live_only=not asked <= {hash(theta.tobytes()) for theta in first},
        repeatable=repeats(seed=0),
        draws_random=not repeats(seed=1),
    )


def with_precision(
    tested: OptimizerUnderTest, steps: int, shape: Shape | None
) -> OptimizerUnderTest:
    """It may be written for the one shape that was asked for, or for a user's model alone."""
    for tried in ((4, 4), shape) if tested.repeatable else ():
        try:
            probe = Trial("gaussian", tried or (2, 3), 0, -2, 0, 0, steps)
            return replace(tested, precision=_measure_precision(tested, probe))
        except InputError:
            continue
    return tested


def _measure_precision(tested: OptimizerUnderTest, probe: Trial) -> float:
    """The number format that the optimizer rounds to inside, found from its behaviour.

    Along a line of inputs, high differences of a smooth map shrink fast with the spacing.
    Those of a rounded map stay at the size of the rounding, in most entries. The jumps of a
    sign function touch few entries, and so are not mistaken for rounding.
    """
    for spacing, least, formats in (
        (2 * BFLOAT16, FLOAT16 / 100, (FLOAT16, BFLOAT16)),
        (16 * FLOAT32, FLOAT32 / 1000, (FLOAT32,)),
    ):
        roughness = _roughness(tested, probe, spacing)
        if roughness > least and _roughness(tested, probe, spacing / 4) > roughness / 10:
            return next((unit for unit in formats if roughness < unit), formats[-1])
    return FLOAT64


def _roughness(tested: OptimizerUnderTest, probe: Trial, spacing: float) -> float:
    problem, gradients = live_problem(probe), random_gradients(probe)
    rng = np.random.default_rng(0)
    start_slope = rng.uniform(0.5, 1.5, problem.start.shape)
    slopes = rng.uniform(0.5, 1.5, gradients.shape)
    moves = []
    # Uneven points keep a line of inputs from falling in step with the grid of the format.
    points = np.arange(_ORDER + 1) + rng.uniform(-0.3, 0.3, _ORDER + 1)
    for point in points:
        moved = replace(problem, start=problem.start * (1 + point * spacing * start_slope))
        if not tested.live_only:
            moved = with_gradients(moved, gradients * (1 + point * spacing * slopes))
        iterates = run(tested, moved, probe.steps).iterates
        if len(iterates) <= probe.steps:
            return 0.0
        moves.append(np.diff(iterates, axis=0))
    weights = 1 / np.prod(points[:, None] - points + np.eye(len(points)), axis=1)
    differences = np.abs(np.tensordot(weights / np.linalg.norm(weights), moves, axes=1))
    typical_move = np.abs(moves[0]).mean()
    if typical_move == 0:
        return 0.0
    return float(np.quantile(np.median(differences, axis=1), 0.75) / typical_move)
