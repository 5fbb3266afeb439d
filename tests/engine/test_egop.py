import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.engine.problems import NETWORKS, last, problem
from verify import InputError
from verify.engine.arrays import flatten, unflatten
from verify.engine.egop import Egop, egop_iterates, find_basis
from verify.engine.loop import iterates
from verify.engine.networks import turn_first_layer
from verify.engine.objectives import Objective, network_objective
from verify.engine.optimizers import make_optimizer

FORMS = {
    "full": Egop(),
    "by layer": Egop(by_layer=True),
    "low rank": Egop(rank=3),
    "kronecker": Egop(kronecker=True),
}
TANH = NETWORKS["deep tanh"]


def trained(network, start, x, y, egop, name="adam", batch=None):
    objective = network_objective(network, x, y, "logistic", batch)
    basis = find_basis(objective, start, egop)
    return last(egop_iterates(make_optimizer(name), objective, start, 20, basis, egop.literal))


def residual(network, egop, **options):
    start, x, y = problem(network)
    rotation = np.linalg.qr(x[: network.inputs])[0]
    plain = trained(network, start, x, y, egop, **options)
    turned = trained(network, turn_first_layer(start, rotation), x @ rotation.T, y, egop, **options)
    return np.abs(flatten(turn_first_layer(plain, rotation)) - flatten(turned)).max()


@pytest.mark.parametrize("name", ["adam", "signgd", "adagrad", "muon"])
@pytest.mark.parametrize("egop", FORMS.values(), ids=FORMS)
def test_the_default_is_equivariant(egop, name):
    # The second has fewer neurons than inputs, so the data must complete its frame.
    assert residual(NETWORKS["eq20"], egop, name=name) < 1e-10
    assert residual(TANH, egop, name=name, batch=16) < 1e-10


def test_the_literal_form_is_not():
    assert residual(NETWORKS["eq20"], Egop(literal=True)) > 1e-2


@pytest.mark.parametrize("egop", FORMS.values(), ids=FORMS)
def test_the_solvers_signs_do_not_matter(egop, monkeypatch):
    # Unlike Adam, Muon is changed by flipping single coordinates.
    expected = trained(TANH, *problem(TANH), egop, "muon")
    solver, rng = np.linalg.svd, np.random.default_rng(0)

    def flipping(matrix, **options):
        if not options.get("compute_uv", True):
            return solver(matrix, **options)
        left, values, right = solver(matrix, **options)
        signs = rng.choice([-1, 1], len(values))
        return left * signs, values, right * signs[:, None]

    monkeypatch.setattr(np.linalg, "svd", flipping)
    assert_allclose(flatten(trained(TANH, *problem(TANH), egop, "muon")), flatten(expected))


@pytest.mark.parametrize("egop", [Egop(), Egop(rank=3), Egop(literal=True)])
def test_the_basis_is_orthogonal_and_diagonalizes_the_egop(egop):
    start, x, y = problem(TANH)
    objective, rng = network_objective(TANH, x, y), np.random.default_rng(1)
    points = [TANH.initial(rng, 1.0) for _ in range(60)]
    grads = np.array([flatten(objective.gradient(point)) for point in points])
    matrix = grads.T @ grads / 60
    basis = find_basis(objective, start, egop, points=points)
    vectors, values = basis.matrix(start), np.linalg.eigvalsh(matrix)[::-1]
    assert_allclose(vectors.T @ vectors, np.eye(len(vectors)), atol=1e-13)
    assert_allclose(basis.spectra[0], values, atol=1e-13)
    top = vectors[:, : egop.rank]
    assert_allclose(matrix @ top, top * values[: egop.rank], atol=1e-13)


@pytest.mark.parametrize("name", ["gd", "newton"])
@pytest.mark.parametrize("egop", FORMS.values(), ids=FORMS)
def test_it_changes_nothing_for_an_invariant_optimizer(egop, name):
    network = NETWORKS["linear"]
    start, x, y = problem(network)
    objective = network_objective(network, x, y, "logistic")
    plain = last(iterates(make_optimizer(name), objective, start, 20))
    assert_allclose(flatten(trained(network, start, x, y, egop, name)), flatten(plain), atol=1e-9)


def test_it_warns_where_the_promise_is_void():
    start, identity = [np.eye(2)], Objective(lambda params: params)
    axes = [unflatten(axis, start) for axis in np.eye(4)]
    assert find_basis(identity, start, Egop()).warnings == ()
    assert "repeated" in find_basis(identity, start, Egop(), points=axes).warnings[0]
    assert "rank 3 of 4" in find_basis(identity, start, Egop(samples=3)).warnings[0]
    assert "no input frame" in find_basis(identity, [np.zeros((2, 2))], Egop()).warnings[0]
    flat = find_basis(Objective(lambda params: [0 * params[0]]), start, Egop())
    assert "rank 0 of 4" in flat.warnings[0]
    assert_allclose(flat.matrix(start), np.eye(4))


def test_a_huge_egop_is_refused_but_its_low_rank_form_runs():
    start, identity = [np.random.default_rng(0).standard_normal((30_000, 2))], Objective(list)
    with pytest.raises(InputError, match=r"60,000 parameters.*GiB.*low rank"):
        find_basis(identity, start, Egop())
    basis = find_basis(identity, start, Egop(rank=2))
    assert_allclose(basis.to_params(basis.to_coordinates(start))[0], start[0], atol=1e-12)
