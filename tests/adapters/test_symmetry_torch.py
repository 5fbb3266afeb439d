import functools

import numpy as np
import pytest
import pytorch_optimizer
import torch
from torch.optim.optimizer import required

from verify import InputError
from verify.symmetry.check import CheckPlan, check
from verify.symmetry.elements import orthogonal_matrix
from verify.symmetry.gradients import live_problem, random_gradients
from verify.symmetry.runs import run
from verify.symmetry.targets import Audition, load_for_test
from verify.symmetry.trials import Trial, parse_token
from verify.testing import assert_equivariant

QUICK = CheckPlan(trials=4, steps=6)
DENSE = [
    name
    for name in torch.optim.__all__
    if name[0].isupper() and name not in ("Optimizer", "SparseAdam")
]


@pytest.mark.parametrize(
    ("arguments", "verdict", "status"),
    [
        (["SGD"], "holds", 0),
        (["SGD", "--set", "momentum=0.9", "--set", "nesterov=true"], "holds", 0),
        (["Muon"], "holds-to-precision", 0),
        (["Adam", "--set", "betas=0.9,0.99"], "fails", 1),
        (["AdamW"], "fails", 1),
        (["Adagrad"], "fails", 1),
        (["RMSprop"], "fails", 1),
        (["LBFGS"], "fails", 1),
        (["LBFGS", "--set", "line_search_fn=strong_wolfe"], "fails", 1),
    ],
)
def test_known_verdicts_under_input_rotation(cli, arguments, verdict, status):
    name, *flags = arguments
    outcome = cli("symmetry", f"torch.optim:{name}", *flags, "--group", "input-rotation", "--json")
    assert (outcome.json["groups"]["input-rotation"]["verdict"], outcome.status) == (
        verdict,
        status,
    )


@pytest.mark.parametrize("name", DENSE)
def test_every_dense_optimizer_runs_and_ignores_the_order_of_inputs(name):
    assert check(getattr(torch.optim, name), "permutation", plan=QUICK).holds


def test_decay_breaks_translation():
    assert check(torch.optim.AdamW, "translation").verdict == "fails"
    assert check(torch.optim.AdamW, "translation", {"weight_decay": 0}, QUICK).verdict == "holds"


@pytest.mark.parametrize("kind", [torch.optim.Adam, torch.optim.LBFGS])
def test_the_adapter_runs_as_an_ordinary_training_loop_does(kind):
    problem = live_problem(Trial("live", (2, 3), 0, 0, 0, 1, 3))
    weights = torch.nn.Parameter(torch.tensor(problem.start.reshape(2, 3)))
    optimizer = kind([weights], lr=0.05)

    def closure():
        value, gradient = problem.loss_at(0).evaluate(weights.detach().numpy().ravel())
        weights.grad = torch.tensor(gradient.reshape(2, 3))
        return value

    for _ in range(3):
        optimizer.step(closure)
    adapted = run(load_for_test(kind, {"lr": 0.05}, Audition(3)), problem, 3).iterates[-1]
    np.testing.assert_allclose(adapted, weights.detach().numpy().ravel(), rtol=1e-12)


def descending(direction):
    class Descent(torch.optim.Optimizer):
        def __init__(self, params, lr):
            super().__init__(params, {"lr": lr})

        @torch.no_grad()
        def step(self):
            for group in self.param_groups:
                for param in group["params"]:
                    param.sub_(direction(param.grad), alpha=group["lr"])

    return Descent


@pytest.mark.parametrize(
    ("direction", "verdict"),
    [
        (lambda g: g.mul_(2), "holds"),
        (lambda g: torch.rand(()) * g, "holds"),
        (torch.compile(lambda g: g / g.norm()), "holds"),
        (lambda g: g.half(), "holds-to-precision"),
        (lambda g: g.to(torch.bfloat16), "holds-to-precision"),
        (lambda g: torch.zeros_like(g, dtype=torch.float32).add_(g), "holds-to-precision"),
        (lambda g: torch.tensor(g.tolist(), dtype=torch.float32), "holds-to-precision"),
        (lambda g: torch.from_numpy(g.numpy().astype(np.float32)), "holds-to-precision"),
        (lambda g: g.bfloat16() + 1e-6 * g.abs(), "fails"),
        (lambda g: g + torch.randn_like(g), "unstable"),
    ],
)
def test_habits_of_real_optimizers(direction, verdict):
    assert check(descending(direction), plan=QUICK).verdict == verdict


@pytest.mark.parametrize(
    ("name", "settings", "verdict"),
    [
        ("Muon", {}, "holds-to-precision"),
        ("ScheduleFreeSGD", {}, "holds"),
        ("ScheduleFreeAdamW", {}, "fails"),
        ("AdamMini", {}, "holds-to-precision"),
        ("AdaHessian", {}, "unstable"),
        ("Lion", {}, "fails"),
        ("Ranger21", {"num_iterations": 100}, "fails"),
        ("Lookahead", {"optimizer": "torch.optim:SGD"}, "holds"),
        ("SAM", {"base_optimizer": "torch.optim:SGD"}, "holds-to-precision"),
        ("SAM", {"base_optimizer": "torch.optim:SGD", "adaptive": True}, "fails"),
    ],
)
def test_calling_conventions_of_pytorch_optimizer(name, settings, verdict):
    result = check(getattr(pytorch_optimizer, name), settings=settings, plan=QUICK)
    assert result.verdict == verdict


