"""The few states that show most about a policy (Huang and others, critical states)."""

import os
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.deadline import Deadline, Progress
from trust_planner.errors import BudgetError, InputError, suggest
from trust_planner.policies.behaviour import Behaviour, behaviour_of
from trust_planner.policies.check import beside_trusted
from trust_planner.policies.clusters import canonical_turns, cluster_samples, cluster_states
from trust_planner.policies.examples import example_of
from trust_planner.policies.explanation import Explanation
from trust_planner.policies.load import load_trusted
from trust_planner.policies.model import MAX_FACTORED_STATES, TOO_LARGE_TO_EVALUATE, Array
from trust_planner.policies.person import Person
from trust_planner.policies.policy import Policy
from trust_planner.policies.selection import Lessons
from trust_planner.policies.trust import examples_by_branching, examples_by_stakes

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
        explanation = _by_clusters(
            source, budget, select, symmetry, picks, trusted, estimate, deadline
        )
    outcomes = source.outcomes
    return replace(
        explanation,
        performance=performance_of(source),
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
    behaviour, notes = behaviour_of(policy, deadline), list(policy.notes)
    if getattr(policy.scene, "rollouts", None):
        examples = examples_by_branching(policy, behaviour, budget, notes, deadline)
    else:
        if policy.q is not None or not policy.sampled:
            _refuse_if_nothing_stands_out(policy, behaviour)
        elif not np.ptp(behaviour.criticality):
            notes.append("With no Q to say what is at stake, these are its rarest actions.")
        examples = examples_by_stakes(policy, behaviour, budget, deadline)
    if len(examples) < budget:
        notes.append("Every other state is like one of these.")
    return Explanation(
        policy=policy.name,
        examples=tuple(examples),
        states=len(policy),
        clusters=len(examples),
        rare_states=0,
        optimal_value=_optimal_value(policy, deadline),
        select="trust",
        notes=tuple(notes),
        seconds=deadline.seconds,
    )


def _by_clusters(
    source: Policy,
    budget: int,
    select: str,
    symmetry: bool,
    seed: int | None,
    trusted: Policy | None,
    estimate: bool,
    deadline: Deadline,
) -> Explanation:
    """With a `seed`, each cluster's example is drawn at random."""
    policy, losses = source, None
    if trusted is not None:
        if select == "value":
            raise InputError("`check_against` ranks clusters by loss. Leave out `select value`.")
        policy, losses = beside_trusted(source, trusted, deadline)
    behaviour, optimal_value = behaviour_of(policy, deadline), _optimal_value(policy, deadline)
    stakes = behaviour.criticality if losses is None else losses[behaviour.states]
    if losses is None:
        _refuse_if_nothing_stands_out(policy, behaviour)
    if policy.visits is not None:
        stakes = stakes * policy.visits[behaviour.states]
    lessons, rare_states, notes = _lessons(
        policy, behaviour, stakes, symmetry, losses is not None, deadline
    )
    if losses is not None:
        lessons.show_only_losses()
    if seed is not None:
        lessons.pick_at_random(seed)
    else:
        lessons.pick_nearest()

    ranked = [int(cluster) for cluster in lessons.by_score()[:budget]]
    if losses is not None:
        ranked = [cluster for cluster in ranked if lessons.scores[cluster] > 0]
        notes.append(f"The policy loses value in {np.count_nonzero(losses):,} states.")
    elif len(ranked) < budget:
        notes.append("There are no more clusters to show.")
    values: list[float | None] = []
    if select == "value":
        ranked, values = _select_by_value(policy, behaviour, lessons, len(ranked), notes, deadline)
    elif estimate:
        values = _estimate(policy, behaviour, lessons, ranked, notes, deadline)
    values += [None] * (len(ranked) + 1 - len(values))
    examples = []
    for cluster, value in zip(ranked, values[1:], strict=True):
        row, size = lessons.examples[cluster], lessons.sizes[cluster]
        loss = None if losses is None else losses[behaviour.states[row]]
        example = example_of(policy, behaviour, row, lessons.scores[cluster], size, loss)
        examples.append(replace(example, estimated_value=value))
    return Explanation(
        policy=policy.name,
        examples=tuple(examples),
        states=len(policy),
        clusters=len(lessons.sizes),
        rare_states=rare_states,
        optimal_value=optimal_value,
        uninformed_value=values[0],
        checked=losses is not None,
        select="value" if select == "value" else "criticality",
        notes=(*policy.notes, *notes),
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


def _refuse_if_nothing_stands_out(policy: Policy, behaviour: Behaviour) -> None:
    criticality = behaviour.criticality
    if policy.q is None and np.ptp(criticality) < 1e-6 and len(criticality) > 1:
        raise InputError(
            f"{policy.name}: the policy is equally sure in every state, so that tells nothing of "
            "where it matters. Give its Q, or check it against a trusted Q."
        )
    if not criticality.any():
        cause = "there is only one action" if len(policy.scene.action_names) == 1 else None
        raise InputError(
            f"{policy.name}: no state is critical, because "
            f"{cause or 'in each state all open actions are equally good'}."
        )


def _lessons(
    policy: Policy,
    behaviour: Behaviour,
    stakes: Array,
    symmetry: bool,
    checked: bool,
    deadline: Deadline,
) -> tuple[Lessons, int, list[str]]:
    distributions, turns, actions = behaviour.distributions, None, behaviour.actions
    if symmetry:
        if policy.symmetries is None:
            raise InputError(f"{policy.name}: only grid worlds have a symmetry. Leave it out.")
        turns = canonical_turns(distributions, policy.symmetries)
        distributions = np.take_along_axis(distributions, turns, axis=1)
        actions = (turns == actions[:, None]).argmax(axis=1)
    if checked:  # a fault must not stand for sound states that look like it
        actions = 2 * actions + (stakes > 0)
    features = None if policy.features is None else policy.features[behaviour.states]
    if policy.sampled and features is not None:
        clusters = cluster_samples(distributions, features, actions, stakes, deadline)
    else:
        taken = None if policy.actions is None else actions
        clusters = cluster_states(distributions, features, taken, deadline)
    lessons = Lessons(clusters.labels, distributions, stakes, turns)
    return lessons, clusters.rare_states, clusters.notes()


def _estimate(
    policy: Policy,
    behaviour: Behaviour,
    lessons: Lessons,
    ranked: list[int],
    notes: list[str],
    deadline: Deadline,
) -> list[float | None]:
    """The estimated value before any example and after each, as far as the time allows."""
    values: list[float | None] = []
    if policy.model is None:
        return values
    if not policy.model.can_evaluate:
        notes.append(TOO_LARGE_TO_EVALUATE)
        return values
    try:
        person = Person(policy.model, deadline)
        values.append(person.estimated_value)
        for rows in map(lessons.members, ranked):
            person.learn(behaviour.states[rows], lessons.shown(rows))
            values.append(person.estimated_value)
    except BudgetError:
        notes.append("The time ran out before every estimated value was known.")
    return values


def _select_by_value(
    policy: Policy,
    behaviour: Behaviour,
    lessons: Lessons,
    count: int,
    notes: list[str],
    deadline: Deadline,
) -> tuple[list[int], list[float | None]]:
    if policy.model is None or not policy.model.can_evaluate:
        raise InputError(
            f"{policy.name}: selecting by value needs a known model, with a discount up to 0.999 "
            f"or at most {MAX_FACTORED_STATES:,} states. Select by criticality."
        )
    if lessons.shortlist_length() < len(lessons.sizes):
        notes.append(f"Each pick tried the {lessons.shortlist_length()} most promising clusters.")
    person = Person(policy.model, deadline)
    taken: list[int] = []
    values = [person.estimated_value]
    try:
        while len(taken) < count:
            cluster = lessons.most_valuable(person, behaviour.states, taken)
            rows = lessons.members(cluster)
            person.learn(behaviour.states[rows], lessons.shown(rows))
            taken.append(cluster)
            values.append(person.estimated_value)
    except BudgetError:
        if not taken:
            raise
        notes.append(f"The time ran out after {len(taken)} of {count} examples.")
    return taken, values


def _optimal_value(policy: Policy, deadline: Deadline) -> float | None:
    if policy.model is None:
        return None
    return float(np.nansum(np.fmax.reduce(policy.model.optimal_q(deadline), axis=1)) / len(policy))
