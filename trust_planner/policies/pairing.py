"""Two policies on the same states."""

from dataclasses import replace

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.policies.policy import Policy
from trust_planner.policies.sources.function import policy_on
from trust_planner.policies.sources.observations import ObservationScene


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
