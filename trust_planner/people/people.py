"""Remembering people from Python, with or without a node on the same store."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from trust_planner.belief.belief import Belief
from trust_planner.errors import InputError
from trust_planner.people.export import Moment, export_csv, export_json, history
from trust_planner.people.ledger import Ledger
from trust_planner.people.messages import (
    Feedback,
    Observation,
    answer_of,
    asked_and_told,
    person_id,
    person_ids,
)
from trust_planner.people.pending import PendingMessage
from trust_planner.people.question_table import KeptQuestion
from trust_planner.people.store import Store
from trust_planner.planning.plan import Plan
from trust_planner.planning.planner import Planner
from trust_planner.questions.answer import Answer
from trust_planner.questions.conversation import Conversations
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.news import fresh_name
from trust_planner.world.scenario_cache import ScenarioCache


class People:
    """What each person has seen and said. `store` is a file; None is the node's default store.

    Every change is on the disk when its call returns. A `stamp` is in seconds since 1970, and 0 is
    now. Not safe across threads.
    """

    def __init__(self, store: str | PathLike[str] | None = None) -> None:
        self._store = Store(store)
        self._ledger = Ledger(self._store)
        self._scenarios = ScenarioCache()
        self._conversations = Conversations()

    def __enter__(self) -> "People":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Steps that still wait for a missing one go in now, and that counts as done unseen."""
        with self._store:
            if len(self._ledger):
                self._record(step_wait=0)

    def names(self) -> list[str]:
        with self._store.reading():
            return self._store.log.people()

    def belief(self, person: str, scenario: Scenario) -> Belief:
        """What to pass to `Planner.plan`. A stranger has the scenario's prior."""
        return self._ledger.belief(person_id(person), scenario.learning).belief

    def posts(self, scenario: Scenario) -> dict[str, Belief]:
        """What to pass to `Planner.plan` as `posts`."""
        return {name: self.belief(name, scenario) for name in scenario.site.posts}

    def news(
        self,
        scenario: Scenario,
        sentence: str,
        *,
        add_facts: Iterable[str] = (),
        drop_facts: Iterable[str] = (),
        witnesses: Iterable[str] = (),
    ) -> Scenario:
        """The scenario after a change that only these people have seen. Plan in that one."""
        name = fresh_name()
        changed = scenario.with_news(sentence, add_facts, drop_facts, name)
        if name in changed.prior.features:
            told = Feedback(kind="told", feature=name, scenario=self._scenarios.adopt(changed).key)
            self._record(*(replace(told, person=person) for person in _people(witnesses)))
        return changed

    def why_not(self, person: str, planner: Planner, plan: Plan, name: str) -> Answer:
        """`Planner.why_not`, with the person's asking and the answer recorded."""
        answer = planner.why_not(plan, name)
        self._record_answer(person, planner.scenario, answer)
        return answer

    def ask(
        self, person: str, planner: Planner, plan: Plan, question: str, after_step: int = 0
    ) -> Answer:
        """`Planner.ask`, with this person's rights, post and follow-ups. It moves their belief, and
        a question that gets no answer is kept for the operator."""
        person = person_id(person)
        site = planner.scenario.site
        is_visitor = not site.is_staff(person)
        answer = planner.ask(
            plan,
            question,
            after_step,
            is_visitor,
            at=person if person in site.posts else "",
            conversation=self._conversations.of(person, is_visitor),
        )
        self._record_answer(person, planner.scenario, answer)
        return answer

    def open_questions(self, scenario: Scenario, most: int = 20) -> list[KeptQuestion]:
        """The commonest that got no answer, or no feature for a reason."""
        with self._store.reading():
            return self._store.questions.commonest(scenario.domain_name, most)

    def follow(
        self,
        person: str | Iterable[str],
        planner: Planner | Scenario,
        plan: Plan | Sequence[str],
    ) -> str:
        """Open a plan for one person or several, and return its id.

        A `Plan` begins at its own start, and a list of actions at the scenario's.
        """
        people = _people(person)
        cache = self._scenarios
        ref = cache.lasting_ref(planner)
        scenario = planner.scenario if isinstance(planner, Planner) else planner
        actions = plan.actions if isinstance(plan, Plan) else plan
        start = plan.start if isinstance(plan, Plan) else scenario.start
        strategy = plan.strategy if isinstance(plan, Plan) else "given"
        route = cache.route(ref, start, actions, strategy)
        route = replace(route, people=None if len(people) == 1 else people)
        return self._ledger.open_plan(people[0] if people else person_id(""), route)

    def scenario(self, plan_id: str) -> Scenario:
        """A plan's world, with its news, from where that plan stands."""
        plan = self._ledger.plan(plan_id)
        cache = self._scenarios
        cache.refresh()
        ref = cache.renewed(plan.route) if plan.route.ref.has_old_key else plan.route.ref
        return cache.scenario(ref).changed(plan.state)

    def observe(
        self,
        plan_id: str,
        step: int,
        action: str = "",
        *,
        people: Iterable[str] = (),
        unseen: bool = False,
        stamp: float = 0.0,
    ) -> None:
        """The robot did this step, from 1. By default its own action, seen by the plan's people."""
        self._record(
            Observation(
                plan_id=plan_id,
                step=step,
                action=action,
                people=_people(people),
                unseen=unseen,
                stamp=_nanoseconds(stamp),
            )
        )

    def watch(
        self, person: str | Iterable[str], planner: Planner | Scenario, plan: Plan | Sequence[str]
    ) -> str:
        """They saw a whole plan. Return its id, for feedback about its steps."""
        plan_id = self.follow(person, planner, plan)
        steps = range(1, len(plan.steps if isinstance(plan, Plan) else plan) + 1)
        self._record(*(Observation(plan_id=plan_id, step=step) for step in steps))
        return plan_id

    def feedback(
        self,
        person: str,
        kind: str,
        scenario: Scenario | None = None,
        *,
        feature: str = "",
        answer: bool | str | None = None,
        plan_id: str = "",
        step: int = 0,
        action: str = "",
        surprise: float | None = None,
        id: str = "",
        stamp: float = 0.0,
    ) -> None:
        """`knows` carries a feature and an answer, and `told` a feature, of a scenario or plan.

        `expected` carries a plan's step and an action; `surprise` a plan's step and 0 to 1.
        """
        if kind.strip().lower() == "surprise" and surprise is None:
            raise InputError("'surprise' feedback needs a surprise from 0 to 1.")
        self._record(
            Feedback(
                kind=kind,
                person=person,
                scenario=self._scenarios.adopt(scenario).key if scenario else "",
                feature=feature,
                answer=answer_of(answer) if isinstance(answer, str) else answer,
                plan_id=plan_id,
                step=step,
                action=action,
                surprise=surprise or 0.0,
                id=id,
                stamp=_nanoseconds(stamp),
            )
        )

    def history(self, person: str, scenario: Scenario) -> list[Moment]:
        """Each of their events in the scenario's domain, and what it did to each chance."""
        with self._store.reading():
            return history(self._store, person_id(person), scenario.domain_name)

    def export(self, person: str) -> dict[str, Any]:
        """All that is held about a person, ready for `json.dump`."""
        return export_json(self._store, person_id(person))

    def export_csv(self, person: str) -> str:
        return export_csv(self._store, person_id(person))

    def forget(self, person: str) -> int:
        """Leave no trace of a person. Return the number of events and plans that were erased."""
        return self._store.forget(person_id(person))

    def _record_answer(self, person: str, scenario: Scenario, answer: Answer) -> None:
        key = self._scenarios.adopt(scenario).key
        self._record(*asked_and_told(answer.features, person=person, scenario=key))
        if answer.open_question:
            self._ledger.keep_questions(scenario.domain_name, [answer.open_question])

    def _record(self, *messages: Feedback | Observation, step_wait: float = math.inf) -> None:
        self._scenarios.refresh()
        pending = [PendingMessage.of(message, self._scenarios) for message in messages]
        if refusals := self._ledger.record(pending, step_wait).refusals:
            raise refusals[0]


def _people(given: str | Iterable[str]) -> tuple[str, ...]:
    return person_ids([given] if isinstance(given, str) else given)


def _nanoseconds(stamp: float) -> int:
    if not 0 <= stamp < 1e11:
        raise InputError(f"a stamp is in seconds since 1970, and cannot be {stamp}.")
    return round(stamp * 1e9)
