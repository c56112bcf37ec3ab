"""A study's steps as a participant sees them: in words, and on a map."""

import math
from string import ascii_uppercase
from typing import Any

from trust_planner.console.studies.design import Study
from trust_planner.console.studies.shown_errands import ShownErrand, post_of
from trust_planner.errors import InputError, suggest
from trust_planner.execution.geometry import bearing
from trust_planner.execution.location import LocationFacts
from trust_planner.execution.mapping import Drive
from trust_planner.execution.mapping_file import drawable_mapping
from trust_planner.reports.route_map import RouteMap, is_crowded, route_map
from trust_planner.scenario.pddl.syntax import action_text
from trust_planner.scenario.places import destination_of
from trust_planner.scenario.privacy import view_for
from trust_planner.scenario.scenario import Scenario

_DIRECTIONS = (
    "east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east"
)  # fmt: skip


class StepPictures:
    def __init__(self, study: Study, scenario: Scenario) -> None:
        self._mapping = drawable_mapping(scenario)
        self._post = post_of(study, scenario)
        places = frozenset(self._mapping.places if self._mapping else ())
        self.is_for_staff = not self._post or self._post.is_staff
        self.view = view_for(scenario, self.is_for_staff, places)
        self._labels = {
            name.strip().lower(): self._label(study, name, given)
            for name, given in study.file.data.get("labels", {}).items()
        }

    def words(self, action: str) -> str:
        """A drive to a place that has no phrase goes by its direction on the map."""
        scenario = self.view.scenario
        mapping = self._mapping
        name = action[1:-1].split()[0]
        does = mapping.motion(action).does if mapping and name in mapping.motions else None
        if not (mapping and isinstance(does, Drive) and does.origin) or does.to in scenario.phrases:
            return scenario.say(action)
        heading = bearing(mapping.places[does.origin], mapping.places[does.to])
        return f"drive {_DIRECTIONS[round(4 * heading / math.pi) % 8]}"

    def choice_words(self, choices: tuple[str, ...]) -> list[str]:
        letters = self._letters(choices)
        return [
            f"{letters[action]}: {self.words(action)}" if action in letters else self.words(action)
            for action in choices
        ]

    def stop_of(self, errand: ShownErrand, index: int) -> str:
        """Where a step's leg ends, which only someone at a post is told."""
        facts = sorted(errand.stops[index]) if self._post else []
        return next((fact[-1] for fact in facts if fact[1:]), "")

    def whereabouts(self, place: str) -> str:
        floor = self._mapping.floors.get(place) if self._mapping else None
        phrase = self.view.scenario.phrase_of(place)
        return f"{phrase}, on floor {floor}" if floor else phrase

    def _letters(self, choices: tuple[str, ...]) -> dict[str, str]:
        """On a map too crowded for every name, a letter shows where each choice leads."""
        scenario = self.view.scenario
        if not self._mapping or not is_crowded(self._mapping):
            return {}
        named = (
            action
            for action in choices
            if destination_of(scenario.domain, action) in scenario.phrases
        )
        return dict(zip(named, ascii_uppercase, strict=False))

    def map(self, errand: ShownErrand, done: int, choices: tuple[str, ...] = ()) -> RouteMap | None:
        """After so many steps. The places that `choices` lead to get their letters."""
        mapping = self._mapping
        if not mapping:
            return None
        scenario = self.view.scenario
        state = errand.states[done]
        first = done
        while first - 1 in errand.seen:
            first -= 1
        stop = self.stop_of(errand, done) if choices else ""
        labels = {stop: scenario.label_of(stop)} if stop else {}
        for name, (text, fact) in self._labels.items():
            if not fact or fact in state:
                labels[name] = text
        for action, letter in self._letters(choices).items():
            place = destination_of(scenario.domain, action)
            labels[place] = f"{letter}: {labels[place]}" if place in labels else letter
        here = LocationFacts(scenario.domain, mapping).place_in(state)
        return route_map(mapping, scenario, here, errand.plan.actions[first:done], (), labels)

    def _label(self, study: Study, name: str, given: Any) -> tuple[str, str]:
        """Its text, and the fact that it stands for, if any."""
        places = self._mapping.places if self._mapping else {}
        if name.strip().lower() not in places:
            message = f"the mapping has no place '{name}'. {suggest(name, places)}"
            raise study.file.error(["labels", name], message)
        if isinstance(given, str):
            return given, ""
        try:
            self.view.scenario.changed(add_facts=[given["while"]])
        except InputError as error:
            raise study.file.error(["labels", name, "while"], str(error)) from None
        return given["text"], action_text(given["while"])