def test_factories_and_networks():
    assert_equivariant(lambda params: torch.optim.SGD(params, 0.1), network=True, trials=4)
    assert_equivariant(torch.optim.Muon, network=True, trials=3, steps=5)
    assert_equivariant("egop:torch.optim:Adam", trials=4, steps=5)
    with pytest.raises(AssertionError, match="fails"):
        assert_equivariant(functools.partial(torch.optim.Adam, lr=0.1), network=True)


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("torch.optim:SparseAdam", "dense gradients"),
        ("torch.optim:adamww", "did you mean AdamW"),
        ("torch:sin", "torch:sin"),
        ("pytorch_optimizer:Lookahead", "optimizer=torch.optim:SGD"),
        ("pytorch_optimizer:Ranger21", "num_iterations"),
    ],
)
def test_what_cannot_run_gets_no_verdict(cli, target, cause):
    assert cli("symmetry", target).refused(cause)


def test_an_instance_is_refused():
    with pytest.raises(InputError, match="give its class"):
        assert_equivariant(torch.optim.SGD([torch.zeros(2, requires_grad=True)]))


def test_global_settings_are_put_back():
    def state():
        return torch.get_default_dtype(), torch.get_num_threads(), torch.get_rng_state().tolist()

    before = state()
    check(descending(lambda g: torch.rand(()) * g.half()), plan=QUICK)
    assert state() == before


def test_a_cast_of_large_matrices_alone_is_promoted_and_then_put_back():
    class Thrifty(torch.optim.SGD):
        def step(self):
            for param in self.param_groups[0]["params"]:
                grad = param.grad.bfloat16() if param.numel() > 10 else param.grad
                param.data -= 0.1 * grad

    label = torch.autograd.profiler.record_function
    assert check(Thrifty, plan=CheckPlan(trials=4, steps=3)).verdict == "holds-to-precision"
    assert torch.ones(1).bfloat16().dtype == torch.bfloat16
    assert torch.autograd.profiler.record_function is label


def test_a_bias_is_a_vector_unless_vectors_are_refused():
    by_rank = descending(lambda g: g if g.ndim > 1 else g.sign())
    result = check(by_rank, "output-rotation", plan=QUICK)
    assert (result.verdict, result.counterexample.parameter) == ("fails", "bias")
    assert (result.shapes["6"], result.shapes["4x4"]) == ("fails", "holds")
    assert "column" not in assert_equivariant(by_rank, network=True, trials=2).reason
    assert "one-column" in assert_equivariant(torch.optim.Muon, network=True, trials=2).reason


def test_the_gap_as_shipped_is_that_of_an_ordinary_loop():
    code = "gaussian:4x10:g0:w-2:e6:s1:t5"
    trial, ends = parse_token(code), []
    turn = torch.tensor(orthogonal_matrix(10, 6))
    start = torch.tensor(live_problem(trial).start).view(4, 10)
    for matrix in (torch.eye(10, dtype=float), turn):
        weights = torch.nn.Parameter(start @ matrix.T)
        optimizer, path = torch.optim.Muon([weights]), []
        for gradient in torch.tensor(random_gradients(trial)):
            weights.grad = gradient.view(4, 10) @ matrix.T
            optimizer.step()
            path.append(weights.detach() @ matrix - start)
        ends.append(torch.stack(path).flatten(1))
    gap = (ends[0] - ends[1]).norm(dim=1).max() / torch.cat(ends).norm(dim=1).max()
    result = check(torch.optim.Muon, plan=CheckPlan(replay=code))
    assert result.residual < 1e-10
    assert result.residual_as_shipped == pytest.approx(gap.item())


def test_a_cast_that_only_large_layers_meet_is_promoted_and_not_accused():
    thrifty = descending(lambda g: g.to(torch.bfloat16) if g.numel() > 1000 else g)
    assert check(thrifty, plan=QUICK).verdict == "holds-to-precision"


def test_a_period_that_a_function_sets_is_passed():
    class Periodic(torch.optim.SGD):
        def step(self):
            (group,) = self.param_groups
            group["taken"] = group.get("taken", 0) + 1
            if group["taken"] % group["frequency"] == 0:
                group["params"][0].grad.sign_()
            super().step()

    def make(frequency):
        return lambda params: Periodic([{"params": params, "frequency": frequency}])

    assert check(make(100)).counterexample.step == 100
    assert check(make(1000)).not_reached == {"frequency": 1000}


def test_a_required_rate_and_a_wrapper_of_a_base_optimizer_are_supplied():
    class Required(torch.optim.SGD):
        def __init__(self, params, lr=required):
            super().__init__(params, lr)

    def wrapper(base_optimizer, k=6):
        return base_optimizer

    assert check(Required, plan=QUICK).holds
    assert check(wrapper, settings={"base_optimizer": Required}, plan=QUICK).holds
    assert not check(wrapper, settings={"optimizer": "torch.optim:Adam", "lr": 1}).holds


@pytest.mark.parametrize(
    ("target", "group", "shape", "verdict"),
    [
        ("heavyball:MuonAdamW", "output-rotation", None, "fails"),
        ("heavyball:MuonAdamW", "input-rotation", None, "holds-to-precision"),
        ("heavyball:SOAP", "input-rotation", (16, 16), "unstable"),
        ("pytorch_optimizer:SOAP", "input-rotation", (16, 16), "unstable"),
        ("pytorch_optimizer:Shampoo", "input-rotation", None, "holds"),
    ],
)
def test_real_optimizers_on_real_layers(target, group, shape, verdict):
    assert check(target, group, plan=CheckPlan(6, 4, shape=shape)).verdict == verdict
