"""A black box that can be called: from a batch of observations to Q, probabilities or actions."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax

from trust_planner.deadline import Deadline, Progress
from trust_planner.errors import InputError, suggest
from trust_planner.policies.agent import OUTPUTS, SCALINGS, Agent
from trust_planner.policies.episodes import EpisodeRecorder, Simulation
from trust_planner.policies.load import UnknownOutputError
from trust_planner.policies.model import Array
from trust_planner.policies.outcomes import Outcomes
from trust_planner.policies.policy import Policy, numbered_actions
from trust_planner.policies.sources.arrays import MAX_ACTIONS, MAX_TABLE_VALUES, Arrays
from trust_planner.policies.sources.environment import environment_in
from trust_planner.policies.sources.observations import (
    ObservationScene,
    batches,
    observations_in,
    vector_name,
    with_ranges,
)
from trust_planner.policies.sources.samples import nearest_sample, sample_actions
from trust_planner.policies.sources.simulated import simulate, too_few_note
from trust_planner.policies.sources.tabular import policy_of
from trust_planner.policies.sources.vocabulary import Vocabulary
from trust_planner.policies.spaces import ActionSpace, ObservationLayout, joined

_WIDTH_OF_A_LAYER = 256  # sizes the batches, since a network's memory follows its widest layer
_FREQUENCIES = np.sqrt([2, 3, 5, 7, 11, 13]) * 100


@dataclass(frozen=True, eq=False)
class Setting:
    """What a policy is run on: a log's rows, or an environment's first observation."""

    layout: ObservationLayout
    rows: Array
    actions: ActionSpace | None = None
    notes: Sequence[str] = ()


def policy_from_function(
    function: Callable[[Any], Any],
    observations: Any = None,
    *,
    environment: Any = None,
    environment_options: dict[str, Any] | None = None,
    wrappers: Sequence[Any] = (),
    episodes: int | None = None,
    seed: int = 0,
    failures: Mapping[str, Any] | None = None,
    parallel: bool = True,
    step_seconds: float | None = None,
    output: str | None = None,
    action_scaling: str | None = None,
    critic: Callable[[Any, Array], Any] | None = None,
    action_bounds: Any = None,
    action_samples: int | None = None,
    features: Callable[[Any], Any] | None = None,
    action_names: Sequence[str] | None = None,
    observation_names: Sequence[str] | None = None,
    temperature: float | None = None,
    name: str = "the function",
    progress: Progress | None = None,
) -> Policy:
    """Run `function` on batches of the observations, or in a Gymnasium `environment`.

    `output` says what it returns: "q", "probabilities", "logits", or the "action" itself.
    A `critic` of (observations, actions) scores `action_samples` continuous actions spread between
    `action_bounds` (lows, highs). `features` replaces the observation in telling states apart.
    `failures` names the kinds of failure. Without `episodes`, they go on while time remains.
    """
    keys = {key: value for key, value in locals().items() if value is not None}
    if (observations is None) == (environment is None):
        raise InputError(f"{name}: give `observations` or an `environment`, and not both.")
    if step_seconds is not None and not step_seconds > 0:
        raise InputError(f"{name}: `step_seconds` must be above 0.")
    if (episodes is not None and episodes < 1) or seed < 0:
        raise InputError(f"{name}: `episodes` must be at least 1, and `seed` at least 0.")
    setting = setting_of(keys, name)

    def on_rows(given: Callable[..., Any]) -> Callable[..., Array]:
        return lambda rows, *more: _checked(given(setting.layout.native(rows), *more), rows, name)

    keys |= {key: on_rows(keys[key]) for key in ("critic", "features") if key in keys}
    return policy_from_rows(on_rows(function), keys, name, Deadline(progress=progress), setting)


def setting_of(keys: dict[str, Any], name: str) -> Setting:
    if "environment" in keys:
        environment = environment_in(keys)
        with environment.opened() as env:
            layout = ObservationLayout.of_space(env.observation_space)
            actions = ActionSpace.of_space(env.action_space)
            simulation = Simulation(environment, layout, actions, rules=())
            recorder = EpisodeRecorder.from_start(simulation, env, int(keys.get("seed", 0)))
            return Setting(layout, recorder.row[None], actions)
    given = keys["observations"]
    parts = None
    if isinstance(given, Mapping):
        parts, given = joined(given)
    rows = observations_in(Arrays(name, {"observations": given}), "observations")
    rows, notes = with_ranges(rows)
    return Setting(parts or ObservationLayout.of_rows(rows), rows, None, notes)


def policy_from_rows(
    function: Callable[[Array], Array],
    keys: dict[str, Any],
    name: str,
    deadline: Deadline,
    setting: Setting | None = None,
) -> Policy:
    """`function`, and the keys `critic` and `features`, take observations as rows."""
    setting = setting or setting_of(keys, name)
    agent = _agent(function, keys, name, setting, deadline)
    if "environment" in keys:
        return policy_in_environment(agent, keys, deadline)
    policy = policy_on(agent, setting.rows, keys, deadline, starts=keys.get("starts"))
    policy.notes += setting.notes
    return policy


def policy_in_environment(agent: Agent, keys: dict[str, Any], deadline: Deadline) -> Policy:
    def tabulate(outcomes: Outcomes, deadline: Deadline) -> Policy:
        rollouts = outcomes.rollouts
        starts = rollouts.starts[:-1]
        rows = rollouts.observations
        # The work is bounded, and running out of time here would lose every episode.
        unlimited = replace(deadline, time_limit=math.inf)
        policy = policy_on(agent, rows, keys, unlimited, outcomes.words, rollouts.actions, starts)
        policy.scene.rollouts = rollouts
        policy.outcomes = outcomes
        policy.tabulate = tabulate
        return policy

    outcomes = simulate(agent, keys, deadline)
    policy = tabulate(outcomes, deadline)
    policy.notes += too_few_note(outcomes, keys)
    return policy


def policy_on(
    agent: Agent,
    rows: Array,
    keys: dict[str, Any],
    deadline: Deadline,
    words: Vocabulary = Vocabulary(),  # noqa: B008 (it is frozen)
    taken: Array | None = None,
    starts: Array | None = None,
) -> Policy:
    """What the agent makes of these observations. `taken` is what it really did there.

    A recurrent agent's memory is cleared at the `starts` of episodes, by default the first row.
    """
    starts = np.zeros(1, np.int64) if starts is None else starts

    def outputs_of(function: Callable[..., Array]) -> Array:
        if agent.memory_size:
            return _step_by_step(function, agent, deadline, rows, starts)
        return _in_batches(function, agent.name, deadline, rows)

    names = keys.get("action_names", words.actions or None)
    seen_names = keys.get("observation_names", words.observations or agent.layout.names())
    arrays = Arrays(agent.name, {"observations": rows, "observation_names": seen_names})
    table = arrays.arrays
    notes = []
    if agent.output != "action":
        result = outputs_of(agent.function)
        if agent.output == "logits":
            table["probabilities"] = softmax(result, axis=1)
        else:
            table[agent.output] = result
    elif taken is None:
        taken = agent.taken(outputs_of(agent.function))
    vectors = None
    if agent.actions.count:
        table["action_names"] = numbered_actions(agent.actions.count) if names is None else names
        if taken is not None:
            table["actions"] = taken
    else:
        given = Arrays(agent.name, {"action": taken, "action_names": names})
        vectors = given.numbers("action", "states", "action values")
        names = given.names("action_names", "action values")
        table |= _sampled(agent, rows, vectors, deadline)
        if agent.critic:
            notes.append(f"The critic scored {len(table['action_names'])} sampled actions.")
    if "features" in keys:
        table["features"] = outputs_of(keys["features"])
    elif agent.layout.is_one_number:  # states whose numbers are near need not be alike
        table["features"] = np.sin(rows * _FREQUENCIES)
    policy = policy_of(arrays, keys.get("temperature"), deadline)
    scene = policy.scene
    assert isinstance(scene, ObservationScene)
    scene.layout = agent.layout
    scene.words = words
    scene.starts = starts
    scene.continuous_actions = vectors
    scene.value_names = () if vectors is None or names is None else list(map(str, names))
    policy.name = agent.name
    policy.agent = agent
    policy.notes += notes
    return policy


def _sampled(agent: Agent, rows: Array, vectors: Array, deadline: Deadline) -> dict[str, Any]:
    lows = agent.actions.lows
    highs = agent.actions.highs
    if not agent.actions.is_bounded:
        lows = vectors.min(axis=0)
        highs = vectors.max(axis=0)
        if agent.critic and (lows == highs).all():
            raise InputError(f"{agent.name}: its action never changes. Give `action_bounds`.")
    samples = sample_actions(lows, highs, agent.samples, len(rows))
    table = {
        "actions": nearest_sample(vectors, samples),
        "action_names": [vector_name(sample) for sample in samples],
    }
    if agent.critic:
        critics = (partial(agent.value_of, action=sample) for sample in samples)
        table["q"] = np.hstack(
            [_in_batches(critic, agent.name, deadline, rows) for critic in critics]
        )
    return table


def _agent(
    function: Callable[[Array], Array],
    keys: dict[str, Any],
    name: str,
    setting: Setting,
    deadline: Deadline,
) -> Agent:
    space = setting.actions
    scaling = keys.get("action_scaling", "none")
    for key, known in (("output", OUTPUTS), ("action_scaling", SCALINGS)):
        if keys.get(key, known[0]) not in known:
            raise InputError(f"{name}: unknown {key} '{keys[key]}'. {suggest(keys[key], known)}")
    result = _in_batches(function, name, deadline, setting.rows[:: 1 + len(setting.rows) // 200])
    output = keys.get("output") or _output_shown(result, space, "critic" in keys, name)
    width = result.shape[1]
    if space is None and output != "action":
        space = ActionSpace(width)
    elif space is None and width == 1 and result.dtype.kind != "f" and "critic" not in keys:
        chosen = _in_batches(function, name, deadline, setting.rows)
        space = ActionSpace(
            len(keys.get("action_names", ())) or min(int(chosen.max()) + 1, MAX_ACTIONS)
        )
    elif space is None:
        space = ActionSpace(0, np.full(width, -np.inf), np.full(width, np.inf))
    wanted = (1 if space.count else len(space.lows)) if output == "action" else space.count
    if width != wanted:
        raise InputError(
            f"{name}: gives {width} values as {output}, which do not fit the actions, "
            f"{space.space}. Check `output` and `output_name`."
        )
    if "critic" in keys and space.count:
        raise InputError(f"{name}: a critic goes with continuous actions.")
    if "action_bounds" in keys and not space.count:
        space = _between(space, keys["action_bounds"], name)
    if space.count or not space.is_bounded:
        scaling = "none"
    return Agent(
        name=name,
        function=function,
        output=output,
        layout=setting.layout,
        actions=space,
        scaling=scaling,
        critic=keys.get("critic"),
        samples=keys.get("action_samples"),
        memory_size=keys.get("memory_size", 0),
    )


def _output_shown(result: Array, space: ActionSpace | None, has_critic: bool, name: str) -> str:
    """Q, logits and torques all look alike, so this takes only what leaves no doubt."""
    is_one_choice = result.shape[1] == 1 and (result.dtype.kind != "f" or space is not None)
    if has_critic or is_one_choice or (space is not None and not space.count):
        return "action"
    adds_up = (result >= 0).all() and np.allclose(result.sum(axis=1), 1, atol=1e-3)
    if adds_up and result.shape[1] > 1:
        return "probabilities"
    raise UnknownOutputError(
        f"{name}: does not show what its output is. Set `output` to q (each action's value), "
        "logits, probabilities or action (such as torques), as in --set output=q."
    )


def _between(space: ActionSpace, bounds: Any, name: str) -> ActionSpace:
    width = len(space.lows)
    try:
        lows, highs = (np.broadcast_to(np.ravel(limit), width).astype(float) for limit in bounds)
    except (TypeError, ValueError):
        raise InputError(f"{name}: `action_bounds` must be [lows, highs], {width} each.") from None
    if not (np.isfinite(highs - lows).all() and (lows <= highs).all() and (lows < highs).any()):
        raise InputError(f"{name}: give `action_bounds` as finite [lows, highs] with room between.")
    return replace(space, lows=lows, highs=highs)


def _checked(result: Any, rows: Array, name: str) -> Array:
    array = np.asarray(result)
    if array.shape[:1] != rows.shape[:1] or array.dtype.kind not in "biuf":
        raise InputError(
            f"{name}: gave {array.dtype} of shape {array.shape} for "
            f"{len(rows):,} observations. It must give a row of numbers for each."
        )
    return array.reshape(len(array), -1)


def _in_batches(function: Callable[..., Any], name: str, deadline: Deadline, rows: Array) -> Array:
    results = []
    for batch in batches(rows, _WIDTH_OF_A_LAYER):
        deadline.check(f"running the policy on observation {batch.start:,} of {len(rows):,}")
        results.append(_checked(function(rows[batch]), rows[batch], name))
        if results[0].shape[1] * len(rows) > 4 * MAX_TABLE_VALUES:
            raise InputError(
                f"{name}: its outputs are past the limit of {4 * MAX_TABLE_VALUES:,} values. "
                "Use fewer observations, or a narrower layer."
            )
    return np.concatenate(results)


def _step_by_step(
    function: Callable[..., Array], agent: Agent, deadline: Deadline, rows: Array, starts: Array
) -> Array:
    """A recurrent function on all episodes side by side."""
    lengths = np.diff(starts, append=len(rows))
    memory = agent.new_memory(len(starts))
    places = []
    results = []
    for step in range(lengths.max()):
        deadline.check(f"running the policy on step {step:,} of its episodes")
        is_running = step < lengths
        carried = memory[is_running]
        places.append(starts[is_running] + step)
        results.append(function(rows[places[-1]], memory=carried))
        memory[is_running] = carried
    return np.asarray(np.concatenate(results)[np.argsort(np.concatenate(places))])
