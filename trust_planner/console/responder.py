"""What the console writes to the store, and all that it asks of a planner."""

import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from trust_planner.errors import InputError, NoPlanError
from trust_planner.people.messages import Feedback
from trust_planner.people.people import People
from trust_planner.people.plans import FollowedPlan
from trust_planner.people.store import Store
from trust_planner.planning.plan import Expectations
from trust_planner.questions.answer import Answer
from trust_planner.scenario.legs import Stop
from trust_planner.world.route import ScenarioRef, State

ANSWER_SECONDS = 20.0


class Responder(People):
    """Not safe across threads. An `event_id` makes a tap count once, however often it is sent."""

    @property
    def store(self) -> Store:
        return self._store

    def expectations(self, ref: ScenarioRef, state: State, stop: Stop | None) -> Expectations:
        self._scenarios.refresh()
        return self._scenarios.likelihoods(ref, state, stop, ANSWER_SECONDS).expectations

    def react(self, person: str, plan_id: str, step: int, expected: str | None) -> Feedback:
        """Record that a step surprised them, or what they expected, in place of another choice."""
        kind = "surprise" if expected is None else "expected"
        event_id = f"tap/{kind}/{plan_id}/{step}"
        tap = Feedback(kind=kind, person=person, plan_id=plan_id, step=step, id=event_id)
        with self._store.transaction():
            held = self._store.log.find(person, event_id, watched=False)
            if held and expected and held.action != expected:
                self._store.log.remove(held)
        tap = replace(tap, action=expected or "", surprise=0.0 if expected else 1.0)
        self._record(tap)
        return tap

    def told_in_reply(self, tap: Feedback, features: Sequence[str]) -> None:
        told = replace(tap, kind="told", action="", surprise=0.0, answers_feedback=True)
        tap_id = f"{tap.id}/{zlib.crc32(tap.action.encode()):x}"
        self._record(*(replace(told, feature=name, id=f"{tap_id}/{name}") for name in features))

    def set_unrecorded(self, person: str, is_unrecorded: bool) -> None:
        with self._store.transaction():
            self._store.wishes.set_unrecorded(person, is_unrecorded)

    def withdraw_link(self, person: str) -> None:
        with self._store.transaction():
            self._store.wishes.withdraw_link(person)

    def record_answer(self, person: str, ref: ScenarioRef, answer: Answer) -> None:
        self._scenarios.refresh()
        self._record_answer(person, self._scenarios.scenario(ref), answer)

    def clear_questions(self, domain: str) -> None:
        with self._store.transaction():
            self._store.questions.clear(domain)

    def knew(self, person: str, ref: ScenarioRef, feature: str, knew: bool, event_id: str) -> None:
        """The question has the feature's own words, so whoever did not know it has been told."""
        key = self._scenarios.adopt(self._scenarios.scenario(ref)).key
        said = Feedback(kind="knows", person=person, scenario=key, feature=feature, answer=knew)
        events = [replace(said, id=event_id)]
        if not knew:
            events.append(replace(said, kind="told", id=f"{event_id}/told"))
        self._record(*events)

    def detours(self, plans: list[FollowedPlan], seconds: float) -> Iterator[tuple[int, float]]:
        """When each plan set off, and its cost above the least as a share, while there is time."""
        end = time.monotonic() + seconds
        for plan in plans:
            route = plan.route
            left = end - time.monotonic()
            if left <= 0:
                return
            with suppress(InputError, NoPlanError):  # its files have changed, or the time is up
                planner = self._scenarios.planner(route.ref)
                cost = route.cost
                if cost is None:
                    actions = [transition.action for transition in route.transitions]
                    cost = planner.score(actions, [], left, route.start).cost
                least = -max(planner.action_values(route.start, left).values())
                if least > 0:
                    yield plan.stamps[1], max(0.0, cost / least - 1)
