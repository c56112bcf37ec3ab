import numpy as np
import pytest

from trust_planner.belief.belief import Belief
from trust_planner.belief.by_model import ByModel
from trust_planner.belief.learning import BeliefSettings, Sight

NAMES = tuple("abcde")
PRIOR = Belief.from_chances(dict(zip(NAMES, (0.1, 0.3, 0.5, 0.7, 0.9), strict=True)))


def settings(prior=PRIOR, openness=0.0, half_life=90):
    return BeliefSettings("domain", prior, 0.5, openness, 0.1, 0.05, half_life, proof=0.6)


@pytest.mark.parametrize("openness", [0, 0.3])
def test_a_belief_in_parts_moves_as_a_whole_one_does(openness):
    draw = np.random.default_rng(0)
    rules = settings(openness=openness)
    parts = PRIOR
    whole = Belief(NAMES, PRIOR.weights)
    for _ in range(12):
        about = tuple(sorted(draw.choice(NAMES, 2, replace=False).tolist()))
        evidence = ByModel(about, draw.random(4))
        everywhere = ByModel(NAMES, evidence.over(NAMES))
        parts = rules.watched(rules.told(parts, about[:1]), Sight(evidence, 3, evidence))
        whole = rules.watched(rules.told(whole, about[:1]), Sight(everywhere, 3, everywhere))
        assert parts.weights == pytest.approx(whole.weights)
        parts = rules.expected(parts, evidence, 3)
        whole = rules.expected(whole, everywhere, 3)
        assert parts.weights == pytest.approx(whole.weights)


def test_parts_stay_small_among_many_features():
    belief = Belief.from_chances({f"f{n}": 0.4 for n in range(100)})
    rules = settings(belief)
    evidence = np.array([0.1, 0.2, 0.3, 1.0])
    for n in range(99):
        belief = rules.watched(belief, Sight(ByModel((f"f{n}", f"f{n + 1}"), evidence), 3))
    assert max(len(part.features) for part in belief.parts) == 14
    assert min(belief.knows.values()) > 0.5


def test_knowledge_fades_by_half_in_the_half_life():
    told = PRIOR.told(["a"], 0.0)
    assert settings().faded(told, 90).knows == pytest.approx(PRIOR.knows | {"a": 0.55})
    assert settings().faded(told, 0) == settings(half_life=None).faded(told, 900) == told
