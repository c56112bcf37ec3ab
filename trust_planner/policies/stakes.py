"""How much hangs on what a policy does in a state: by its own account, or as branching finds."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from trust_planner.policies.behaviour import Behaviour
from trust_planner.policies.branching import Brancher, holding
from trust_planner.policies.kinds import Kinds
from trust_planner.policies.mistakes import Finding
from trust_planner.policies.model import Array
from trust_planner.policies.outcomes import MATERIAL, Outcomes
from trust_planner.policies.policy import Policy

_SAME_SLIP = 0.4
_SAME_EPISODE = 0.7
"""What an example is worth, for each earlier one with which it shares that."""


def own_stakes(policy: Policy, behaviour: Behaviour) -> Array:
    """By the policy's own Q or certainty. With neither, by how rare its action is."""
    if np.ptp(behaviour.criticality) > 0 or policy.q is not None:
        return behaviour.criticality
    shares = np.bincount(behaviour.actions)[behaviour.actions] / len(behaviour.actions)
    return np.asarray(1 - np.log(shares))


def slips(brancher: Brancher, outcomes: Outcomes, state: int) -> list[Finding]:
    """Each other action, held no longer than it takes to do most of its harm."""
    total = outcomes.returns[outcomes.rollouts.locate(state)[0]]
    found = list[Finding]()
    for action in brancher.alternatives(state):
        for steps in brancher.holds[::-1]:
            run = brancher.branch(state, detour := holding(action, steps))
            slip = Finding(state, detour, run, run.total - total)
            if steps == brancher.holds[-1]:
                found.append(slip)
            elif _harm(slip, outcomes) > 0.5 * _harm(found[-1], outcomes):
                found[-1] = slip
            if found[-1] is not slip or _harm(slip, outcomes) < MATERIAL:
                break
    return found


def _harm(slip: Finding, outcomes: Outcomes) -> float:
    """From 0 to 1. A run is lost only once, however many points that costs."""
    return float(np.clip(-slip.gain / outcomes.span, 0, 1))


def at_stake(slip: Finding, outcomes: Outcomes) -> float:
    """A slip of one step that costs as much as a long one is the more telling."""
    return _harm(slip, outcomes) / float(np.sqrt(slip.detour.steps))


def most_telling(
    tried: Sequence[Finding],
    outcomes: Outcomes,
    kinds: Kinds,
    shown: Mapping[int, object],
    count: int,
) -> list[Finding]:
    """Those with most at stake, in unlike states, and not all about one slip or one episode."""
    picked: list[Finding] = []
    actions = Counter[str]()
    episodes = Counter[int]()

    def episode(slip: Finding) -> int:
        return outcomes.rollouts.locate(slip.state)[0]

    def worth(slip: Finding) -> float:
        fresh = (
            _SAME_SLIP ** actions[str(slip.detour.action)]
            * _SAME_EPISODE ** episodes[episode(slip)]
        )
        return at_stake(slip, outcomes) * fresh

    while len(picked) < count:
        stakes = np.full(outcomes.rollouts.starts[-1], np.nan)
        best = {slip.state: slip for slip in sorted(tried, key=lambda it: (worth(it), -it.gain))}
        stakes[list(best)] = list(map(worth, best.values()))
        if not (rows := kinds.pick(stakes, 1, [*shown, *(it.state for it in picked)])):
            break
        picked.append(best[rows[0]])
        actions[str(picked[-1].detour.action)] += 1
        episodes[episode(picked[-1])] += 1
    return picked
