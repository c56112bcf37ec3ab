import numpy as np
import pytest
from scipy import sparse

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.policies.model import Model, deterministic_model


@pytest.mark.parametrize("discount", [0.0, 0.9, 0.999])
@pytest.mark.parametrize("shape", ["ring", "tangle"])
def test_sweeps_give_the_linear_systems_solution(shape, discount):
    """A one-way ring makes over-relaxation diverge, so this also tries the way back from that."""
    rng = np.random.default_rng(0)
    count = 1201
    successors = rng.integers(count, size=(count, 2))
    if shape == "ring":
        successors = (np.arange(count)[:, None] + [1, 2]) % count
    model = deterministic_model(np.int32(successors), rng.normal(size=(count, 2)), discount)
    policy = rng.dirichlet([1, 1], count)
    step = np.zeros((count, count))
    np.add.at(step, (np.arange(count)[:, None], successors), policy)
    expected = np.linalg.solve(np.eye(count) - discount * step, (policy * model.rewards).sum(1))
    assert model.evaluate(policy, Deadline(60)) == pytest.approx(expected, abs=1e-5)


def test_q_of_a_stochastic_model_satisfies_bellmans_equation():
    rng = np.random.default_rng(1)
    chances = rng.dirichlet(np.full(30, 0.1), 90)
    rewards = rng.normal(size=(30, 3))
    rewards[::4, 1] = np.nan
    q = Model(sparse.csr_matrix(chances), rewards, 0.95).optimal_q(Deadline())
    backed_up = rewards + 0.95 * (chances @ np.nanmax(q, axis=1)).reshape(30, 3)
    assert q == pytest.approx(backed_up, abs=1e-10, nan_ok=True)


def test_endless_reward_without_a_discount_is_refused():
    with pytest.raises(InputError, match="do not settle"):
        deterministic_model(np.zeros((1, 2), np.int32), np.ones((1, 2)), 1.0).optimal_q(Deadline())
