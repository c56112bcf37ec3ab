"""What the console writes to the store, and all that it asks of a planner."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from trust_planner.belief.mind import Mind
from trust_planner.deadline import Deadline
from trust_planner.errors import InputError, NoPlanError
from trust_planner.people.messages import Feedback
from trust_planner.people.people import People
from trust_planner.people.plans import FollowedPlan
from trust_planner.people.store import Store
from trust_planner.planning.plan import Expectations, Step
from trust_planner.planning.scoring.reasons import with_reason
from trust_planner.questions.answer import Answer
from trust_planner.scenario.privacy import View
from trust_planner.world.route import ScenarioRef, State

ANSWER_SECONDS = 20.0


class Responder(People):
    """Not safe across threads. An `event_id` makes a tap count once, however often it is sent."""

    @property
    def store(self) -> Store:
        return self._store

    def expectations(self, ref: ScenarioRef, state: State) -> Expectations:
        self._scenarios.refresh()
        return self._scenarios.likelihoods(ref, state, None, ANSWER_SECONDS).expectations

    def react(self, person: str, view: View, plan_id: str, step: int, expected: str | None) -> str:
        """Record that a step surprised them, or what they expected. Return the robot's reason."""
        kind = "surprise" if expected is None else "expected"
        event_id = f"tap/{kind}/{plan_id}/{step}"
        tap = Feedback(kind=kind, person=person, plan_id=plan_id, step=step, id=event_id)
        self._record(replace(tap, action=expected or "", surprise=0.0 if expected else 1.0))
        plan = self._ledger.plan(plan_id)
        reasoned = self._reasoned(tap, plan, view)
        if not view.may_tell(reasoned.reason_features):
            return view.scenario.language.sentence("only_for_staff")
        # A tap on a step that is under way moves to the step's end, and would undo the telling.
        if step <= len(plan.done):
            told = replace(tap, kind="told", step=0)
            features = reasoned.reason_features
            self._record(
                *(
                    replace(told, feature=feature, id=f"{event_id}/{feature}")
                    for feature in features
                )
            )
        return reasoned.reason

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

    def _reasoned(self, tap: Feedback, plan: FollowedPlan, view: View) -> Step:
        """For the person as they were at the tap, before the step taught them anything."""
        step = tap.step
        at_step = plan.at_step(step)
        ref = plan.route.ref
        assert at_step is not None
        state, action = at_step
        scenario = view.scenario
        expectations = self.expectations(ref, state)
        rest = [transition.action for transition in plan.route.transitions[step:] if plan.on_route]
        find = self._scenarios.planner(ref).difference_finder(state, [action, *rest])
        with self._store.reading():
            event = self._store.log.find(tap.person, tap.id, watched=False)
            belief = (self._store.log.mind_after(event) if event else Mind()).belief(scenario.prior)
        return with_reason(Step(action=action, cost=0), expectations, [belief], scenario, find)
