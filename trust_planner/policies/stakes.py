"""How much hangs on what a policy does in a state: by its own account, or as branching finds."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from trust_planner.policies.behaviour import Behaviour
from trust_planner.policies.branching import Brancher, Counterfactual, holding
from trust_planner.policies.model import Array
from trust_planner.policies.outcomes import MATERIAL, Outcomes
from trust_planner.policies.policy import Policy
from trust_planner.policies.similarity import StateSimilarity

_SAME_ACTION = 0.4
_SAME_EPISODE = 0.7
"""An example's worth is multiplied by these, for each earlier one with which it shares that."""


def estimated_stakes(policy: Policy, behaviour: Behaviour) -> Array:
    """By the policy's own Q or certainty. With neither, by how rare its action is."""
    if np.ptp(behaviour.criticality) > 0 or policy.q is not None:
        return behaviour.criticality
    shares = np.bincount(behaviour.actions)[behaviour.actions] / len(behaviour.actions)
    return np.asarray(1 - np.log(shares))


def deviations(brancher: Brancher, outcomes: Outcomes, state: int) -> list[Counterfactual]:
    """Each other action, held no longer than it takes to do most of its harm."""
    total = outcomes.rollouts.episode_of(state).total

    def tried(action: object, steps: int) -> Counterfactual:
        intervention = holding(action, steps)
        branch = brancher.branch(state, intervention)
        return Counterfactual(state, intervention, branch, branch.total - total)

    found = []
    longest, *shorter = reversed(brancher.durations)
    for action in brancher.alternatives(state):
        kept = tried(action, longest)
        for steps in shorter:
            if _harm(kept, outcomes) < MATERIAL:
                break
            briefer = tried(action, steps)
            if _harm(briefer, outcomes) <= 0.5 * _harm(kept, outcomes):
                break
            kept = briefer
        found.append(kept)
    return found


def _harm(deviation: Counterfactual, outcomes: Outcomes) -> float:
    """From 0 to 1. A run is lost only once, however many points that costs."""
    return float(np.clip(-deviation.gain / outcomes.span, 0, 1))


def at_stake(deviation: Counterfactual, outcomes: Outcomes) -> float:
    """A deviation of one step that costs as much as a long one shows more."""
    return _harm(deviation, outcomes) / float(np.sqrt(deviation.intervention.steps))


def most_at_stake(
    tried: Sequence[Counterfactual],
    outcomes: Outcomes,
    similarity: StateSimilarity,
    shown: Collection[int],
    count: int,
) -> list[Counterfactual]:
    """In unlike states, and not all about one action or one episode."""
    picked: list[Counterfactual] = []
    actions: Counter[str] = Counter()
    seeds: Counter[int] = Counter()

    def worth(deviation: Counterfactual) -> float:
        novelty = _SAME_ACTION ** actions[str(deviation.intervention.action)]
        novelty *= _SAME_EPISODE ** seeds[deviation.episode.seed]
        return at_stake(deviation, outcomes) * novelty

    while len(picked) < count:
        best_last = sorted(tried, key=lambda deviation: (worth(deviation), -deviation.gain))
        best = {deviation.state: deviation for deviation in best_last}
        stakes = np.full(outcomes.rollouts.starts[-1], np.nan)
        stakes[list(best)] = list(map(worth, best.values()))
        states = similarity.pick(stakes, 1, [*shown, *(deviation.state for deviation in picked)])
        if not states:
            break
        picked.append(best[states[0]])
        actions[str(picked[-1].intervention.action)] += 1
        seeds[picked[-1].episode.seed] += 1
    return picked
