"""Two policies on the same seeds, and on the same states."""

from dataclasses import replace

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.policies.policy import Policy
from trust_planner.policies.runner import first_episodes
from trust_planner.policies.sources.function import policy_on
from trust_planner.policies.sources.observations import ObservationScene

_SHARE_FOR_EPISODES = 0.55


def on_same_seeds(first: Policy, second: Policy, deadline: Deadline) -> tuple[Policy, Policy]:
    """After equally many episodes from the first's seeds, which are judged alike."""
    outcomes = first.outcomes
    other_outcomes = second.outcomes
    assert outcomes is not None and other_outcomes is not None
    assert first.agent is not None and second.agent is not None
    both = f"{first.name} and {second.name}"
    if outcomes.simulation.environment != other_outcomes.simulation.environment:
        raise InputError(
            f"{both} run in different environments. Give both the same "
            "`environment`, `environment_options` and `wrappers`."
        )
    if outcomes.simulation.rules != other_outcomes.simulation.rules:
        raise InputError(
            f"{both} define their failures differently. Give both the same `failures`."
        )
    count = min(outcomes.wanted_episodes, other_outcomes.wanted_episodes)
    seed = outcomes.episodes[0].seed
    if other_outcomes.episodes[0].seed != seed:
        replayed, _ = first_episodes(
            other_outcomes.simulation, second.agent, range(seed, seed + 1), False, deadline
        )
        other_outcomes = replace(other_outcomes, episodes=replayed)
    # Each gets a part of the time by how long its episodes take.
    share = (
        _SHARE_FOR_EPISODES
        * outcomes.pace.seconds
        / (outcomes.pace.seconds + other_outcomes.pace.seconds)
    )
    outcomes = outcomes.extended(first.agent, share, deadline, count)
    count = min(count, len(outcomes.episodes))
    other_outcomes = other_outcomes.extended(second.agent, _SHARE_FOR_EPISODES, deadline, count)
    count = min(count, len(other_outcomes.episodes))
    episodes = outcomes.episodes[:count]
    other_episodes = other_outcomes.episodes[:count]
    outcomes = replace(outcomes, episodes=episodes, rival_episodes=other_episodes)
    other_outcomes = replace(other_outcomes, episodes=other_episodes, rival_episodes=episodes)
    return first.on_outcomes(outcomes, deadline), second.on_outcomes(other_outcomes, deadline)


def on_same_states(first: Policy, second: Policy, deadline: Deadline) -> tuple[Policy, Policy]:
    """The second is run on the first's states, or if only the first can be run, the other way."""
    scene = first.scene
    other = second.scene
    if not isinstance(scene, ObservationScene):
        names = scene.state_names, other.state_names
        if other.rollouts:
            raise _unpaired(first, second)
        if names[0] is not None and names[1] is not None and not np.array_equal(names[0], names[1]):
            raise _unpaired(first, second)
        return first, second
    if not isinstance(other, ObservationScene):
        if scene.rollouts is None:
            return first, second
        if not scene.layout.is_one_number or scene.observations.max() >= len(second):
            raise _unpaired(first, second)
        second.solved(deadline)
        rows = scene.observations[:, 0]
        tables = ("q", "probabilities", "actions")
        held = {name: getattr(second, name) for name in tables}
        taken = {name: table[rows] for name, table in held.items() if table is not None}
        return first, replace(second, model=None, features=None, **taken)
    if np.array_equal(scene.observations, other.observations):
        return first, second
    if scene.observations.shape[1:] == other.observations.shape[1:]:
        if second.agent:
            return first, _run_on(second, scene, deadline)
        if first.agent:
            return _run_on(first, other, deadline), second
    raise _unpaired(first, second)


def _run_on(policy: Policy, scene: ObservationScene, deadline: Deadline) -> Policy:
    its_scene = policy.scene
    assert policy.agent is not None
    assert isinstance(its_scene, ObservationScene)
    names = (
        its_scene.action_names
        if its_scene.continuous_actions is None
        else its_scene.value_names or None
    )
    keys = {"action_names": names, "observation_names": scene.observation_names}
    moved = policy_on(
        policy.agent, scene.observations, keys, deadline, scene.words, starts=scene.starts
    )
    return replace(moved, name=policy.name)


def _unpaired(first: Policy, second: Policy) -> InputError:
    return InputError(
        f"{first.name} and {second.name} do not hold the same states in the same order, and "
        "neither can be run on the other's. Give a network or logs of the same observations."
    )
