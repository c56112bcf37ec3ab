"""A shift file that draws its errands, visitors and failures from a seed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from trust_planner.errors import InputError, suggest
from trust_planner.files import YamlFile
from trust_planner.scenario.scenario import Scenario


def _number(least: float, most: float, description: str) -> dict[str, object]:
    return {"type": "number", "minimum": least, "maximum": most, "description": description}


_SHARE = _number(0, 1, "Write a share from 0 to 1, as in 0.15.")
_SCHEMA = {
    "type": "object",
    "additionalProperties": False,
    "required": ["hours", "errands"],
    "properties": {
        "hours": _number(0.01, 168, "A day lasts up to 168 hours."),
        "seed": {"type": "integer"},
        "errands_an_hour": _number(0.01, 600, "Write how many come in an hour, on average."),
        "errands": {
            "type": "array",
            "minItems": 1,
            "items": {"type": "string"},
            "description": "List the goals that errands are drawn from, as in - (delivered tea).",
        },
        "visitors": _SHARE,
        "failures": {"type": "object", "additionalProperties": _SHARE},
        "durations": {
            "type": "object",
            "additionalProperties": _number(0, 86400, "Write the action's seconds."),
        },
        "speed": _number(0.01, 10, "Write metres a second."),
    },
}


@dataclass(frozen=True, kw_only=True)
class DaySpec:
    hours: float
    errands: Sequence[str]
    """The goals that are drawn from."""
    seed: int = 0
    errands_an_hour: float = 6.0
    visitors: float = 0.0
    """The share of stops at which a new one stands."""
    failures: Mapping[str, float] = field(default_factory=dict)
    """By action: the share of its steps that fail."""
    durations: Mapping[str, float] = field(default_factory=dict)
    """By action: its seconds, in place of the mapping's."""
    speed: float = 0.8


def is_a_day(file: YamlFile) -> bool:
    return isinstance(file.data, dict) and "hours" in file.data


def read_day(file: YamlFile, scenario: Scenario) -> DaySpec:
    file.validate(_SCHEMA)
    for number, goal in enumerate(file.data["errands"]):
        try:
            scenario.changed(goal=goal)
        except InputError as error:
            raise file.error(["errands", number], str(error)) from None
    by_action = {key: _by_action(file, key, scenario) for key in ("failures", "durations")}
    return DaySpec(**file.data | by_action)


def _by_action(file: YamlFile, key: str, scenario: Scenario) -> dict[str, float]:
    actions = scenario.domain.actions
    values = {}
    for written, value in file.data.get(key, {}).items():
        name = written.strip().lower()
        if name not in actions:
            raise file.error([key, written], f"unknown action '{name}'. {suggest(name, actions)}")
        values[name] = value
    return values
