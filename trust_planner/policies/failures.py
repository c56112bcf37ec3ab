"""What counts as a failure: the rules of the key `failures`, and a guess where there are none."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from fnmatch import fnmatchcase
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from trust_planner.errors import InputError, suggest
from trust_planner.policies.load import DefinitionError
from trust_planner.policies.model import Array

CRASH_KEYS = ("crashed", "crash", "collision", "collided")
GOAL_KEYS = ("is_success", "success")
"""Keys of `info` that environments commonly have. A guess goes by them."""
_CONDITIONS = ("terminated", "truncated", "info", "observation", "reward", "return")
_BOUND_KEYS = ("above", "below", "outside")
_STANDS_OUT = 3.0
"""A last reward is a bonus or a penalty if it is this many times a large ordinary one."""


class Ending(Enum):
    """What an episode's end looks like, for guessing. The values name the guessed failures."""

    GOAL = "goal"
    CRASH = "crash"
    PENALTY = "early end with a penalty"
    EARLY = "early end"
    TIME_SHORT_OF_GOAL = "time-out"
    TIME = "time limit"


class StepResults(NamedTuple):
    """What the steps of an episode led to, up to its end."""

    observations: Array
    rewards: Array
    infos: Sequence[Mapping[str, Any]]
    terminated: bool
    total: float
    """The return of the whole episode."""


@dataclass(frozen=True)
class Bound:
    above: float = -math.inf
    below: float = math.inf
    outside: tuple[float, float] | None = None

    def holds(self, values: Array) -> Array:
        """NaN is past every bound: a simulation that has diverged is not a good run."""
        holds = (values > self.above) | (self.above == -math.inf)
        holds &= (values < self.below) | (self.below == math.inf)
        if self.outside:
            holds &= (values <= self.outside[0]) | (values >= self.outside[1])
        return np.asarray(holds | np.isnan(values))


@dataclass(frozen=True)
class FailureRule:
    """A failure of this kind is a step at which all the conditions hold."""

    kind: str
    terminated: bool | None = None
    """True: the environment ended the episode. False: the episode was cut off."""
    info: tuple[tuple[str, Any], ...] = ()
    """For each key, a value or a Bound."""
    observation: tuple[tuple[tuple[int, ...], Bound], ...] = ()
    """Places in the observation, of which any one must be past the bound."""
    reward: Bound | None = None
    total: Bound | None = None

    @property
    def is_time_out(self) -> bool:
        return self.terminated is False or (self.terminated is None and self.total is not None)

    @property
    def _is_about_the_end(self) -> bool:
        """A goal that is not reached yet is no failure, so a false `info` counts only there."""
        wants_false = any(wanted is False for _, wanted in self.info)
        return self.terminated is not None or self.total is not None or wants_false

    def first_step(self, results: StepResults) -> int | None:
        if self.terminated not in (None, results.terminated):
            return None
        if self.total and not self.total.holds(np.array(results.total)):
            return None
        first = len(results.rewards) - 1 if self._is_about_the_end else 0
        holds = np.ones(len(results.rewards) - first, np.bool_)
        if self.reward:
            holds &= self.reward.holds(results.rewards[first:])
        for places, bound in self.observation:
            values = results.observations[first:].reshape(len(holds), -1)[:, places]
            holds &= bound.holds(values).any(axis=1)
        for key, wanted in self.info:
            holds &= [_info_matches(info, key, wanted) for info in results.infos[first:]]
        return first + int(holds.argmax()) if holds.any() else None


def _info_matches(info: Mapping[str, Any], key: str, wanted: Any) -> bool:
    """A key that is absent is false."""
    value = info.get(key)
    if isinstance(wanted, bool):
        return bool(np.any(value)) == wanted
    if isinstance(wanted, Bound) and value is not None:
        try:
            return bool(wanted.holds(np.asarray(value, np.float64)).any())
        except (TypeError, ValueError):
            raise InputError(f"failures: `info` has {value!r} for '{key}', not a number.") from None
    return bool(np.any(value == wanted))


def guess_ending(results: StepResults, rewards: Array) -> Ending:
    """By `info` if that tells. Else by the `rewards` of the whole episode: where each step earns,
    an early end is bad, and where each step costs it is what the policy was after."""
    last_info = results.infos[-1]
    if any(np.any(info.get(key)) for info in results.infos if info for key in CRASH_KEYS):
        return Ending.CRASH
    for key in GOAL_KEYS:
        if key in last_info:
            if np.all(last_info[key]):
                return Ending.GOAL
            return Ending.EARLY if results.terminated else Ending.TIME_SHORT_OF_GOAL
    if not results.terminated:
        return Ending.TIME
    ordinary = rewards[:-1] if len(rewards) > 1 else np.zeros(1)
    if abs(rewards[-1]) > _STANDS_OUT * np.quantile(np.abs(ordinary), 0.9):
        return Ending.GOAL if rewards[-1] > 0 else Ending.PENALTY
    return Ending.GOAL if ordinary.max() < 0 else Ending.EARLY


