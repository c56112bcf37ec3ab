import numpy as np
import pytest
from shared_files import EXAMPLES

from trust_planner import InputError, explain_policy, load_policy

gymnasium = pytest.importorskip("gymnasium")
LAKE = EXAMPLES / "gymnasium" / "lake.yaml"


def test_the_first_examples_stand_beside_the_cliff():
    first, second = explain_policy(
        load_policy(EXAMPLES / "gymnasium" / "cliff.yaml", episodes=2), budget=2
    )
    assert (first.index // 12, first.action, first.other_action) == (2, "right", "down")
    assert (second.name, second.action) == ("row 3, column 0", "up")


@pytest.mark.parametrize("size", ["4x4", "8x8"])
def test_the_examples_stand_beside_holes(size):
    lake = gymnasium.make("FrozenLake-v1", map_name=size).unwrapped.desc
    policy = load_policy(LAKE, environment_options={"map_name": size}, episodes=20)
    occurred = [kind.name for kind in policy.outcomes.verdict.kinds if kind.rate.count]
    examples = explain_policy(policy, budget=5 + len(occurred))
    assert sorted(example.failure_kind for example in examples[: len(occurred)]) == sorted(occurred)
    result = examples[len(occurred) :]
    holes = np.argwhere(lake == b"H")
    steps = [
        np.abs(holes - divmod(example.index, len(lake))).sum(axis=1).min() for example in result
    ]
    assert steps == [1] * 5


@pytest.mark.parametrize(
    ("name", "words"), [("CartPole-v1", "no transition table"), ("Nowhere-v0", "cannot be made")]
)
def test_mistakes_are_named(name, words):
    with pytest.raises(InputError, match=words):
        load_policy(LAKE, environment=name, environment_options={})
