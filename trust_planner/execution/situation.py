"""Where the robot stands in its work: all that a restart goes on from, but the errands."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from trust_planner.scenario.pddl.expressions import Scope
from trust_planner.scenario.pddl.sexpr import read_group
from trust_planner.scenario.pddl.syntax import text_of
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.world import World, WorldChange

MAX_LAPSE_SECONDS = 1e9


@dataclass(frozen=True)
class StepUnderWay:
    action: str
    began: float = 0.0
    """By the journal's clock."""
    passed: int = 0
    """How many of its route's points the robot has left behind."""
    outcome: str = ""
    """`done` or `failed`, if that is known. After a failure the robot still has to drive back."""


class Timer(NamedTuple):
    """At the time `due`, a changed fact or value goes back to what it was."""

    due: float
    subject: str
    before: str
    """Empty if the fact did not hold."""
    now: str


class ErrandFact(NamedTuple):
    """When that errand ends, a fact or value that it has set goes back to what it was."""

    errand: str
    subject: str
    before: str
    now: str


@dataclass(frozen=True)
class Situation:
    world: World
    place: str = ""
    step: StepUnderWay | None = None
    timers: tuple[Timer, ...] = ()
    plan_id: str = ""
    steps_done: int = 0
    """Of that plan. People's feedback names a step by the two."""
    errand_facts: tuple[ErrandFact, ...] = ()
    withheld: tuple[str, ...] = ()
    """No plan may reach these: the goals of abandoned errands whose things are on board."""

    def changed(
        self, base: Scenario, change: WorldChange, due: float = 0.0
    ) -> tuple["Situation", WorldChange]:
        """The situation after a change, and the part of the change that was not so already.

        With `due`, it lapses then. A change to a fact cancels any earlier timer of that fact.
        """
        world = self.world.changed(base, change)
        added = sorted(world.facts(base) - self.world.facts(base))
        dropped = sorted(self.world.facts(base) - world.facts(base))
        subjects = subjects_in(change, self.world.scenario(base))
        timers = [timer for timer in self.timers if timer.subject not in subjects]
        if due:
            cancelled = [timer for timer in self.timers if timer.subject in subjects]
            timers += _new_timers(added, dropped, cancelled, due)
        effect = replace(change, add_facts=tuple(added), drop_facts=tuple(dropped))
        errand_facts = tuple(fact for fact in self.errand_facts if fact.subject not in subjects)
        return replace(self, world=world, timers=tuple(timers), errand_facts=errand_facts), effect

    def lapses(self, now: float) -> WorldChange:
        """The change that undoes all that is due."""
        return change_between(
            (timer.now, timer.before) for timer in self.timers if timer.due <= now
        )

    def to_json(self) -> dict[str, Any]:
        step = asdict(self.step) if self.step else None
        return vars(self) | {"world": self.world.to_json(), "step": step}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Situation":
        return cls(
            world=World.from_json(data["world"]),
            place=data["place"],
            step=StepUnderWay(**data["step"]) if data["step"] else None,
            timers=tuple(Timer(*timer) for timer in data["timers"]),
            plan_id=data["plan_id"],
            steps_done=data["steps_done"],
            errand_facts=tuple(ErrandFact(*fact) for fact in data["errand_facts"]),
            withheld=tuple(data["withheld"]),
        )


def subjects_in(change: WorldChange, scenario: Scenario) -> frozenset[str]:
    """The facts and the terms that it names. Raises InputError for one that is ill-formed."""
    scope = Scope(scenario.domain, scenario.problem.objects)
    groups = [read_group(text, "the facts") for text in (*change.add_facts, *change.drop_facts)]
    return frozenset(
        text_of(scope.value(group)[0] if group.head == "=" else scope.ground_atom(group))
        for group in groups
    )


def _new_timers(
    added: list[str], dropped: list[str], cancelled: list[Timer], due: float
) -> list[Timer]:
    """A fact that had a timer still goes back to what it was before that one."""
    now = by_subject(added)
    before = by_subject(dropped)
    for timer in cancelled:
        if timer.subject not in now and timer.subject not in before:
            now[timer.subject] = timer.now
        before[timer.subject] = timer.before
    timers = [
        Timer(due, subject, before.get(subject, ""), now.get(subject, ""))
        for subject in sorted({*before, *now})
    ]
    return [timer for timer in timers if timer.before != timer.now]


def by_subject(facts: Iterable[str]) -> dict[str, str]:
    return {_subject_of(fact): fact for fact in facts}


def change_between(pairs: Iterable[tuple[str, str]]) -> WorldChange:
    """From the first of each pair to the second. Each is a fact, a value, or empty for neither."""
    changed = [(old, new) for old, new in pairs if old != new]
    return WorldChange(
        add_facts=tuple(new for _, new in changed if new),
        drop_facts=tuple(old for old, _ in changed if old),
    )


def _subject_of(fact: str) -> str:
    """A fact itself, or the term that a value is of. It must be spelt as a state spells it."""
    is_value = fact.startswith("(= ")
    return fact[len("(= ") : fact.index(")") + 1] if is_value else fact
