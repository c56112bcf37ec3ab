"""What a robot is doing and since when, as its executor's reports add up."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from trust_planner.execution.progress import Progress

MAX_TRAIL = 200

State = Literal["idle", "planning", "working", "waiting", "paused", "failed", "finished", "gave_up"]


class PlanStep(NamedTuple):
    plan_id: str
    number: int
    action: str


@dataclass(frozen=True)
class Activity:
    """Times are in seconds since 1970."""

    state: State = "idle"
    since: float = 0.0
    cause: str = ""
    """For the operator: the report that began this state, unless that was just a step."""
    last_report: float = 0.0
    is_present: bool = True
    """False once the program that reports has ended, so that the rest is only the last known."""
    place: str = ""
    floor: str = ""
    steps_since_place: tuple[str, ...] = ()
    """The executor's place stays as it is after a move whose mapping lacks `arrives`."""
    errands: tuple[str, ...] = ()
    plan_id: str = ""
    actions: tuple[str, ...] = ()
    """The plan's; empty once the robot has given it up."""
    steps_done: int = 0
    is_in_step: bool = False
    trail: tuple[PlanStep, ...] = ()
    """The steps done for these errands, through all their plans."""

    @property
    def ahead(self) -> tuple[str, ...]:
        """With the step under way."""
        return self.actions[self.steps_done :] if self.is_present else ()

    @property
    def has_ended(self) -> bool:
        return self.state in ("idle", "finished", "gave_up")

    def after(self, report: Progress, time: float) -> "Activity":
        heard = replace(self, last_report=time)
        if report.place and report.place != self.place:
            heard = replace(heard, place=report.place, floor=report.floor, steps_since_place=())
        elif report.kind == "done":
            steps = (*self.steps_since_place, report.action)
            heard = replace(heard, steps_since_place=steps[-MAX_TRAIL:])
        begun = replace(heard, since=time, cause=report.text)
        match report.kind:
            case "planned":
                return begun._with_plan(report, self.has_ended or bool(self.errands))
            case "started" | "done":
                return begun._with_step(report)
            case "waiting":
                waiting = replace(begun, state="waiting", errands=tuple(report.errands))
                goes_on = self.is_in_step or report.action
                return waiting if goes_on else replace(waiting, actions=())
            case "paused":
                return replace(begun, state="paused")
            case "failed" | "finished" | "gave_up":
                return replace(begun, errands=tuple(report.errands))._without_plan(report.kind)
            case "ready":
                return replace(begun, errands=())._without_plan("idle")
            case "ended" | "postponed" if set(report.errands) & set(self.errands):
                left = tuple(name for name in self.errands if name not in report.errands)
                return replace(begun, errands=left)._without_plan("planning" if left else "idle")
        return heard

    def _with_plan(self, report: Progress, may_be_new: bool) -> "Activity":
        is_new_errand = may_be_new and set(report.errands).isdisjoint(self.errands)
        return replace(
            self,
            state="working",
            cause="",
            errands=tuple(report.errands),
            plan_id=report.plan_id,
            actions=tuple(report.actions),
            steps_done=0,
            is_in_step=False,
            trail=() if is_new_errand else self.trail,
        )

    def _with_step(self, report: Progress) -> "Activity":
        is_done = report.kind == "done"
        step = PlanStep(report.plan_id, report.step, report.action)
        actions = self.actions
        is_as_planned = actions[report.step - 1 : report.step] == (report.action,)
        if report.plan_id != self.plan_id or not is_as_planned:
            # After a restart, or for a late listener, only this step is known.
            actions = ("",) * (report.step - 1) + (report.action,)
        return replace(
            self,
            state="working",
            cause="",
            errands=tuple(report.errands),
            plan_id=report.plan_id,
            actions=actions,
            steps_done=report.step if is_done else report.step - 1,
            is_in_step=not is_done,
            trail=(*self.trail, step)[-MAX_TRAIL:] if is_done else self.trail,
        )

    def _without_plan(self, state: State) -> "Activity":
        return replace(self, state=state, actions=(), is_in_step=False)
