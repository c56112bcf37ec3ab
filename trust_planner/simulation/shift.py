"""A simulated shift: the errands and facts that come in, and where its staff are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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


@dataclass(frozen=True)
class ShiftErrand:
    id: str
    goal: str
    merge: bool = False
    after_step: int = 0


@dataclass(frozen=True)
class ShiftFacts:
    add_facts: Sequence[str] = ()
    drop_facts: Sequence[str] = ()
    news: str = ""
    after_step: int = 0


@dataclass(frozen=True)
class StaffMember:
    places: Sequence[str]
    """Where they see the robot."""
    after_step: int = 0
    until_step: float = math.inf


@dataclass(frozen=True)
class Shift:
    """Its time is counted in the robot's steps, so that it is the same at any pace."""

    errands: Sequence[ShiftErrand]
    staff: dict[str, StaffMember]
    facts: Sequence[ShiftFacts] = ()
    block: Sequence[str] = ()
    pace: float = 4.0
    speed: float = 0.8

    def events(self) -> list[ShiftErrand | ShiftFacts]:
        events: list[ShiftErrand | ShiftFacts] = [*self.facts, *self.errands]
        return sorted(events, key=lambda event: event.after_step)

    def watching(self, place: str, step: int) -> list[str]:
        return [
            name
            for name, member in self.staff.items()
            if place in member.places and member.after_step <= step < member.until_step
        ]


def shift_beside(scenario_file: Path, name: str | None = None) -> Path:
    """A name that is no file here is looked for beside the scenario too."""
    if name and (Path(name).exists() or not (scenario_file.parent / name).exists()):
        return Path(name).absolute()
    return scenario_file.parent / (name or "shift.yaml")


def load_shift(path: Path, scenario: Scenario, mapping: Mapping) -> Shift:
    file = read_yaml(path)
    file.validate(_SCHEMA)
    for key in ("errands", "facts"):
        for number, entry in enumerate(file.data.get(key, ())):
            try:
                facts = entry.get("add_facts", ()), entry.get("drop_facts", ())
                scenario.changed(None, entry.get("goal", ""), *facts)
            except InputError as error:
                raise file.error([key, number], str(error)) from None
    staff = {}
    for name, entry in file.data["staff"].items():
        places = [place.strip().lower() for place in entry["places"]]
        for place in places:
            if place not in mapping.places:
                hint = suggest(place, mapping.places)
                raise file.error(["staff", name], f"unknown place '{place}'. {hint}")
        staff[person_id(name)] = StaffMember(**entry | {"places": places})
    errands = [
        ShiftErrand(id=f"errand-{number}", **entry)
        for number, entry in enumerate(file.data["errands"], 1)
    ]
    posts = [ShiftFacts(**entry) for entry in file.data.get("facts", ())]
    return Shift(**file.data | {"errands": errands, "staff": staff, "facts": posts})
