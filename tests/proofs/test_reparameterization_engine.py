"""Ties the proofs' EGOP and SOAP to the code that trains networks."""

import math

import numpy as np
import pytest
from sympy import Rational

from proofs.rotations import egop_spectrum, setting, soap
from proofs.rotations.descent import theta0
from proofs.rotations.egop_spectrum import WIDTH, multiplicities
from proofs.rotations.one_neuron import NEURON, column, correlation_on
from proofs.rotations.reparameterized import egop, rho
from tests.proofs.test_equivariance_engine import NUMBERS, as_theta, turned
from verify.claims import matrices, put, time
from verify.engine.arrays import flatten
from verify.engine.egop import Egop, egop_iterates, find_basis
from verify.engine.loop import iterates
from verify.engine.networks import Network, fixed_outer_network
from verify.engine.objectives import network_objective
from verify.engine.optimizers import make_optimizer
from verify.kernel.arithmetic import Exact
from verify.ledger.values import as_formula
from verify.mixture.population import exact_egop, gradient, population_objective
from verify.mixture.sampling import Mixture
from verify.search.points import Sampling
from verify.testing import assert_equivariant

ADAPTIVE = ["adam", "signgd", "adagrad"]


def reflected_problem(inputs, hidden, seed):
    """A network with biases, its start, its objectives on data and on their reflection, and Qᵀ."""
    rng, network = np.random.default_rng(seed), Network(inputs, hidden, "tanh")
    rotation = np.linalg.qr(rng.standard_normal((inputs, inputs)))[0]
    rotation[0] *= -np.sign(np.linalg.det(rotation))
    x = rng.standard_normal((60, inputs)) * np.linspace(0.5, 1.5, inputs)
    y, start = np.sign(x[:, 0] * x[:, 1]), network.initial(rng, 0.5)
    sizes = {setting.d: inputs, setting.m: hidden[0], setting.r: sum(a.size for a in start[1:])}
    back = matrices.in_floats(setting.Q.T, {setting.U: rotation, **sizes})
    objectives = [network_objective(network, z, y, "squared") for z in (x, x @ rotation.T)]
    return network, start, objectives, back


def relative_gap(found, expected):
    return np.abs(found - expected).max() / np.abs(expected).max()


@pytest.mark.parametrize("name", ADAPTIVE)
def test_the_adaptive_methods_are_equivariant_only_with_egop(name):
    result = assert_equivariant(f"egop:{name}", network=True, trials=4, seed=1)
    assert result.network.boundary_points > 0
    with pytest.raises(AssertionError, match="fails"):
        assert_equivariant(name, network=True, trials=12, seed=1)


@pytest.mark.parametrize(("seed", "name"), list(enumerate(ADAPTIVE)))
def test_theorem5_fails_as_printed_and_holds_with_either_repair(seed, name):
    network, params, objectives, back = reflected_problem(3, (3,), seed)
    rng = np.random.default_rng([seed, 1])
    points = [network.initial(rng, 1.0) for _ in range(64)]

    def gap(solver_signs, same_start):
        ends, optimizer = [], make_optimizer(name, eps=1e-3)
        for objective, turn in zip(objectives, (np.eye(len(back)), back), strict=True):
            start = params if same_start else turned(params, turn)
            samples = [turned(point, turn) for point in points]
            basis = find_basis(objective, start, Egop(literal=solver_signs), points=samples)
            *_, end = egop_iterates(optimizer, objective, start, 30, basis, literal=same_start)
            ends.append(end)
        return relative_gap(flatten(ends[1]), flatten(turned(ends[0], back)))

    assert gap(solver_signs=True, same_start=True) > 1e-2
    assert gap(solver_signs=True, same_start=False) < 1e-8
    assert gap(solver_signs=False, same_start=True) < 1e-8


def test_the_engines_gradients_give_conjugate_estimates():
    network, _, (plain, rotated), back = reflected_problem(10, (4, 3), 0)
    rng = np.random.default_rng(1)
    points = [network.initial(rng, 1.0) for _ in range(20)]
    rows = np.array([as_theta(plain.gradient(point)) for point in points])
    others = np.array([as_theta(rotated.gradient(turned(point, back))) for point in points])
    assert relative_gap(others.T @ others, back @ rows.T @ rows @ back.T) < 1e-8


