"""What following a plan needs of its scenario, answered by workers and never waited for."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from trust_planner.belief.learning import BeliefSettings
from trust_planner.errors import InputError, TrustPlannerError, suggest
from trust_planner.people.following import NotYetError, Sight
from trust_planner.people.plans import Move, State, World
from trust_planner.service.answers import Answers
from trust_planner.service.jobs import Describe, Job, Look, Try
from trust_planner.service.options import Options
from trust_planner.service.ticket import Ticket

LEAST_SECONDS = 30.0
"""Nobody waits for these answers, so a short time_limit for requests does not cut them off."""


class WorkerOracle:
    def __init__(
        self, answers: Answers, options: Callable[[], Options], on_answer: Callable[[Job], None]
    ) -> None:
        self._answers, self._options, self._on_answer = answers, options, on_answer
        self._asked: set[Job] = set()
        self._threads = ThreadPoolExecutor(2, "oracle")

    def context(self, scenario: str, world: World | None, feature: str) -> BeliefSettings:
        files = self._options().scenario_files
        if scenario or world or len(files.paths) < 2:
            return self._describe(world.path if world and not scenario else files.path(scenario))
        contexts = {}
        for name, path in files.paths.items():
            with suppress(TrustPlannerError):  # one broken file must not stop the others
                contexts[name] = self._describe(path)
        having = {name: it for name, it in contexts.items() if feature in it.prior.features}
        if not having:
            known = {name for context in contexts.values() for name in context.prior.features}
            raise InputError(f"unknown feature '{feature}'. {suggest(feature, known)}")
        if len({context.domain for context in having.values()}) > 1:
            raise InputError(f"'{feature}' is in {' and '.join(having)}. Name the scenario.")
        return next(iter(having.values()))

    def sight(self, world: World, state: State) -> Sight:
        sight: Sight = self._ask(Look(world, state))
        return sight

    def move(self, world: World, state: State, action: str) -> Move:
        move: Move = self._ask(Try(world, state, action))
        return move

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _describe(self, path: str) -> BeliefSettings:
        context: BeliefSettings = self._ask(Describe(World(path)))
        return context

    def _ask(self, job: Job) -> Any:
        try:
            return self._answers.known_for_event(job)
        except NotYetError:
            if job not in self._asked:
                self._asked.add(job)
                self._threads.submit(self._fetch, job)
            raise

    def _fetch(self, job: Job) -> None:
        try:
            seconds = max(LEAST_SECONDS, self._options().time_limit)
            self._answers.fetch_for_event(job, Ticket(seconds))
        finally:
            self._asked.discard(job)
            self._on_answer(job)
