import sys

import numpy as np
import pytest
from shared_files import EXAMPLES

from trust_planner import InputError, explain_policy, load_policy
from trust_planner.policies.sources.function import policy_from_function

SEEN = np.linspace(-1, 2, 300)[:, None]


def test_q_probabilities_and_logits():
    def logits(seen):
        return np.hstack([seen, -seen])

    def chances(seen):
        return np.exp(logits(seen)) / np.exp(logits(seen)).sum(axis=1, keepdims=True)

    assert policy_from_function(logits, SEEN, output="q").q == pytest.approx(logits(SEEN))
    with pytest.raises(InputError, match="Set `output`"):
        policy_from_function(logits, SEEN)
    for policy in (
        policy_from_function(chances, SEEN),
        policy_from_function(logits, SEEN, output="logits"),
    ):
        assert policy.q is None
        assert policy.probabilities == pytest.approx(chances(SEEN))


def test_continuous_actions_are_scored_by_the_critic_and_shown_as_taken():
    def critic(seen, action):
        return -(seen > 1.5).astype(float) * (action - 0.3) ** 2

    policy = policy_from_function(
        lambda seen: np.full_like(seen, 0.3), SEEN, critic=critic, action_bounds=(-1, 1)
    )
    first = explain_policy(policy)[0]
    assert SEEN[first.index] > 1.5
    assert (first.action, first.other_action, len(first.action_names)) == ("[0.3]", "[-1]", 9)


def test_a_function_that_ignores_the_batch_is_refused():
    with pytest.raises(InputError, match="a row of numbers for each"):
        policy_from_function(lambda seen: [1, 2], SEEN)


@pytest.mark.parametrize(
    ("library", "file", "extra"),
    [("onnx", "cartpole/policy.yaml", "onnx"), ("gymnasium", "gymnasium/cliff.yaml", "gym")],
)
def test_a_missing_library_is_named(library, file, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=rf"{library}.*trust-planner\[{extra}\]"):
        load_policy(EXAMPLES / file)
