"""The selection by clusters of states (Huang and others, critical states)."""

from dataclasses import replace

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError, InputError
from trust_planner.policies.behaviour import Behaviour, behaviour_of
from trust_planner.policies.check import beside_trusted
from trust_planner.policies.clusters import canonical_action_orders, cluster_samples, cluster_states
from trust_planner.policies.examples import example_of
from trust_planner.policies.explanation import Explanation
from trust_planner.policies.model import MAX_FACTORED_STATES, TOO_LARGE_TO_EVALUATE, Array
from trust_planner.policies.person import ImaginedPolicy
from trust_planner.policies.policy import Policy
from trust_planner.policies.selection import ClusterExamples


def by_clusters(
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
    policy = source
    losses = None
    if trusted is not None:
        if select == "value":
            raise InputError("`check_against` ranks clusters by loss. Leave out `select value`.")
        policy, losses = beside_trusted(source, trusted, deadline)
    behaviour = behaviour_of(policy, deadline)
    optimal_value = optimal_value_of(policy, deadline)
    stakes = behaviour.criticality if losses is None else losses[behaviour.states]
    if losses is None:
        refuse_if_nothing_stands_out(policy, behaviour)
    if policy.visits is not None:
        stakes = stakes * policy.visits[behaviour.states]
    cluster_examples, rare_states, notes = _clustered(
        policy, behaviour, stakes, symmetry, losses is not None, deadline
    )
    if losses is not None:
        cluster_examples.show_only_losses()
    if seed is not None:
        cluster_examples.pick_at_random(seed)
    else:
        cluster_examples.pick_nearest()

    ranked = [int(cluster) for cluster in cluster_examples.by_score()[:budget]]
    if losses is not None:
        ranked = [cluster for cluster in ranked if cluster_examples.scores[cluster] > 0]
        notes.append(f"The policy loses value in {np.count_nonzero(losses):,} states.")
    elif len(ranked) < budget:
        notes.append("There are no more clusters to show.")
    values: list[float | None] = []
    if select == "value":
        ranked, values = _select_by_value(
            policy, behaviour, cluster_examples, len(ranked), notes, deadline
        )
    elif estimate:
        values = _estimate(policy, behaviour, cluster_examples, ranked, notes, deadline)
    values += [None] * (len(ranked) + 1 - len(values))
    examples = []
    for cluster, value in zip(ranked, values[1:], strict=True):
        row = cluster_examples.examples[cluster]
        size = cluster_examples.sizes[cluster]
        loss = None if losses is None else losses[behaviour.states[row]]
        example = example_of(policy, behaviour, row, cluster_examples.scores[cluster], size, loss)
        examples.append(replace(example, estimated_value=value))
    return Explanation(
        policy=policy.name,
        examples=tuple(examples),
        states=len(policy),
        clusters=len(cluster_examples.sizes),
        rare_states=rare_states,
        optimal_value=optimal_value,
        uninformed_value=values[0],
        checked=losses is not None,
        select="value" if select == "value" else "criticality",
        notes=(*policy.notes, *notes),
        seconds=deadline.seconds,
    )


def refuse_if_nothing_stands_out(policy: Policy, behaviour: Behaviour) -> None:
    criticality = behaviour.criticality
    if policy.q is None and np.ptp(criticality) < 1e-6 and len(criticality) > 1:
        raise InputError(
            f"{policy.name}: the policy is equally sure in every state, so that tells nothing of "
            "where it matters. Give its Q, or check it against a trusted Q."
        )
    if not criticality.any():
        cause = "in each state all open actions are equally good"
        if len(policy.scene.action_names) == 1:
            cause = "there is only one action"
        raise InputError(f"{policy.name}: no state is critical, because {cause}.")


def _clustered(
    policy: Policy,
    behaviour: Behaviour,
    stakes: Array,
    symmetry: bool,
    checked: bool,
    deadline: Deadline,
) -> tuple[ClusterExamples, int, list[str]]:
    distributions = behaviour.distributions
    action_orders = None
    actions = behaviour.actions
    if symmetry:
        if policy.symmetries is None:
            raise InputError(f"{policy.name}: only grid worlds have a symmetry. Leave it out.")
        action_orders = canonical_action_orders(distributions, policy.symmetries)
        distributions = np.take_along_axis(distributions, action_orders, axis=1)
        actions = (action_orders == actions[:, None]).argmax(axis=1)
    if checked:  # a fault must not stand for sound states that look like it
        actions = 2 * actions + (stakes > 0)
    features = None if policy.features is None else policy.features[behaviour.states]
    if policy.sampled and features is not None:
        clusters = cluster_samples(distributions, features, actions, stakes, deadline)
    else:
        taken = None if policy.actions is None else actions
        clusters = cluster_states(distributions, features, taken, deadline)
    cluster_examples = ClusterExamples(clusters.labels, distributions, stakes, action_orders)
    return cluster_examples, clusters.rare_states, clusters.notes()


def _estimate(
    policy: Policy,
    behaviour: Behaviour,
    cluster_examples: ClusterExamples,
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
        person = ImaginedPolicy(policy.model, deadline)
        values.append(person.estimated_value)
        for rows in map(cluster_examples.members, ranked):
            person.learn(behaviour.states[rows], cluster_examples.shown(rows))
            values.append(person.estimated_value)
    except BudgetError:
        notes.append("The time ran out before every estimated value was known.")
    return values


def _select_by_value(
    policy: Policy,
    behaviour: Behaviour,
    cluster_examples: ClusterExamples,
    count: int,
    notes: list[str],
    deadline: Deadline,
) -> tuple[list[int], list[float | None]]:
    if policy.model is None or not policy.model.can_evaluate:
        raise InputError(
            f"{policy.name}: selecting by value needs a known model, with a discount up to 0.999 "
            f"or at most {MAX_FACTORED_STATES:,} states. Select by criticality."
        )
    if cluster_examples.shortlist_length() < len(cluster_examples.sizes):
        tried = cluster_examples.shortlist_length()
        notes.append(f"Each pick tried the {tried} most promising clusters.")
    person = ImaginedPolicy(policy.model, deadline)
    taken: list[int] = []
    values = [person.estimated_value]
    try:
        while len(taken) < count:
            cluster = cluster_examples.most_valuable(person, behaviour.states, taken)
            rows = cluster_examples.members(cluster)
            person.learn(behaviour.states[rows], cluster_examples.shown(rows))
            taken.append(cluster)
            values.append(person.estimated_value)
    except BudgetError:
        if not taken:
            raise
        notes.append(f"The time ran out after {len(taken)} of {count} examples.")
    return taken, values


def optimal_value_of(policy: Policy, deadline: Deadline) -> float | None:
    if policy.model is None:
        return None
    return float(np.nansum(np.fmax.reduce(policy.model.optimal_q(deadline), axis=1)) / len(policy))
