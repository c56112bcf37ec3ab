"""One understood question, and the words that all of its answers share."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from trust_planner.questions.answer import Answer
from trust_planner.questions.floors import floors_of
from trust_planner.questions.reading import QUESTION_WORDS, Reading
from trust_planner.questions.roles import roles_of
from trust_planner.questions.snapshot import Course, DoneStep, Period, Snapshot
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.privacy import View
from trust_planner.scenario.scenario import Scenario

_JUST_NOW = 5.0  # seconds
_HOUR = 3600.0
_PERIODS = ("yesterday", "morning", "hour", "week", "today", "ever")


class UnansweredError(Exception):
    """The robot cannot or may not answer. Its text is what it says."""


class NotUnderstoodError(Exception):
    """The question fits a frame, but asks about something that this domain does not have."""


class Inquiry:
    def __init__(
        self, kind: str, reading: Reading, snapshot: Snapshot, view: View, at: Sequence[str] = ()
    ) -> None:
        """`at` are the places where the asker is, as far as that is known."""
        self.kind = kind
        self.reading = reading
        self.snapshot = snapshot
        self.view = view
        self.scenario = view.scenario
        """With the phrases that the asker may hear."""
        self.language = self.scenario.language
        self.roles = roles_of(snapshot.scenario)
        self.asker_places = tuple(self.visible(name for name in at if name in self.roles.places))
        self.position = self.roles.position(snapshot.state)

    def has(self, *concepts: str) -> bool:
        return self.reading.has(*concepts)

    def visible(self, objects: Iterable[str]) -> list[str]:
        return [name for name in objects if name not in self.view.hidden_objects]

    def reply(self, *sentences: str, **fields: Any) -> Answer:
        return Answer(kind=self.kind, answer=" ".join(filter(None, sentences)), **fields)

    def polar_reply(self, yes: bool | None, *sentences: str, **fields: Any) -> Answer:
        """It begins with yes or no, unless the question began with "when" or the like."""
        if yes is None or self.has(*QUESTION_WORDS):
            return self.reply(*sentences, **fields)
        return self.reply(self.say("yes" if yes else "no"), *sentences, yes=yes, **fields)

    def say(self, key: str, **values: str) -> str:
        return self.language.sentence(f"ask_{key}", **values)

    def phrase(self, key: str, **values: str) -> str:
        return self.language.phrase(f"ask_{key}", **values)

    def name(self, name: str) -> str:
        return self._naming([name]).phrase_of(name)

    def words(self, step: str) -> str:
        """As an infinitive."""
        return self._naming(atom_of(step)[1:]).say(step)

    def names(self, names: Iterable[str]) -> str:
        """By their phrases, so that neither their order nor their number shows what is hidden."""
        return self.language.listed(sorted(set(map(self.name, names))))

    def step(self, step: str) -> str:
        """As an infinitive, with the place where it is done."""
        return self.located(self.words(step), self._task_place(step))

    def located(self, words: str, place: str) -> str:
        if not place or self.scenario.label_of(place) in words:
            return words
        return self.phrase("task_at", action=words, place=self.name(place))

    def floor(self, place: str) -> str:
        """A sentence for whoever has asked "which floor?", unless the place's name tells."""
        if not (place and self.has("floor")):
            return ""
        floor = floors_of(self.scenario).get(place)
        if floor is None:
            return self.say("floor_unknown")
        return "" if floor in self.name(place) else self.say("floor", floor=floor)

    def descriptions(self, features: Sequence[str], world: Scenario | None = None) -> str:
        """The `world` of a past plan may have news that has become false since."""
        view = self.view.of(world) if world else self.view
        if not view.may_tell(features):
            raise UnansweredError(self.language.sentence("only_for_staff"))
        return " ".join(view.descriptions[name] for name in features)

    def ago(self, time: float) -> str:
        seconds = (self.snapshot.now or time) - time
        return self.phrase("just_now") if seconds < _JUST_NOW else self.language.from_now(-seconds)

    def done(self, step: DoneStep) -> str:
        """That it was done, and when."""
        return self.done_at(self.step(step.action), step.time)

    def done_at(self, infinitive: str, time: float | None) -> str:
        action = self.in_the_past(infinitive)
        if time is None:
            return self.say("did", action=action)
        return self.say("did_at", action=action, when=self.ago(time))

    def in_the_past(self, infinitive: str) -> str:
        """With its verb's past form, where the language lists that and it has no other verb."""
        verb, *rest = infinitive.split()
        pairs = (pair.split() for pair in self.phrase("past_forms").split(","))
        forms = {pair[0]: pair[-1] for pair in pairs if pair}
        if verb in forms and set(rest).isdisjoint(self.phrase("conjunctions").split()):
            return " ".join([forms[verb], *rest])
        return self.phrase("past", action=infinitive)

    def more(self, extra_cost: float) -> str:
        """As in "that would take 2 minutes longer"."""
        key = f"more_{self.language.cost_unit or 'cost'}"
        return self.phrase(key, amount=self.language.cost(extra_cost))

    def period(self, default: str) -> Period:
        """The one that the question names, by the robot's own clock and time zone."""
        name = next((name for name in _PERIODS if self.has(name)), default)
        now = self.snapshot.now
        if now is None:
            return Period(name if name == "yesterday" else "ever")
        midnight = datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0)
        bounds = {
            "hour": (now - _HOUR, math.inf),
            "day": (now - 24 * _HOUR, math.inf),
            "week": (now - 7 * 24 * _HOUR, math.inf),
            "today": (midnight.timestamp(), math.inf),
            "morning": (midnight.timestamp(), midnight.replace(hour=12).timestamp()),
            "yesterday": ((midnight - timedelta(days=1)).timestamp(), midnight.timestamp()),
        }
        return Period(name, *bounds.get(name, ()))

    def during(self, period: Period) -> str:
        return self.phrase(f"period_{period.name}")

    def tasks(self, course: Course) -> list[int]:
        """The indices of the steps that are no moves, and of a last step that is one."""
        last = len(course.actions) - 1
        steps = enumerate(course.actions)
        return [index for index, step in steps if index == last or not self.roles.is_move(step)]

    def leg_around(self, course: Course, index: int) -> range:
        """The indices of the run of moves that has this one."""
        first = index
        while first and self.roles.is_move(course.actions[first - 1]):
            first -= 1
        end = index
        while end < len(course.actions) and self.roles.is_move(course.actions[end]):
            end += 1
        return range(first, end)

    def next_stop(self) -> str:
        """Where the robot's next run of moves ends. Empty if it has none."""
        course = self.snapshot.course
        index = course.index_of(self.roles.is_move) if course else None
        if course is None or index is None:
            return ""
        return self.roles.place_of(course.actions[self.leg_around(course, index)[-1]])

    def _naming(self, names: Iterable[str]) -> Scenario:
        """The objects of errands that are over have left the scenario, and are hidden still."""
        scenario = self.scenario
        gone = [name for name in names if name not in scenario.problem.objects]
        if not (gone and self.view.is_public):
            return scenario
        masks = dict.fromkeys(gone, self.phrase("something"))
        return replace(scenario, phrases={**scenario.phrases, **masks})

    def _task_place(self, step: str) -> str:
        return "" if self.roles.is_move(step) else self.roles.place_of(step)
