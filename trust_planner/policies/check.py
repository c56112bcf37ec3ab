"""Debugging: a policy's own actions beside a trusted Q."""

from copy import copy
from dataclasses import replace

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.policies.behaviour import behaviour_of
from trust_planner.policies.load import Source
from trust_planner.policies.model import Array
from trust_planner.policies.pairing import on_same_states
from trust_planner.policies.policy import Policy, Scene
from trust_planner.policies.sources.observations import ObservationScene


def source_to_draw(source: Source, trusted: "Source | None") -> Source:
    """The source whose pictures fit an explanation that may have been checked against another."""
    return trusted if trusted is not None and _is_bare(source) else source


def _is_bare(source: Source) -> bool:
    """A bare table borrows the words, the pictures and the features of the source it is held to."""
    return isinstance(source, Policy) and type(source.scene) is Scene and source.features is None


def beside_trusted(policy: Policy, trusted: Policy, deadline: Deadline) -> tuple[Policy, Array]:
    """Return the policy's behaviour with the trusted Q, and what it loses in each state."""
    policy, trusted = on_same_states(policy, trusted, deadline)
    q = trusted.solved(deadline)
    if q is None:
        raise InputError(f"{trusted.name}: has no Q to check against. Give `q` or a model.")
    vectors = policy.scene.continuous_actions
    if vectors is not None:
        return _beside_critic(policy, vectors, trusted)
    behaviour = behaviour_of(policy, deadline)
    width = behaviour.distributions.shape[1]
    only_actions = policy.q is None and policy.probabilities is None
    if len(policy) != len(q) or width > q.shape[1] or (width < q.shape[1] and not only_actions):
        raise InputError(
            f"{policy.name} has {len(policy):,} states and {width} actions, but {trusted.name} has "
            f"{len(q):,} and {q.shape[1]}. Both must list the same ones in the same order."
        )
    names = policy.scene.action_names
    trusted_names = trusted.scene.action_names
    if names != trusted_names and sorted(names) == sorted(trusted_names):
        raise InputError(
            f"{policy.name} orders its actions {', '.join(names)}, but {trusted.name} "
            f"{', '.join(trusted_names)}. Put them in the same order."
        )
    probabilities: Array = np.zeros(q.shape)
    actions = np.zeros(len(q), np.int64)
    probabilities[behaviour.states, :width] = behaviour.distributions
    actions[behaviour.states] = behaviour.actions
    if len(behaviour.states) < len(q):
        q = np.where(probabilities.any(axis=1, keepdims=True), q, np.nan)
    checked = replace(
        trusted if _is_bare(policy) else policy,
        name=policy.name,
        q=q,
        probabilities=probabilities,
        actions=actions,
        model=trusted.model or policy.model,
    )
    best = np.fmax.reduce(q, axis=1)
    if policy.probabilities is not None and policy.actions is None:
        is_taken = probabilities > 0
    else:
        probabilities = np.eye(q.shape[1], dtype=np.bool_)[actions]
        is_taken = probabilities
    closed = np.argwhere(is_taken & np.isnan(q) & np.isfinite(best)[:, None])
    if len(closed):
        state, action = closed[0]
        raise InputError(
            f"{policy.name} takes {trusted_names[action]} in {checked.scene.name(state)}, where "
            f"{trusted.name} has no Q for it. Give that action a Q, or correct the policy."
        )
    loss = np.nansum(probabilities * (best[:, None] - q), axis=1)
    return checked, np.where(loss > 1e-9 * np.abs(best), loss, 0.0)


def _beside_critic(policy: Policy, vectors: Array, trusted: Policy) -> tuple[Policy, Array]:
    """No actor is at its critic's very best, so the loss is against the trusted actor's action."""
    agent = trusted.agent
    scene = copy(policy.scene)
    trusted_vectors = trusted.scene.continuous_actions
    if not (
        agent
        and agent.critic
        and trusted_vectors is not None
        and trusted_vectors.shape == vectors.shape
    ):
        raise InputError(f"{trusted.name} needs a `critic` of the same actions as {policy.name}.")
    assert isinstance(scene, ObservationScene)
    q = np.column_stack(
        [agent.value_of(scene.observations, actions) for actions in (vectors, trusted_vectors)]
    ).astype(np.float64)
    scene.action_names = ("its own action", "the trusted action")
    loss = q[:, 1] - q[:, 0]
    checked = replace(policy, scene=scene, q=q, actions=np.zeros(len(q), np.int64))
    return checked, np.where(loss > 1e-6 * np.abs(q[:, 1]), loss, 0.0)
