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
from trust_planner.policies.outcomes import Outcomes
from trust_planner.policies.policy import Policy
from trust_planner.policies.rates import gate
from trust_planner.policies.sources.environment import MAX_EPISODES
from trust_planner.policies.trust import examples_by_branching, examples_by_stakes, model_losses

if TYPE_CHECKING:
    from trust_planner.policies.load import Source

MAX_BUDGET = 1_000
SELECTIONS = ("trust", "criticality", "value")
PICKS = ("nearest", "random")
_SHARE_FOR_EPISODES = 0.5
_NOT_RUN = "It was not run in an environment, so how well it really does is not known."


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
    max_failure_rate: float | None = None,
) -> Explanation:
    """Return up to `budget` examples, each of another kind.

    `select` is "trust": where things went wrong, and where most is at stake. That is the default,
    except on grid worlds and maps. Or it ranks clusters of states, by their summed "criticality"
    or by their gain in estimated "value"; `symmetry`, `pick` and `check_against` go with these.
    `symmetry` merges a grid state with its rotations and mirror images. `pick` shows the state
    "nearest" its cluster's mean, or one at "random" by `seed`. `check_against` ranks clusters by
    what the policy loses against that source's Q. `belief` is the person's; only a scenario reads
    it. `estimate=False` skips the estimated values, which are most of the work on a large model.

    In an environment, episodes go on for half the time limit, unless the source says how many.
    With `max_failure_rate`, the result's `gate` says whether they show a lower rate than that.
    """
    check_limits(budget, time_limit)
    _check_options(select, pick, seed)
    _check_failure_limit(max_failure_rate, source)
    deadline = Deadline(time_limit, progress)
    if not isinstance(source, Policy):
        if symmetry or check_against is not None or select == "value" or pick != "nearest":
            raise InputError(
                "a scenario's examples go by what the person expects. "
                "Leave out `select`, `pick`, `symmetry` and `check_against`."
            )
        return source.explain(budget, belief, deadline)
    source = _after_more_episodes(source, max_failure_rate, deadline)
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
    if source.outcomes is None:
        if source.model is None and source.select == "trust":
            return replace(explanation, opening=(_NOT_RUN,))
        return explanation
    explanation = with_outcomes(explanation, source.outcomes)
    if max_failure_rate is None:
        return explanation
    return replace(explanation, gate=gate(source.outcomes.verdict.rate, max_failure_rate))


def with_outcomes(explanation: Explanation, outcomes: Outcomes | None) -> Explanation:
    if outcomes is None:
        return explanation
    failed = {number for kind in outcomes.verdict.kinds for number in kind.episodes}
    return replace(
        explanation,
        opening=outcomes.summary(),
        verdict=outcomes.verdict,
        returns=outcomes.returns,
        failed_episodes=tuple(sorted(failed)),
    )


def _after_more_episodes(
    policy: Policy, max_failure_rate: float | None, deadline: Deadline
) -> Policy:
    outcomes = policy.outcomes
    if not (outcomes and outcomes.is_open_ended and policy.agent):
        return policy
    count = outcomes.wanted_episodes
    if max_failure_rate is not None:  # enough to tell half that rate from it
        count = min(max(count, round(30 / max_failure_rate)), MAX_EPISODES)
    extended = outcomes.extended(policy.agent, _SHARE_FOR_EPISODES, deadline, count)
    return policy.on_outcomes(extended, deadline)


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
    elif len(examples) > budget:
        notes.append(
            "There are more examples than asked for, so that each kind of failure has one."
        )
    opening = []
    if policy.model is not None:
        is_best = np.isnan(model_losses(policy, behaviour, deadline))
        count = f"{is_best.sum():,} of {len(is_best):,}"
        opening.append(f"By its model, it takes a best action in {count} states.")
    return Explanation(
        opening=tuple(opening),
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


def _check_failure_limit(limit: float | None, source: "Source") -> None:
    if limit is None:
        return
    if not 0 < limit < 1:
        raise InputError(f"a failure rate is a share between 0 and 1, such as 0.01, not {limit:g}.")
    if not (isinstance(source, Policy) and source.outcomes):
        raise InputError(f"{source.name}: has no failure rate, as it has no `environment`.")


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
