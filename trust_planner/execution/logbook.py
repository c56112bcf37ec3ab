"""The one way in which an executor's situation changes: write it down, and only then tell."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from trust_planner.execution.audience import Audience
from trust_planner.execution.journal.entries import append_entry, set_duration
from trust_planner.execution.journal.errands import ErrandQueue
from trust_planner.execution.journal.file import Journal, JournalError
from trust_planner.execution.journal.outbox import Outbox
from trust_planner.execution.progress import Progress
from trust_planner.execution.roles import PlannerConnection, Reporter, Waiter
from trust_planner.execution.situation import Situation
from trust_planner.people.messages import Feedback, Observation
from trust_planner.scenario.scenario import Scenario
from trust_planner.service.requests import RecordRequest

T = TypeVar("T")
RETRY_SECONDS = 0.5
PROMPT_SECONDS = 0.5
"""How long the robot waits for the node to store an event, so that it can report the chances
after it. On a hard task the node takes longer, and the robot goes on."""
_WAIT_LAPSES = 15.0
"""Seconds. A wait that has not been reported again for so long is taken to be over."""


@dataclass
class Draft:
    """What one transaction changes. If that fails, the draft is thrown away."""

    situation: Situation
    moments: list[Progress] = field(default_factory=list)
    reports: list[RecordRequest] = field(default_factory=list)


@dataclass
class _Wait:
    text: str
    cause: str
    entry: int
    began: float
    renewed: float


@dataclass(kw_only=True)
class Logbook:
    """For the main thread. While the journal cannot be written its methods wait, and so does the
    robot."""

    base: Scenario
    """As its files have it."""
    situation: Situation
    """As the journal has it. Change it through `commit`."""
    journal: Journal
    errands: ErrandQueue
    outbox: Outbox
    audience: Audience
    planner: PlannerConnection
    reporter: Reporter
    waiter: Waiter
    floors: dict[str, str] = field(default_factory=dict)
    on_told: Callable[[Sequence[str], Sequence[str]], None] = lambda features, people: None
    """Is called once it is on the disk that these people have learnt these features."""
    _wait: _Wait | None = None

    @property
    def scenario(self) -> Scenario:
        """With the facts, the news and the goal of now."""
        return self.situation.world.scenario(self.base)

    @property
    def is_waiting(self) -> bool:
        return self._wait is not None and self.journal.now() - self._wait.renewed < _WAIT_LAPSES

    def current_wait(self) -> tuple[str, float] | None:
        """Its cause, and its seconds so far. Any thread may call this."""
        wait = self._wait
        # A robot that can move again goes on with its step, and no moment says so.
        if wait is None or (self.situation.step and not self.is_waiting):
            return None
        return wait.cause, self.journal.now() - wait.began

    def commit(self, write: Callable[[Draft], T], ends_a_wait: bool = True) -> T:
        """Call `write` in a transaction, again and again until that is on the disk."""
        stalled_at = None
        while True:
            draft = Draft(self.situation)
            try:
                with self.journal.transaction():
                    if stalled_at is not None:
                        stall = self._moment("waiting", "The journal could not be written.", draft)
                        append_entry(self.journal, stall, self.journal.now() - stalled_at)
                    result = write(draft)
                    self._save(draft)
                break
            except JournalError as error:
                if stalled_at is None:
                    stalled_at = self.journal.now()
                    text = f"Waiting, because {error}"
                    self._publish(self._moment("waiting", text, Draft(self.situation)))
                self.waiter.until(lambda: False, RETRY_SECONDS)
        self.situation = draft.situation
        if ends_a_wait and any(moment.kind != "changed" for moment in draft.moments):
            self._wait = None  # new facts alone do not end a wait
        # A backlog means that the node is away or slow, and waiting would gain nothing.
        if draft.reports and len(self.outbox) <= len(draft.reports):
            self.planner.flush(PROMPT_SECONDS)
        for moment in draft.moments:
            self._publish(moment)
        return result

    def update(self, **changes: Any) -> None:
        """Change these fields of the situation."""

        def write(draft: Draft) -> None:
            draft.situation = replace(draft.situation, **changes)

        self.commit(write)

    def log(self, kind: str, text: str, **fields: Any) -> None:
        """Note a moment that changes nothing. The keywords are fields of `Progress`."""
        self.commit(lambda draft: self.note(draft, kind, text, **fields))

    def note(
        self,
        draft: Draft,
        kind: str,
        text: str,
        *,
        seconds: float = 0.0,
        details: dict[str, Any] | None = None,
        is_kept: bool = True,
        **fields: Any,
    ) -> int:
        """Inside `commit`: add a moment, and return the number of its entry in the history."""
        moment = self._moment(kind, text, draft, **fields)
        draft.moments.append(moment)
        return append_entry(self.journal, moment, seconds, **details or {}) if is_kept else 0

    def waiting(self, text: str, cause: str = "other", **fields: Any) -> float:
        """Call it when a wait begins, and again with the same text for as long as it lasts.

        Returns its seconds so far. For whoever asks, the catalogue has `ask_wait_CAUSE` and
        `ask_waited_CAUSE`.
        """
        if self._wait and self._wait.text == text:
            return self._time_wait(self._wait)
        fields["details"] = {"cause": cause}
        entry = self.commit(lambda draft: self.note(draft, "waiting", text, **fields))
        now = self.journal.now()
        self._wait = _Wait(text, cause, entry, now, now)
        return 0.0

    def plan_begins(self, plan_id: str, actions: Sequence[str], title: str) -> None:
        def write(draft: Draft) -> None:
            draft.situation = replace(draft.situation, plan_id=plan_id, steps_done=0)
            count = "1 step" if len(actions) == 1 else f"{len(actions)} steps"
            world = draft.situation.world
            self.note(
                draft,
                "planned",
                f"{title} has {count}.",
                details={"world": world.to_json()},  # for questions about the plan, later on
                goal=world.goal,
                actions=list(actions),
            )

        self.commit(write)

    def step_done(
        self, draft: Draft, action: str, people: Sequence[str], seconds: float, place: str = ""
    ) -> None:
        """Inside `commit`: move the world on, and report the step to the node and to listeners."""
        before = draft.situation
        number = before.steps_done + 1
        draft.situation = replace(
            before,
            world=before.world.after(self.base, action),
            place=place or before.place,
            step=None,
            steps_done=number,
        )
        seen = Observation(
            plan_id=before.plan_id,
            step=number,
            action=action,
            people=tuple(people),
            unseen=not people,
        )
        draft.reports.append(RecordRequest(steps=(seen,), world=before.world))
        self.note(
            draft,
            "done",
            self.scenario.say(action),
            seconds=seconds,
            step=number,
            action=action,
            people=people,
            world=before.world,
        )

    def told(self, draft: Draft, event_ids: dict[str, str], people: Sequence[str]) -> None:
        """Inside `commit`: these people have learnt each of the features that has an id here."""
        plan_id = draft.situation.plan_id
        feedback = tuple(
            Feedback(kind="told", person=person, feature=feature, plan_id=plan_id, id=event_id)
            for person in people
            for feature, event_id in event_ids.items()
        )
        if feedback:
            draft.reports.append(RecordRequest(feedback=feedback, world=draft.situation.world))
        self.audience.heard(list(event_ids), people)
        if feedback:
            self.journal.after_commit(partial(self.on_told, list(event_ids), people))

    def _save(self, draft: Draft) -> None:
        world = draft.situation.world
        if world.news != self.situation.world.news:
            draft.reports.insert(0, RecordRequest(world=world))
        for report in draft.reports:
            self.outbox.add(report)
        if draft.situation != self.situation:
            self.journal.set_value("situation", draft.situation.to_json())

    def _moment(self, kind: str, text: str, draft: Draft, **fields: Any) -> Progress:
        situation = draft.situation
        moment = Progress(
            kind=kind,
            text=text,
            errands=[errand.id for errand in self.errands.active()],
            place=situation.place,
            floor=self.floors.get(situation.place, ""),
            plan_id=situation.plan_id,
            people=self.audience.present(),
            world=situation.world,
        )
        return replace(moment, **fields)

    def _publish(self, moment: Progress) -> None:
        chances = self.audience.mean_chances(moment.people)
        self.reporter.report(replace(moment, features=list(chances), knows=list(chances.values())))

    def _time_wait(self, wait: _Wait) -> float:
        wait.renewed = self.journal.now()
        seconds = wait.renewed - wait.began
        with suppress(JournalError), self.journal.transaction():
            set_duration(self.journal, wait.entry, seconds)
        return seconds
