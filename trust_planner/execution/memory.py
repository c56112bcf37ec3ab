"""What an executor keeps between errands: its world, its place, and the step under way."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from trust_planner.errors import InputError
from trust_planner.execution.world import Change, World, subject_of
from trust_planner.people.news import MAX_NEWS
from trust_planner.scenario.pddl.expressions import Scope
from trust_planner.scenario.pddl.sexpr import read_group
from trust_planner.scenario.pddl.syntax import text_of
from trust_planner.scenario.scenario import Scenario


@dataclass
class StepUnderWay:
    action: str
    passed: int = 0
    """How many of its route's points the robot has left behind."""
    outcome: str = ""
    """`done` or `failed`, once that is known."""


class Lapse(NamedTuple):
    """At this time the subject's fact or value is as it was before."""

    time: float
    subject: str
    before: str
    now: str


@dataclass
class Memory:
    start: World
    world: World
    place: str = ""
    step: StepUnderWay | None = None
    lapses: list[Lapse] = field(default_factory=list)

    @classmethod
    def at_start(cls, scenario: Scenario, place: str = "") -> "Memory":
        return cls(start := World.at_start(scenario), start, place)

    def change(self, change: Change, until: float = 0.0) -> Change:
        """Return what it did change. The newest word on a fact replaces any lapse of it."""
        old = self.world
        if sum(it.is_news for it in old.scenario.features) >= MAX_NEWS:
            change = change._replace(news="", news_name="", witnesses=())
        self.world = new = old.changed(change)
        added = sorted(new.facts - old.facts)
        dropped = sorted(old.facts - new.facts)
        before, now = ({subject_of(it): it for it in facts} for facts in (dropped, added))
        named = subjects_in(change, old.scenario)
        earlier = {it.subject: it for it in self.lapses if it.subject in named}
        self.lapses = [it for it in self.lapses if it.subject not in named]
        for subject in sorted({*before, *now, *earlier}) if until else ():
            was = earlier.get(subject) or Lapse(0, subject, before.get(subject, ""), "")
            self.lapses.append(was._replace(time=until, now=now.get(subject, was.now)))
        return change._replace(add_facts=added, drop_facts=dropped)

    def lapse(self, time: float) -> Change:
        """Undo what is due."""
        due = [it for it in self.lapses if it.time <= time]
        back = Change([it.before for it in due if it.before], [it.now for it in due if it.now])
        return self.change(back) if due else back

    def to_json(self) -> dict[str, Any]:
        return {
            "start": sorted(self.start.state),
            "changes": self.world.changes_from(self.start),
            "place": self.place,
            "step": self.step and asdict(self.step),
            "lapses": self.lapses,
        }

    def restore(self, saved: dict[str, Any]) -> None:
        if set(saved["start"]) != self.start.state:
            raise InputError("the problem's start has changed since it was written.")
        self.world = self.start.changed(*(Change(*it) for it in saved["changes"]))
        self.place = saved["place"]
        self.step = saved["step"] and StepUnderWay(**saved["step"])
        self.lapses = [Lapse(*it) for it in saved["lapses"]]


def subjects_in(change: Change, scenario: Scenario) -> frozenset[str]:
    """The facts and the terms that it names. Raises InputError for one that is ill-formed."""
    scope = Scope(scenario.domain, scenario.problem.objects)
    groups = (read_group(it, "the facts") for it in (*change.add_facts, *change.drop_facts))
    return frozenset(
        text_of(scope.value(it)[0] if it.head == "=" else scope.ground_atom(it)) for it in groups
    )
