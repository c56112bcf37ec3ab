import numpy as np
import pytest

from trust_planner.belief.belief import Belief
from trust_planner.belief.mind import Mind


def weight_by_model(belief):
    return {frozenset(known): weight for known, weight in belief.likeliest(len(belief.weights))}


def test_the_order_of_features_does_not_matter():
    learned = Belief(("a", "b", "c"), np.arange(1.0, 9))
    seen = Mind(learned.parts).belief(Belief.from_chances({"c": 0.5, "a": 0.5, "b": 0.5}))
    assert seen.features == ("c", "a", "b")
    assert weight_by_model(seen) == pytest.approx(weight_by_model(learned))


def test_a_new_feature_takes_its_prior_and_an_absent_one_is_summed_out():
    mind = Mind(Belief(("a", "b"), [0.1, 0.2, 0.3, 0.4]).parts)
    seen = mind.belief(Belief.from_chances({"new": 0.25, "b": 0.0}))
    assert seen.weights == pytest.approx([0.75 * 0.3, 0.25 * 0.3, 0.75 * 0.7, 0.25 * 0.7])


def test_dormant_features_keep_their_joint_belief():
    first = Belief(("a", "b", "c"), np.arange(1.0, 9))
    pair = Belief.from_chances({"a": 0.5, "c": 0.5})
    later = Mind(first.parts).believing(Belief.from_chances({"b": 0.9, "d": 0.1}))
    assert later.belief(pair).weights == pytest.approx(Mind(first.parts).belief(pair).weights)
    assert later.knows == pytest.approx({**first.knows, "b": 0.9, "d": 0.1})


def test_an_answer_keeps_how_features_go_together():
    first = Belief(("a", "b"), [0.5, 0, 0, 0.5])
    mind = Mind(first.parts).answered(Belief.from_chances({"a": 0.5}), "a", True, 0.1)
    assert mind.belief(first).weights == pytest.approx([0.05, 0.45, 0, 0.5])