def test_the_stated_egop_is_the_mean_over_the_engines_gradients():
    samples, points = [(3, 4), (-1, 2), (2, -5)], [(1, 0), (0, 1), (-1, -3), (3, 1)]
    law = matrices.empirical(matrices.explicit([[*point, 0] for point in points]).T)
    values = {**NEURON, **correlation_on(*samples), setting.d: 2, rho: law}
    stated = matrices.in_floats(put(egop(setting.D, rho), values))
    objective = network_objective(fixed_outer_network(2, np.ones(1)), np.array(samples), np.ones(3))
    rows = np.vstack([objective.gradient([np.array([point], float)])[0] for point in points])
    np.testing.assert_allclose(stated[:2, :2], rows.T @ rows / len(rows))


def test_the_mixture_has_one_egop_at_both_angles():
    signs = np.array([1.0, -1.0, 1.0])
    assert relative_gap(*(exact_egop(Mixture(angle), signs) for angle in (math.pi, 0.0))) < 1e-8


def test_quadrature_of_definition1_has_the_stated_spectrum():
    angles = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    first, second = (gradient(Mixture(), circle, np.full(len(circle), a)) for a in (1.0, -1.0))
    rows = np.hstack([np.repeat(first, len(circle), axis=0), np.tile(second, (len(circle), 1))])
    integrated = rows.T @ rows / len(rows)
    assert relative_gap(integrated, exact_egop(Mixture(), np.array([1.0, -1.0]))) < 1e-8
    moments = {
        egop_spectrum.k: 1,
        put(egop_spectrum.H, {egop_spectrum.k: 1}): np.array([[1, 1], [-1, 1]]) / math.sqrt(2),
        egop_spectrum.g: first[:, 0].mean(),
        egop_spectrum.c1: first[:, 0].var(),
        egop_spectrum.c2: first[:, 1].var(),
    }
    stated = matrices.in_floats(put(egop_spectrum.exact_egop(), {egop_spectrum.k: 1}), moments)
    by_columns = np.ix_([0, 2, 1, 3], [0, 2, 1, 3])
    assert relative_gap(stated, integrated[by_columns]) < 1e-8


def test_the_exact_spectrum_repeats_and_the_engines_sampled_one_does_not():
    signs = np.resize([1.0, -1.0], WIDTH)
    assert multiplicities(np.linalg.eigvalsh(exact_egop(Mixture(), signs))) == [1, WIDTH - 1, WIDTH]
    objective, start = population_objective(Mixture(), signs), [np.ones((WIDTH, 2))]
    for seed in range(10):
        basis = find_basis(objective, start, Egop(samples=4 * WIDTH, literal=True), seed)
        assert max(multiplicities(basis.spectra[0])) == 1


def test_the_stated_soap_is_the_engines_until_the_first_renewal():
    samples, start = [(3, 4), (-1, 2)], (2, Rational(19, 20))
    values = {
        **NEURON,
        **correlation_on(*samples),
        **soap.FIRST_LAYER_ONLY,
        **{getattr(soap.PLAIN, name): value for name, value in NUMBERS.items()},
        setting.d: 2,
        theta0: column(*start, 0),
        # Only the first sample is active at the start.
        soap.right_basis: lambda _: matrices.explicit([[3, -4], [4, 3]]) / 5,
    }
    stated = put(soap.soap_runs()[0].weights, values)
    objective = network_objective(fixed_outer_network(2, np.ones(1)), np.array(samples), np.ones(2))
    optimizer = make_optimizer("soap", lr=0.1, eps=0.01, beta1=0.9, beta2=0.99)
    # The engine's first step only sets the bases.
    *_, (end,) = iterates(optimizer, objective, [np.array([start], float)], 9)
    np.testing.assert_allclose(matrices.in_floats(stated, {time: 8})[:2].T, end, 1e-8)


def test_the_condition_on_soaps_bases_asks_for_full_rank_and_a_simple_spectrum():
    def holds(*spectrum):
        matrix = matrices.explicit(np.diag(spectrum).tolist())
        condition = put(soap.is_sorted_eigenbasis(matrices.eye(3), matrix), {setting.d: 3})
        return Sampling(Exact()).truth(as_formula(condition))

    assert holds(3, 2, 1)
    assert not any(holds(*spectrum) for spectrum in [(3, 2, 0), (3, 1, 1), (2, 3, 1)])


def test_the_engines_soap_needs_gradients_of_full_rank():
    assert_equivariant("soap", replay="gaussian:4x4:g0:w-2:e7:s1:t30")
    _, start, (plain, rotated), back = reflected_problem(10, (4, 3), 0)
    optimizer, other = make_optimizer("soap", layers="first"), turned(start, back)
    *_, end = iterates(optimizer, plain, start, 30)
    *_, found = iterates(optimizer, rotated, other, 30)
    assert relative_gap(found[0] - other[0], turned(end, back)[0] - other[0]) > 1e-2
