"""Doing one step, so that a restart at any moment knows how far it had come."""

from dataclasses import dataclass, field, replace
from typing import Any

from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.execution.changes import WorldUpdater
from trust_planner.execution.events import EventSpeaker
from trust_planner.execution.headway import HeadwayMonitor
from trust_planner.execution.logbook import Draft, Logbook
from trust_planner.execution.mapping import Call, Drive, Mapping
from trust_planner.execution.roles import LeftRouteError, Robot, StepFailedError
from trust_planner.execution.situation import StepUnderWay
from trust_planner.execution.speaker import Speaker
from trust_planner.world.news import fresh_name, witness_event_id
from trust_planner.world.world import WorldChange


@dataclass(kw_only=True)
class StepRunner:
    logbook: Logbook
    mapping: Mapping
    robot: Robot
    speaker: Speaker
    events: EventSpeaker
    updater: WorldUpdater
    learns_from_failures: bool = True
    """False in a study, where a failed step only ends the trial."""
    failures_in_a_row: int = 0
    _headway: HeadwayMonitor = field(init=False)

    def do(self, action: str) -> None:
        """Raises StepFailedError if it did not work, and the robot stands where it began."""
        self._perform(StepUnderWay(action, began=self.logbook.journal.now()))

    def resume(self, step: StepUnderWay) -> None:
        """Finish a step that a restart has cut off. Raises TrustPlannerError if that is unsafe."""
        try:
            self._check(step)
        except InputError as error:
            raise _cut_off(step, f"which no longer fits the scenario ({error})") from None
        motion = self.mapping.motion(step.action)
        if isinstance(motion.does, Call) and not (step.outcome or motion.repeatable):
            raise _cut_off(step, "which is not `repeatable`")
        self._perform(step)

    def on_passed(self, count: int) -> None:
        self._headway = HeadwayMonitor(self.logbook.journal.now)
        self.logbook.update(step=replace(self._step, passed=count))

    def on_failure(self, error: StepFailedError) -> None:
        """Whoever is there sees the failure, so they are witnesses even of a silent robot."""
        if not self.learns_from_failures:
            return
        action = self._step.action
        # Anyone may come to hear the news, so it is worded for strangers.
        sentence = self.mapping.news(action, self.speaker.view([]).scenario)
        effect = self.logbook.commit(lambda draft: self._write_failure(draft, error, sentence))
        turns_back = True
        if isinstance(error, LeftRouteError):
            self.events.left_route(action)
            turns_back = error.turns_back
        is_news = effect.news or not self.failures_in_a_row  # a retry that fails too is not
        if is_news and _shows_a_cause(error):
            self.events.step_failed(action, turns_back)

    def on_tick(self) -> None:
        step = self._step
        if step.outcome or self.logbook.is_waiting or not self.learns_from_failures:
            return
        if isinstance(self.mapping.motion(step.action).does, Drive):
            self.events.no_headway(step.action, self._headway.seconds_without)
        else:
            self.events.step_lasts(step.action, self.logbook.journal.now() - step.began)

    def on_distance(self, metres: float) -> None:
        self._headway.note(metres)

    def seconds_without_headway(self) -> float:
        """Of the step under way. Any thread may call this."""
        headway: HeadwayMonitor | None = getattr(self, "_headway", None)
        return headway.seconds_without if headway else 0.0

    def on_immobile(self) -> None:
        self.logbook.waiting("Waiting, because the robot cannot move. Is it stopped?", "immobile")
        self.events.say("waiting_immobile")

    @property
    def _step(self) -> StepUnderWay:
        step = self.logbook.situation.step
        assert step, "the robot reports only on a step that it is performing"
        return step

    @property
    def _number(self) -> int:
        return self.logbook.situation.steps_done + 1

    def _check(self, step: StepUnderWay) -> None:
        if step.outcome != "failed":  # the facts of its failure may well rule it out
            self.logbook.situation.world.after(self.logbook.base, step.action)
        self.mapping.motion(step.action)

    def _perform(self, step: StepUnderWay) -> None:
        self._check(step)
        logbook = self.logbook
        motion = self.mapping.motion(step.action)

        def write_start(draft: Draft) -> None:
            draft.situation = replace(draft.situation, step=step)
            words = logbook.scenario.say(step.action)
            logbook.note(draft, "started", words, step=self._number, action=step.action)

        logbook.commit(write_start)
        self._headway = HeadwayMonitor(logbook.journal.now)
        try:
            if step.outcome != "done":
                self.robot.perform(motion, step, self)
        except (StepFailedError, InputError):
            # After any other error the step stays in the journal, until its errands have failed.
            self.failures_in_a_row += 1
            logbook.update(step=None)
            raise
        self.failures_in_a_row = 0
        seconds = logbook.journal.now() - step.began
        people = logbook.audience.watchers_of(step.action)
        logbook.commit(
            lambda draft: logbook.step_done(draft, step.action, people, seconds, motion.arrives)
        )
        self.speaker.meet()

    def _write_failure(self, draft: Draft, error: StepFailedError, sentence: str) -> WorldChange:
        logbook = self.logbook
        step = self._step
        motion = self.mapping.motion(step.action)
        people = logbook.audience.watchers_of(step.action)
        draft.situation = replace(draft.situation, step=replace(step, outcome="failed"))
        effect = WorldChange(motion.add_facts, motion.drop_facts)
        if not _shows_a_cause(error):
            effect = WorldChange()
        if effect.has_facts:
            name = fresh_name()
            news = replace(effect, news=sentence, news_name=name)
            effect = self.updater.apply(draft, news, motion.lapses_after)
            self.updater.share(news, motion.lapses_after)
            if any(piece.name == name for piece in draft.situation.world.news):
                logbook.told(draft, {name: witness_event_id(name)}, people)
        fields: dict[str, Any] = vars(effect) | {"step": self._number, "action": step.action}
        text = f"Could not {logbook.scenario.say(step.action)}: {error}"
        seconds = logbook.journal.now() - step.began
        logbook.note(draft, "failed", text, seconds=seconds, people=people, **fields)
        return effect


def _shows_a_cause(error: StepFailedError) -> bool:
    """Whether the mapping's `on_failure` is true of it."""
    return error.is_blocked if isinstance(error, LeftRouteError) else True


def _cut_off(step: StepUnderWay, cause: str) -> TrustPlannerError:
    return TrustPlannerError(
        f"a restart cut off {step.action}, {cause} and counts as not done. "
        "If it was done, send the facts."
    )
