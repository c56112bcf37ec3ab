"""A policy's first episodes in a Gymnasium environment, by the keys of its source."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from trust_planner.deadline import Deadline
from trust_planner.policies.agent import Agent
from trust_planner.policies.episodes import Simulation
from trust_planner.policies.failures import FailureRule, failure_rules
from trust_planner.policies.outcomes import FIRST_EPISODES, Outcomes
from trust_planner.policies.runner import first_episodes, random_return
from trust_planner.policies.sources.environment import environment_in
from trust_planner.policies.sources.vocabulary import Vocabulary, vocabulary_of

_SHARE_OF_TIME = 0.6
"""No further episode begins once this share of the time limit has gone."""


def simulate(agent: Agent, keys: Mapping[str, Any], deadline: Deadline) -> Outcomes:
    environment = environment_in(keys)
    with environment.opened() as env:
        words = _vocabulary(env, agent, bool(environment.wrappers))
        is_as_registered = env.spec and not (environment.options or environment.wrappers)
        solved_return = env.spec.reward_threshold if is_as_registered else None
        step_seconds = keys.get("step_seconds") or _step_seconds(env)
    size = sum(part.size for part in agent.layout.parts)
    numbered = [f"value {place}" for place in range(size)]
    value_names = words.observations or agent.layout.names() or numbered
    rules: tuple[FailureRule, ...] = ()
    if "failures" in keys:
        given_names = keys.get("observation_names", value_names)
        rules = failure_rules(keys["failures"], list(map(str, given_names))[:size])
        words = replace(words, good_ending="")
    elif words.failures:
        rules = failure_rules(words.failures, value_names)
    simulation = Simulation(environment, agent.layout, agent.actions, rules)
    seed = int(keys.get("seed", 0))
    count = int(keys.get("episodes", FIRST_EPISODES))
    seeds = range(seed, seed + count)
    episodes, pace = first_episodes(simulation, agent, seeds, keys.get("parallel", True), deadline)
    outcomes = Outcomes(
        simulation=simulation,
        episodes=episodes,
        is_open_ended="episodes" not in keys,
        pace=pace,
        words=words,
        random_return=random_return(simulation, seed, deadline),
        solved_return=solved_return,
        step_seconds=step_seconds,
    )
    return outcomes.extended(agent, _SHARE_OF_TIME, deadline, count)


def too_few_note(outcomes: Outcomes, keys: Mapping[str, Any]) -> list[str]:
    done = len(outcomes.episodes)
    wanted = int(keys.get("episodes", 0))
    if done >= wanted:
        return []
    return [f"There was time for {done:,} of {wanted:,} runs. Raise the time limit."]


def _vocabulary(env: Any, agent: Agent, has_wrappers: bool) -> Vocabulary:
    space = agent.actions
    words = vocabulary_of(env.spec.id if env.spec else "", space.count or len(space.lows))
    size = sum(part.size for part in agent.layout.parts)
    if size != (len(words.observations) or 1):
        words = replace(words.for_changed_observations(), observations=(), describe=None)
    elif has_wrappers or (env.spec and env.spec.additional_wrappers):
        words = words.for_changed_observations()
    if not space.count and space.space.dtype.kind != "f":
        words = replace(words, actions=())
    return words


def _step_seconds(env: Any) -> float | None:
    """MuJoCo's environments have `dt`. Most others draw one frame for each step."""
    seconds = getattr(env.unwrapped, "dt", None)
    if isinstance(seconds, int | float) and seconds > 0:
        return float(seconds)
    frames_per_second = env.metadata.get("render_fps")
    return 1 / frames_per_second if frames_per_second else None