def failure_rules(definitions: Any, value_names: Sequence[str]) -> tuple[FailureRule, ...]:
    """From the key `failures`. `value_names` has one name for each value of an observation."""
    if not (isinstance(definitions, Mapping) and definitions):
        raise DefinitionError(["failures"], "failures: name each kind, as in {fall: terminated}.")
    rules = []
    for kind, alternatives in definitions.items():
        if not str(kind).strip():
            raise DefinitionError(["failures"], "failures: a kind needs a name.")
        if not (isinstance(alternatives, list | tuple) and alternatives):
            alternatives = [alternatives]
        try:
            rules += [_rule(str(kind), conditions, value_names) for conditions in alternatives]
        except InputError as error:
            raise DefinitionError(["failures", str(kind)], f"failures: {kind}: {error}") from None
    return tuple(rules)


def _rule(kind: str, conditions: Any, value_names: Sequence[str]) -> FailureRule:
    if conditions in ("terminated", "truncated"):
        conditions = {conditions: True}
    if not (isinstance(conditions, Mapping) and conditions):
        raise InputError("write terminated, truncated, or conditions such as {info: crashed}.")
    _check_keys(conditions, _CONDITIONS)
    info = conditions.get("info", {})
    if isinstance(info, str):
        info = {info: True}
    observation = conditions.get("observation", {})
    if not isinstance(info, Mapping) or ("info" in conditions and not info):
        raise InputError("write `info: KEY`, or `info: {KEY: VALUE}`.")
    if not isinstance(observation, Mapping) or ("observation" in conditions and not observation):
        raise InputError("write `observation: {NAME: {below: 0.2}}`.")
    return FailureRule(
        kind,
        terminated=_terminated(conditions),
        info=tuple((str(key), _wanted_value(wanted)) for key, wanted in info.items()),
        observation=tuple(
            (_places(str(name), value_names), _bound(bound)) for name, bound in observation.items()
        ),
        reward=_bound(conditions["reward"]) if "reward" in conditions else None,
        total=_bound(conditions["return"]) if "return" in conditions else None,
    )


def _terminated(conditions: Mapping[str, Any]) -> bool | None:
    meanings = set()
    for key in conditions.keys() & {"terminated", "truncated"}:
        if not isinstance(conditions[key], bool):
            raise InputError(f"`{key}` must be true or false.")
        meanings.add(conditions[key] == (key == "terminated"))
    if len(meanings) > 1:
        raise InputError("an episode ends either terminated or truncated. For either, use a list.")
    return meanings.pop() if meanings else None


def _wanted_value(wanted: Any) -> Any:
    if isinstance(wanted, Mapping):
        return _bound(wanted)
    if not isinstance(wanted, str | Real):
        raise InputError(f"`info` takes true, false, a number, a text or a bound, not {wanted!r}.")
    return wanted


def _bound(given: Any) -> Bound:
    if not (isinstance(given, Mapping) and given):
        raise InputError("write a bound as {above: 1}, {below: 1} or {outside: [-1, 1]}.")
    _check_keys(given, _BOUND_KEYS)
    try:
        above = float(given.get("above", -math.inf))
        below = float(given.get("below", math.inf))
        low, high = map(float, given.get("outside", (0, 1)))
    except (TypeError, ValueError):
        raise InputError("`above` and `below` take a number, and `outside` takes two.") from None
    if not (above < below and low < high):
        raise InputError(
            "no value meets this bound. For either side, write `outside: [LOW, HIGH]`."
        )
    return Bound(above, below, (low, high) if "outside" in given else None)


def _places(name: str, value_names: Sequence[str]) -> tuple[int, ...]:
    """By its name, by its number, by the name of its sensor, or by a pattern with *."""
    if name in value_names:
        return (value_names.index(name),)
    if name.isdecimal() and int(name) < len(value_names):
        return (int(name),)
    places = tuple(
        place
        for place, known in enumerate(value_names)
        if known.partition("[")[0] == name or fnmatchcase(known, name)
    )
    if not places:
        raise InputError(f"the observation has no value '{name}'. {suggest(name, value_names)}")
    return places


def _check_keys(given: Mapping[str, Any], known: Sequence[str]) -> None:
    for key in given:
        if key not in known:
            raise InputError(f"unknown key '{key}'. {suggest(str(key), known)}")
