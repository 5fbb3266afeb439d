"""The engine's optimizers, and EGOP reparameterization around any optimizer."""

from dataclasses import replace

from verify.engine.arrays import flatten
from verify.engine.egop import Egop, find_basis
from verify.engine.objectives import Objective
from verify.engine.optimizers import Newton, Optimizer
from verify.symmetry.adapters.numpy_pair import array_by_array
from verify.symmetry.groups import Array, Transformation
from verify.symmetry.problems import WHOLE_LOSS, Loss, Problem, check_dense, transform_loss
from verify.symmetry.runs import Stepper, Subject

SAMPLES_PER_PARAMETER = 2


def builtin_subject(name: str, optimizer: Optimizer) -> Subject:
    if isinstance(optimizer, Newton):
        return Subject(name, lambda problem, seed: _newton_stepper(optimizer), live_only=True)

    def begin(problem: Problem, seed: int) -> Stepper:
        arrays = problem.split(problem.start)
        rules = [optimizer.for_array(position, array) for position, array in enumerate(arrays)]
        return array_by_array(name, rules, problem.start, problem.split)

    return Subject(name, begin)


def with_egop(inner: Subject) -> Subject:
    """The inner optimizer runs on θ̃ = Vᵀθ, with V found at the problem's own sample points."""

    def begin(problem: Problem, seed: int) -> Stepper:
        size = problem.start.size
        check_dense(size, "EGOP")
        into_basis = Transformation(
            (1, size), _eigenbasis(problem).T, "entries", tuple(range(size))
        )
        advance = inner.begin(replace(problem, start=into_basis.point(problem.start)), seed)
        return lambda theta, loss: into_basis.point_back(
            advance(into_basis.point(theta), transform_loss(loss, into_basis))
        )

    return replace(inner, name=f"egop:{inner.name}", begin=begin, live_only=True)


def _eigenbasis(problem: Problem) -> Array:
    loss, start = problem.loss_at(WHOLE_LOSS), problem.split(problem.start)
    objective = Objective(lambda params: problem.split(loss.gradient(flatten(params))))
    points = problem.samples(SAMPLES_PER_PARAMETER * problem.start.size)
    basis = find_basis(objective, start, Egop(), points=[problem.split(row) for row in points])
    return basis.matrix(start)


def _newton_stepper(newton: Newton) -> Stepper:
    def advance(theta: Array, loss: Loss) -> Array:
        step, _ = newton.with_hessian(loss.hessian).update(loss.gradient(theta), None, theta)
        return theta + step

    return advance
