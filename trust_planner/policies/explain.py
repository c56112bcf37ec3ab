"""The few states that show most about a policy."""

import os
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.deadline import Deadline, Progress
from trust_planner.errors import InputError, suggest
from trust_planner.policies.behaviour import behaviour_of
from trust_planner.policies.by_clusters import (
    by_clusters,
    optimal_value_of,
    refuse_if_nothing_stands_out,
)
from trust_planner.policies.explanation import Explanation
from trust_planner.policies.load import load_trusted
from trust_planner.policies.policy import Policy
from trust_planner.policies.trust import examples_by_branching, examples_by_stakes, model_losses

if TYPE_CHECKING:
    from trust_planner.policies.load import Source

MAX_BUDGET = 1_000
SELECTIONS = ("trust", "criticality", "value")
PICKS = ("nearest", "random")


def explain_policy(
    source: "Source",
    budget: int = 5,
    select: str | None = None,
    symmetry: bool = False,
    pick: str = "nearest",
    seed: int = 0,
    check_against: "Source | str | os.PathLike[str] | None" = None,
    belief: Belief | None = None,
    time_limit: float = 30.0,
    progress: Progress | None = None,
    *,
    estimate: bool = True,
) -> Explanation:
    """Return up to `budget` examples, each of another kind.

    `select` is "trust": where things went wrong, and where most is at stake. That is the default,
    except on grid worlds and maps. Or it ranks clusters of states, by their summed "criticality"
    or by their gain in estimated "value"; `symmetry`, `pick` and `check_against` go with these.
    `symmetry` merges a grid state with its rotations and mirror images. `pick` shows the state
    "nearest" its cluster's mean, or one at "random" by `seed`. `check_against` ranks clusters by
    what the policy loses against that source's Q. `belief` is the person's; only a scenario reads
    it. `estimate=False` skips the estimated values, which are most of the work on a large model.
    """
    check_limits(budget, time_limit)
    _check_options(select, pick, seed)
    deadline = Deadline(time_limit, progress)
    if not isinstance(source, Policy):
        if symmetry or check_against is not None or select == "value" or pick != "nearest":
            raise InputError(
                "a scenario's examples go by what the person expects. "
                "Leave out `select`, `pick`, `symmetry` and `check_against`."
            )
        return source.explain(budget, belief, deadline)
    if select is None:
        is_by_clusters = symmetry or pick == "random" or check_against is not None
        select = "criticality" if is_by_clusters else source.select
    if select == "trust" and check_against is None:
        if symmetry or pick == "random":
            raise InputError("`symmetry` and `pick` go with clusters. Select by criticality.")
        explanation = _by_trust(source, budget, deadline)
    else:
        trusted = None if check_against is None else _trusted(check_against, source, deadline)
        picks = seed if pick == "random" else None
        explanation = by_clusters(
            source, budget, select, symmetry, picks, trusted, estimate, deadline
        )
    outcomes = source.outcomes
    return replace(
        explanation,
        performance=performance_of(source) or explanation.performance,
        returns=tuple(outcomes.returns.tolist() if outcomes else ()),
        failed_episodes=outcomes.failures if outcomes else (),
    )


def performance_of(policy: Policy) -> str:
    if policy.outcomes:
        return policy.outcomes.summary()
    if policy.model is None and policy.select == "trust":
        return "It was not run in an environment, so how well it really does is not known."
    return ""


def _by_trust(policy: Policy, budget: int, deadline: Deadline) -> Explanation:
    behaviour = behaviour_of(policy, deadline)
    notes = list(policy.notes)
    if policy.scene.rollouts:
        examples = examples_by_branching(policy, behaviour, budget, notes, deadline)
    else:
        if policy.q is not None or not policy.sampled:
            refuse_if_nothing_stands_out(policy, behaviour)
        elif not np.ptp(behaviour.criticality):
            notes.append("With no Q to say what is at stake, these are its rarest actions.")
        examples = examples_by_stakes(policy, behaviour, budget, deadline)
    if len(examples) < budget:
        notes.append("Every other state is like one of these.")
    performance = ""
    if policy.model is not None:
        sound = np.isnan(model_losses(policy, behaviour, deadline))
        performance = (
            f"By its model, it takes a best action in {sound.sum():,} of {len(sound):,} states."
        )
    return Explanation(
        performance=performance,
        policy=policy.name,
        examples=tuple(examples),
        states=len(policy),
        clusters=len(examples),
        rare_states=0,
        optimal_value=optimal_value_of(policy, deadline),
        select="trust",
        notes=tuple(notes),
        seconds=deadline.seconds,
    )


def check_limits(budget: int, time_limit: float) -> None:
    if not (isinstance(budget, Integral) and 1 <= budget <= MAX_BUDGET):
        raise InputError(f"the budget must be from 1 to {MAX_BUDGET:,} examples, not {budget}.")
    if not time_limit > 0:
        raise InputError(f"the time limit must be above 0 seconds, not {time_limit}.")


def _check_options(select: str | None, pick: str, seed: int) -> None:
    for option, value, known in (("select", select, SELECTIONS), ("pick", pick, PICKS)):
        if value is not None and value not in known:
            raise InputError(f"unknown {option} '{value}'. {suggest(value, known)}")
    if seed < 0:
        raise InputError(f"the seed must not be negative, as {seed} is.")


def _trusted(
    given: "Source | str | os.PathLike[str]", source: Policy, deadline: Deadline
) -> Policy:
    trusted = (
        load_trusted(given, source, time_limit=deadline.left)
        if isinstance(given, str | os.PathLike)
        else given
    )
    if not isinstance(trusted, Policy):
        raise InputError("a scenario has no table of Q to check against.")
    return trusted
