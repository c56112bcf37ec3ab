"""Where the robot stands in its work: all that a restart goes on from, but the errands."""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from trust_planner.scenario.pddl.expressions import Scope
from trust_planner.scenario.pddl.sexpr import read_group
from trust_planner.scenario.pddl.syntax import text_of
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.world import World, WorldChange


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


@dataclass(frozen=True)
class Situation:
    world: World
    place: str = ""
    step: StepUnderWay | None = None
    timers: tuple[Timer, ...] = ()
    plan_id: str = ""
    steps_done: int = 0
    """Of that plan. People's feedback names a step by the two."""

    def changed(
        self, base: Scenario, change: WorldChange, due: float = 0.0
    ) -> tuple["Situation", WorldChange]:
        """The situation after a change, and the part of the change that was not so already.

        With `due`, it lapses then. A change to a fact cancels any earlier timer of that fact.
        """
        world = self.world.changed(base, change)
        added = sorted(world.facts(base) - self.world.facts(base))
        dropped = sorted(self.world.facts(base) - world.facts(base))
        subjects = subjects_in(change, base)
        timers = [timer for timer in self.timers if timer.subject not in subjects]
        if due:
            cancelled = [timer for timer in self.timers if timer.subject in subjects]
            timers += _new_timers(added, dropped, cancelled, due)
        effect = replace(change, add_facts=tuple(added), drop_facts=tuple(dropped))
        return replace(self, world=world, timers=tuple(timers)), effect

    def lapses(self, now: float) -> WorldChange:
        """The change that undoes all that is due."""
        due = [timer for timer in self.timers if timer.due <= now]
        return WorldChange(
            add_facts=tuple(timer.before for timer in due if timer.before),
            drop_facts=tuple(timer.now for timer in due if timer.now),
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
    now = {_subject_of(fact): fact for fact in added}
    before = {_subject_of(fact): fact for fact in dropped}
    for timer in cancelled:
        if timer.subject not in now and timer.subject not in before:
            now[timer.subject] = timer.now
        before[timer.subject] = timer.before
    timers = [
        Timer(due, subject, before.get(subject, ""), now.get(subject, ""))
        for subject in sorted({*before, *now})
    ]
    return [timer for timer in timers if timer.before != timer.now]


def _subject_of(fact: str) -> str:
    """A fact itself, or the term that a value is of. It must be spelt as a state spells it."""
    is_value = fact.startswith("(= ")
    return fact[len("(= ") : fact.index(")") + 1] if is_value else fact
