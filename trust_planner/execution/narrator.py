"""Speaking for, and reporting, a plan that another executor carries out."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import Enum, auto
from functools import partial

from trust_planner.errors import InputError
from trust_planner.execution.events import EventSpeaker
from trust_planner.execution.logbook import Draft, Logbook
from trust_planner.execution.speaker import Speaker
from trust_planner.planning.plan import Plan, Step
from trust_planner.service.requests import Planned
from trust_planner.world.world import World


class StepStatus(Enum):
    WAITING = auto()
    RUNNING = auto()
    ENDING = auto()
    """It has been performed, but may yet fail a last check."""
    DONE = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Narration:
    """How far the narrator has come. It is kept in the journal, and so names no person."""

    run_id: str
    """By which the other executor knows this run of the plan."""
    steps: Sequence[Step]
    correction_features: Sequence[str]
    announced: list[int] = field(default_factory=list)
    """The indices of the steps whose reason has had its turn."""
    began: dict[str, float] = field(default_factory=dict)
    """When each step did, by its index as text."""
    done: list[int] = field(default_factory=list)


class Narrator:
    """That executor may overlap steps. The narrator is given their newest statuses, and says only
    what is still ahead."""

    def __init__(self, logbook: Logbook, speaker: Speaker) -> None:
        self._logbook = logbook
        self._speaker = speaker
        self._events = EventSpeaker(logbook, speaker)
        self._planned_for: set[str] | None = None
        self._unsaid_plan: Plan | None = None
        """The plan, until its opening statements have had their turn."""
        self._missed: set[int] | None = None
        """After a restart, the steps that had ended meanwhile. They count as unseen."""
        self.narration: Narration | None = None
        if saved := logbook.journal.value("narration"):
            steps = [Step(**step) for step in saved["steps"]]
            self.narration = Narration(**saved | {"steps": steps})

    def begin(self, run_id: str, planned: Planned, world: World, step_count: int) -> None:
        """The executor may run only the first steps of the plan."""
        plan = planned.plan
        steps = plan.steps[:step_count]
        self._planned_for = set(planned.people)
        self._missed = set()
        self._speaker.meet()
        self._logbook.audience.begin_errand()
        self._logbook.update(world=world)
        self._logbook.plan_begins(
            planned.id, plan.actions[:step_count], f"The {plan.strategy} plan"
        )
        self._save(Narration(run_id, steps, plan.correction_features))
        self._unsaid_plan = plan

    def update(self, statuses: dict[int, StepStatus], is_running: bool = True) -> None:
        """`statuses` is by the index of each step."""
        ended = [index for index, status in statuses.items() if status is StepStatus.DONE]
        if self._missed is None:
            self._missed = set(ended)
        self._report_done(ended)
        if not is_running:
            return
        if self._unsaid_plan:
            self._speaker.say_statements(self._unsaid_plan)
            self._unsaid_plan = None
        running = [index for index, status in statuses.items() if status is StepStatus.RUNNING]
        ahead = [index for index in statuses if statuses[index] is not StepStatus.DONE]
        # That executor does not wait for words, so they come as soon as their step is next.
        upcoming = [index for index in sorted(ahead)[:1] if statuses[index] is StepStatus.WAITING]
        for index in sorted(running + upcoming):
            self._announce(index)
        for index in running:
            self._report_started(index)

    def tick(self, statuses: dict[int, StepStatus]) -> None:
        """Call it about once a second. Only `moves` tells in which steps the robot stands still."""
        narration = self._current
        site = self._logbook.base.site
        for index, began in narration.began.items():
            action = narration.steps[int(index)].action
            is_running = statuses.get(int(index)) is StepStatus.RUNNING
            if is_running and site.moves and not site.is_move(action):
                self._events.step_lasts(action, self._logbook.journal.now() - began)

    def end(self, statuses: dict[int, StepStatus], cause: str, has_failed: bool) -> None:
        """The run is over. `cause` is empty if it has succeeded."""
        self.update(statuses, is_running=False)
        narration = self._current
        logbook = self._logbook
        failed = [index for index, status in statuses.items() if status is StepStatus.FAILED]
        for index in failed:
            action = narration.steps[index].action
            words = logbook.scenario.say(action)
            logbook.log("failed", f"Could not {words}.", action=action)
            self._events.step_failed(action)
        if has_failed and not failed:
            self._events.say("stop")
        if has_failed:
            self._events.say("please_help")
        is_reached = not cause and logbook.scenario.is_goal(logbook.situation.world.state)
        is_as_planned = is_reached and self._planned_for == set(logbook.audience.present())
        self._speaker.say_corrections(narration.correction_features if is_as_planned else ())
        if is_reached:
            logbook.log("finished", "The goal is reached.")
        else:
            cause = cause or f"only {len(narration.done)} of its steps were run."
            logbook.log("gave_up", f"The plan has ended early: {cause}")
        self._save(None)

    @property
    def _current(self) -> Narration:
        assert self.narration, "only a plan that has begun is reported on"
        return self.narration

    def _announce(self, index: int) -> None:
        narration = self._current
        if index not in narration.announced:
            self._save(replace(narration, announced=[*narration.announced, index]))
            self._speaker.meet()
            self._events.before_step([step.action for step in narration.steps[index:]])
            self._speaker.say_reason(narration.steps[index])

    def _report_started(self, index: int) -> None:
        narration = self._current
        logbook = self._logbook
        if str(index) not in narration.began:
            action = narration.steps[index].action
            began = narration.began | {str(index): logbook.journal.now()}
            self._save(replace(narration, began=began))
            number = logbook.situation.steps_done + 1
            logbook.log("started", logbook.scenario.say(action), step=number, action=action)

    def _report_done(self, ended: Sequence[int]) -> None:
        """A step that depends on another waits until that one is reported."""
        while True:
            due = [index for index in sorted(ended) if self._is_due(index)]
            if not due:
                return
            self._speaker.meet()
            people = self._logbook.audience.watchers_of(self._current.steps[due[0]].action)
            if due[0] in (self._missed or ()):
                people = []
            self.narration = self._logbook.commit(partial(self._write_done, due[0], people))

    def _is_due(self, index: int) -> bool:
        if index in self._current.done:
            return False
        try:
            self._logbook.situation.world.after(
                self._logbook.base, self._current.steps[index].action
            )
        except InputError:
            return False
        return True

    def _write_done(self, index: int, people: Sequence[str], draft: Draft) -> Narration:
        logbook = self._logbook
        narration = replace(self._current, done=[*self._current.done, index])
        now = logbook.journal.now()
        seconds = now - narration.began.get(str(index), now)
        logbook.step_done(draft, narration.steps[index].action, people, seconds)
        logbook.journal.set_value("narration", asdict(narration))
        return narration

    def _save(self, narration: Narration | None) -> None:
        data = asdict(narration) if narration else None
        self._logbook.commit(lambda _: self._logbook.journal.set_value("narration", data))
        self.narration = narration
