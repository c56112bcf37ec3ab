"""A simulated shift: the errands and facts that come in, and where its staff are."""

from pathlib import Path
from typing import Any, NamedTuple

from trust_planner.errors import InputError, suggest
from trust_planner.execution.mapping import Mapping
from trust_planner.files import read_yaml
from trust_planner.people.messages import person_id
from trust_planner.scenario.scenario import Scenario

_STEP = {"type": "integer", "minimum": 0}
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}


def _entry(required: list[str], **properties: Any) -> dict[str, Any]:
    closed = {"type": "object", "additionalProperties": False}
    return closed | {"required": required, "properties": properties}


_ERRAND = _entry(["goal"], goal=_TEXT, merge={"type": "boolean"}, after_step=_STEP)
_FACTS = _entry([], add_facts=_TEXTS, drop_facts=_TEXTS, news=_TEXT, after_step=_STEP)
_PERSON = _entry(["places"], places=_TEXTS, after_step=_STEP, until_step=_STEP)
_SCHEMA = _entry(
    ["errands", "staff"],
    errands={"type": "array", "items": _ERRAND, "minItems": 1},
    facts={"type": "array", "items": _FACTS},
    staff={"type": "object", "additionalProperties": _PERSON, "minProperties": 1},
    block=_TEXTS | {"minItems": 2, "maxItems": 2},
    pace={"type": "number", "minimum": 0.1, "maximum": 20},
    speed={"type": "number", "minimum": 0.01, "maximum": 2},
)


class Shift(NamedTuple):
    """Its time is counted in the robot's steps, so that it is the same at any pace."""

    errands: list[dict[str, Any]]
    staff: dict[str, dict[str, Any]]
    facts: tuple[dict[str, Any], ...] = ()
    block: tuple[str, ...] = ()
    pace: float = 4.0
    speed: float = 0.8

    def watching(self, place: str, step: int) -> list[str]:
        return [
            name
            for name, it in self.staff.items()
            if place in it["places"] and it.get("after_step", 0) <= step < it.get("until_step", 1e9)
        ]


def shift_beside(scenario_file: Path) -> Path:
    return scenario_file.with_name("shift.yaml")


def load_shift(path: Path, scenario: Scenario, mapping: Mapping) -> Shift:
    (file := read_yaml(path)).validate(_SCHEMA)
    for key in ("errands", "facts"):
        for number, entry in enumerate(file.data.get(key, ())):
            try:
                facts = entry.get("add_facts", ()), entry.get("drop_facts", ())
                scenario.changed(None, entry.get("goal", ""), *facts)
            except InputError as error:
                raise file.error([key, number], str(error)) from None
    for name, entry in file.data["staff"].items():
        person_id(name)
        entry["places"] = [it.strip().lower() for it in entry["places"]]
        for place in (it for it in entry["places"] if it not in mapping.places):
            hint = suggest(place, mapping.places)
            raise file.error(["staff", name], f"unknown place '{place}'. {hint}")
    return Shift(**file.data)
