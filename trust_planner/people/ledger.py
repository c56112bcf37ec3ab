"""The one way in for messages about people: it dates them, holds back early ones, and commits."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from trust_planner.belief.learning import BeliefSettings
from trust_planner.errors import BusyError, InputError, TrustPlannerError
from trust_planner.people.database import StoreError
from trust_planner.people.event_log import Change
from trust_planner.people.following import MAX_STEPS, EarlyStepError, Follower
from trust_planner.people.messages import DEFAULT_PERSON, Feedback, Observation
from trust_planner.people.pending import PendingMessage, WorkPendingError
from trust_planner.people.plans import FollowedPlan
from trust_planner.people.store import Store
from trust_planner.questions.answer import OpenQuestion
from trust_planner.world.news import News
from trust_planner.world.route import PlannedRoute


@dataclass
class Outcome:
    changes: list[Change]
    refusals: list[TrustPlannerError] = field(default_factory=list)
    settled: list[tuple[PendingMessage, TrustPlannerError | None]] = field(default_factory=list)
    """The messages that wait no longer, each with why it was refused, if it was."""

    def refuse(self, pending: PendingMessage, error: TrustPlannerError) -> None:
        self.refusals.append(error)
        self.settled.append((pending, error))

    def changes_by(self, pending: PendingMessage) -> list[Change]:
        message = pending.message
        event_id = (
            message.id if isinstance(message, Feedback) else f"{message.plan_id}/{message.step}"
        )
        return [change for change in self.changes if event_id in change.event_ids]


class Ledger:
    """Not safe across threads."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._early: dict[str, list[PendingMessage]] = {}
        """For each plan, in order, the steps that wait for another."""
        self._working: list[tuple[Future[Any], PendingMessage]] = []
        self._dated = 0
        self._carefully = False

    def __len__(self) -> int:
        """How many messages wait."""
        return len(self._working) + sum(map(len, list(self._early.values())))

    def keep_questions(self, domain: str, questions: Sequence[OpenQuestion]) -> None:
        with self.store.transaction():
            self.store.questions.add(domain, questions)

    def record(
        self,
        messages: Sequence[PendingMessage] = (),
        step_wait: float = math.inf,
        on_forget: Callable[[str], None] | None = None,
    ) -> Outcome:
        """One transaction. If it raises, nothing has changed, and the messages may be given again.

        A missing step counts as done unseen once a later one has waited for `step_wait`.
        The node gives `on_forget`, and so takes the notices of the store's other users.
        """
        self._carefully = False
        while True:
            waiting = dict(self._early), list(self._working)
            try:
                with self.store.transaction() as changes:
                    outcome = Outcome(changes)
                    if on_forget:
                        changes += self.store.take_notices(on_forget)
                    self._record(messages, step_wait, outcome)
                return outcome
            except Exception as error:
                self._early, self._working = waiting
                if self._carefully or isinstance(error, StoreError):
                    raise
                self._carefully = True  # once more, with a savepoint for each message

    def open_plan(
        self,
        person: str,
        route: PlannedRoute,
        parent: FollowedPlan | None = None,
        since: float = math.inf,
    ) -> str:
        """Follow a plan that was made from what was held at the moment `since`. Return its id."""
        store = self.store
        has_no_node = not store.has_node()
        with store.transaction(durable=not store.for_node):
            people = (person, *(route.people or ()))
            then = store.clock.uptime(since)
            if any(store.forgotten_at(watcher)[1] > then for watcher in people):
                raise BusyError("that person was forgotten meanwhile. Ask again.")
            if unrecorded := {name for name in people if store.wishes.of(name).is_unrecorded}:
                watchers = (person,) if route.people is None else route.people
                others = tuple(name for name in watchers if name not in unrecorded)
                route = replace(route, people=others)
                person = DEFAULT_PERSON if person in unrecorded else person
            if parent and route.is_errand:
                parent = store.plans.find(parent.id)
            elif parent and store.plans.get(parent.id).done != parent.done:
                raise BusyError("from_plan moved on during the search. Ask again.")
            if has_no_node:
                store.tidy()
            parent_id = parent.id if parent else ""
            return store.plans.open(person, route, parent_id, by_force=has_no_node).id

    def announce_world(self, route: PlannedRoute) -> None:
        """Make this world's news the newest of its scenario."""
        with self.store.transaction():
            if self.store.plans.newest_news(route.scenario) != route.ref.news:
                self.store.plans.hold_world(route)

    def forgotten_since(self, people: Sequence[str], uptime: float) -> tuple[list[str], float]:
        """Those of the people who were, and the uptime at which anyone last was."""
        store = self.store
        with store.reading():
            forgotten = [person for person in people if store.forgotten_at(person)[1] > uptime]
            return forgotten, store.last_forgetting()

    def plan(self, plan_id: str) -> FollowedPlan:
        with self.store.reading():
            return self.store.plans.get(plan_id)

    def newest_news(self, scenario: str) -> tuple[News, ...]:
        with self.store.reading():
            return self.store.plans.newest_news(scenario)

    def belief(self, person: str, settings: BeliefSettings) -> Change:
        with self.store.reading():
            return self.store.log.belief(person, settings)

    def is_due(self, inbox: Iterable[PendingMessage], name: str, since: float) -> bool:
        """Whether a message about that person or plan came by then, and only waits for work."""
        with self.store.reading():
            for pending in (*inbox, *(pending for _, pending in self._working)):
                with suppress(InputError):
                    names = pending.message.plan_id, *self._people_in(pending)
                    if pending.arrived <= since and name in names:
                        return True
        return False

    def is_waiting_for(self, plan_id: str) -> bool:
        return plan_id in self._early

    def _record(self, new: Sequence[PendingMessage], step_wait: float, outcome: Outcome) -> None:
        # A plan whose step has been held up is not idle.
        if not (self._working or (new and new[0].arrived < time.monotonic() - 1)):
            self.store.tidy()
        working = self._working
        self._working = []
        ready = []
        for work, pending in working:
            if work.done():
                ready.append(pending)
            else:
                self._working.append((work, pending))
        self._take([*ready, *new], outcome)
        for plan_id in list(self._early):
            self._fill_gaps(plan_id, time.monotonic() - step_wait, outcome)

    def _take(self, messages: Iterable[PendingMessage], outcome: Outcome) -> None:
        """Apply, refuse or set aside each one, and those that waited for it."""
        queue = deque(messages)
        while queue:
            pending = queue.popleft()
            try:
                with self.store.savepoint(outcome.changes) if self._carefully else nullcontext():
                    pending = pending if pending.time else self._with_time(pending)
                    pending = self._with_plan(pending)
                    queue.extendleft(reversed(self._apply(pending, outcome)))
            except EarlyStepError:
                early = [*self._early.get(pending.message.plan_id, ()), pending]
                early.sort(key=lambda waiting: (waiting.message.step, waiting.guessed))
                self._early[pending.message.plan_id] = early
            except WorkPendingError as wait:
                self._working.append((wait.work, pending))
            except TrustPlannerError as error:
                if isinstance(error, StoreError):
                    raise
                if pending.guessed:
                    self._give_up(pending.message.plan_id, outcome)
                else:
                    outcome.refuse(pending, error)
            except Exception as error:
                if not self._carefully:
                    raise
                outcome.refuse(pending, TrustPlannerError(f"a message caused {error!r}."))
                outcome.refusals[-1].__cause__ = error

    def _apply(self, pending: PendingMessage, outcome: Outcome) -> list[PendingMessage]:
        """Return the steps whose turn has come."""
        message = pending.message
        follower = Follower(self.store, pending)
        if isinstance(message, Feedback):
            follower.feedback(message)
            outcome.settled.append((pending, None))
            return []
        early = self._early.get(message.plan_id, [])
        actions = {
            waiting.message.step: waiting.message.action for waiting in early if not waiting.guessed
        }
        problems = follower.step(message, actions)
        outcome.refusals += problems
        outcome.settled.append((pending, problems[0] if problems else None))
        turn = len(self.store.plans.get(message.plan_id).done) + 1
        due = [
            waiting
            for waiting in self._early.pop(message.plan_id, ())
            if waiting.message.step <= turn
        ]
        if later := early[len(due) :]:
            self._early[message.plan_id] = later
        return due

    def _fill_gaps(self, plan_id: str, overdue: float, outcome: Outcome) -> None:
        while any(waiting.arrived <= overdue for waiting in self._early.get(plan_id, ())):
            if any(working.message.plan_id == plan_id for _, working in self._working):
                return
            first = self._early[plan_id][0]
            missing = MAX_STEPS
            with suppress(InputError):
                missing = len(self.store.plans.get(plan_id).done) + 1
            if missing < first.message.step:
                guess = Observation(plan_id=plan_id, step=missing, unseen=True)
                self._take([replace(first, message=guess, guessed=True, on_outcome=None)], outcome)
            else:
                self._give_up(plan_id, outcome)

    def _give_up(self, plan_id: str, outcome: Outcome) -> None:
        cause = "another step never came, and the plan's own does not fit there"
        for pending in self._early.pop(plan_id, ()):
            if not pending.guessed:
                step = pending.message.step
                outcome.refuse(pending, InputError(f"step {step} of plan '{plan_id}': {cause}."))

    def _with_plan(self, pending: PendingMessage) -> PendingMessage:
        if isinstance(pending.message, Feedback) or not pending.world:
            return pending
        return replace(pending, message=Follower(self.store, pending).in_its_world(pending.message))

    def _with_time(self, pending: PendingMessage) -> PendingMessage:
        """What comes unstamped goes after all that is held of its people, or waits for them."""
        store = self.store
        stamp = pending.message.stamp
        store.clock.advance(pending.reading, time.monotonic() - pending.arrived)
        moment = store.clock.time_of(stamp or pending.reading)
        self._dated += 1
        if stamp:
            return replace(pending, time=moment)
        for person in self._people_in(pending):
            newest = max(store.log.newest_time(person), store.forgotten_at(person)[0])
            moment = max(moment, newest + self._dated)
        return replace(pending, time=moment)

    def _people_in(self, pending: PendingMessage) -> tuple[str, ...]:
        message = pending.message
        named = (message.person,) if isinstance(message, Feedback) else message.people
        if any(named) or (pending.world and isinstance(message, Observation)):
            return named
        plan = self.store.plans.get(message.plan_id)
        if isinstance(message, Feedback):
            return (plan.person,)
        return plan.watchers_of(message.step, message.action)
