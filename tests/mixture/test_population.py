import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import erf

from verify.engine.networks import fixed_outer_network
from verify.mixture import derivation, model
from verify.mixture.boundary import positive_sectors
from verify.mixture.population import exact_egop, exact_spectrum, gradient
from verify.mixture.risk import bayes_accuracy, quadrature_accuracy, sector_accuracy
from verify.mixture.sampling import Mixture, rotation_by

MIXTURE = Mixture(gamma=0.7, omega=2.5, mu=0.9, sigma=1.3)
W, A = np.array([[1.0, -2.0], [-0.3, 0.1], [0.0, 5.0]]), np.array([1.0, -1.0, 1.0])


def line(normal):
    return positive_sectors(np.array([normal, -np.array(normal)], float), np.array([1.0, -1.0]))


def test_samples_follow_eq5():
    x, y = MIXTURE.sample(200_000, np.random.default_rng(0))
    upright = x @ rotation_by(0.7)
    assert_allclose(y.mean(), 0, atol=0.01)
    assert_allclose(upright[y > 0].mean(axis=0), [0.45 * 2.1, 0], atol=0.02)
    assert_allclose(upright[y < 0].mean(axis=0), [-0.45 * 2.9, 0], atol=0.02)
    assert_allclose(upright[y > 0].var(axis=0), [1.69, 1.69 + 0.81], rtol=0.02)
    assert_allclose(upright[y < 0].var(axis=0), 1.69, rtol=0.02)


def test_gradient_is_the_derived_one():
    point = {getattr(model, name): value for name, value in vars(MIXTURE).items()}
    for w, a, found in zip(W, A, gradient(MIXTURE, W, A), strict=True):
        values = {**point, model.a: a, model.w1: w[0], model.w2: w[1]}
        derived = derivation.gradient().xreplace({k: sympy.Float(v) for k, v in values.items()})
        assert_allclose(found, [float(entry) for entry in derived], rtol=1e-12)


def test_gradient_matches_quadrature_over_the_half_plane():
    nodes, weights = np.polynomial.legendre.leggauss(80)
    for w, a, found in zip(W, A, gradient(MIXTURE, W, A), strict=True):
        along = w / np.linalg.norm(w)
        x = 7 * (nodes + 1)[:, None, None] * along + 14 * nodes[:, None] * [-along[1], along[0]]
        bumps = np.exp(-np.sum((x[:, :, None] - MIXTURE.means) ** 2, axis=3) / (2 * 1.69))
        density = bumps @ [0.25, 0.25, -0.5] / (2 * np.pi * 1.69)
        expected = -a * 98 * np.einsum("i,j,ij,ijk->k", weights, weights, density, x)
        assert_allclose(found, expected, atol=1e-11)


def test_a_zero_row_has_no_gradient():
    assert_array_equal(gradient(MIXTURE, np.zeros((1, 2)), A[:1]), 0)


def test_exact_egop_matches_sampling():
    draws = np.random.default_rng(0).standard_normal((300_000, 2))
    grads = gradient(MIXTURE, draws, np.tile(A, 100_000)).reshape(-1, 6)
    assert_allclose(exact_egop(MIXTURE, A), grads.T @ grads / len(grads), atol=1e-3)


def test_exact_spectrum_has_multiplicities_one_m_minus_one_and_m():
    values = np.linalg.eigvalsh(exact_egop(Mixture(0.4), np.resize(A, 7)))[::-1]
    assert_allclose(exact_spectrum(Mixture(0.4), 7), values, rtol=1e-10)
    assert sorted(np.unique(values.round(9), return_counts=True)[1]) == [1, 6, 7]


def test_known_error_rates():
    assert_allclose(1 - bayes_accuracy(Mixture(1.0)), 0.002584455682, atol=1e-12)
    assert_allclose(1 - sector_accuracy(Mixture(), line([1, 0])), 0.002916063846, atol=1e-12)
    tilted = sector_accuracy(Mixture(np.pi / 32), line([1, 1]))
    assert_allclose(1 - tilted, 0.030139523477, atol=1e-12)


@pytest.mark.parametrize("mixture", [MIXTURE, Mixture(omega=0.4, mu=0.3), Mixture(omega=1, mu=3)])
def test_bayes_accuracy_is_that_of_the_larger_density(mixture):
    def log_odds(x):
        logs = -np.sum((x[:, None] - mixture.means) ** 2, axis=2) / (2 * mixture.sigma**2)
        return np.logaddexp(logs[:, 0], logs[:, 1]) - np.log(2) - logs[:, 2]

    assert_allclose(bayes_accuracy(mixture), quadrature_accuracy(mixture, log_odds), atol=1e-6)


def test_quadrature_on_a_line_off_the_origin():
    right = (1 + erf((MIXTURE.means[:, 0] - 0.2) / (1.3 * np.sqrt(2)))) / 2
    expected = (right[0] + right[1]) / 4 + (1 - right[2]) / 2
    assert_allclose(quadrature_accuracy(MIXTURE, lambda x: x[:, 0] - 0.2), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_sectors_of_random_networks(seed):
    rng = np.random.default_rng(seed)
    w, a = rng.standard_normal((seed + 1, 2)), rng.choice([-1.0, 1.0], seed + 1)
    sectors = positive_sectors(w, a)

    def output(x):
        return fixed_outer_network(2, a).forward([w], x)

    angles = rng.uniform(0, 2 * np.pi, 2000)
    inside = (angles[:, None] - sectors.starts) % (2 * np.pi) < sectors.stops - sectors.starts
    positive = output(np.column_stack([np.cos(angles), np.sin(angles)])) > 0
    assert_array_equal(inside.any(axis=1), positive)
    expected = quadrature_accuracy(MIXTURE, output)
    assert_allclose(sector_accuracy(MIXTURE, sectors), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("w", "a", "rays", "opening"),
    [
        ([[1, 1], [-1, -1]], [1, -1], [135, 315], 180),
        ([[1, 0], [0, 1], [0, -1]], [1, -1, -1], [45, 315], 90),
        ([[1, 0], [0, 1]], [1, 1], [180, 270], 90),
        ([[1, 0], [-1, 0], [0, 1], [0, -1]], [1, 1, -1, -1], [45, 135, 225, 315], None),
        ([[1, 0], [-1, 1], [-1, -1]], [1, 1, 1], [], None),
        ([[0, 0]], [1], [], None),
    ],
)
def test_rays_by_hand(w, a, rays, opening):
    sectors = positive_sectors(np.array(w, float), np.array(a, float))
    assert_allclose(sectors.rays, rays, atol=1e-9)
    assert sectors.opening_angle == pytest.approx(opening)
    if not rays:
        assert sector_accuracy(MIXTURE, sectors) == pytest.approx(0.5)
