"""What one message needs of its scenario, worked out by workers and never waited for."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, cast

from trust_planner.belief.learning import BeliefSettings
from trust_planner.errors import InputError, TrustPlannerError, suggest
from trust_planner.people.pending import WorkPendingError
from trust_planner.scenario.legs import Stop
from trust_planner.service.jobs import Job, LikelihoodJob, RenewJob, SettingsJob, T, TransitionJob
from trust_planner.service.options import Options
from trust_planner.service.result_cache import ResultCache
from trust_planner.world.news import News, is_news, settings_with
from trust_planner.world.route import PlannedRoute, ScenarioRef, State, Transition
from trust_planner.world.scenario_cache import StepLikelihoods

LEAST_SECONDS = 30.0
"""Nobody waits for these results, so a short time_limit for requests does not cut them off."""


@dataclass
class WorkerScenarios:
    results: ResultCache
    options: Options
    on_done: Callable[[], None]
    newest_news: Callable[[str], tuple[News, ...]]
    _asked: dict[Job[Any], Future[Any]] = field(default_factory=dict)

    def settings(self, scenario: str, ref: ScenarioRef | None, feature: str) -> BeliefSettings:
        files = self.options.scenario_files
        if ref and ref.news and (not scenario or files.path(scenario) == ref.path):
            return self._ask(SettingsJob(ref))
        if is_news(feature):
            return self._with_news(scenario, feature)
        if scenario or ref or len(files.paths) < 2:
            path = ref.path if ref and not scenario else files.path(scenario)
            return self._ask(SettingsJob(ScenarioRef(path)))
        loaded = {}
        for name, path in files.paths.items():
            with suppress(TrustPlannerError):  # one broken file must not stop the others
                loaded[name] = self._ask(SettingsJob(ScenarioRef(path)))
        having = {name: found for name, found in loaded.items() if feature in found.prior.features}
        if not having:
            known = {name for settings in loaded.values() for name in settings.prior.features}
            raise InputError(f"unknown feature '{feature}'. {suggest(feature, known)}")
        if len({settings.domain for settings in having.values()}) > 1:
            raise InputError(f"'{feature}' is in {' and '.join(having)}. Name the scenario.")
        return next(iter(having.values()))

    def renewed(self, route: PlannedRoute) -> ScenarioRef:
        return self._ask(RenewJob(route.ref, route.text))

    def likelihoods(self, ref: ScenarioRef, state: State, stop: Stop | None) -> StepLikelihoods:
        return self._ask(LikelihoodJob(ref, state, stop))

    def transition(self, ref: ScenarioRef, state: State, action: str) -> Transition:
        return self._ask(TransitionJob(ref, state, action))

    def _with_news(self, scenario: str, name: str) -> BeliefSettings:
        """For news that is told without its plan: the newest plan of a scenario must have it."""
        files = self.options.scenario_files
        paths = {scenario: files.path(scenario)} if scenario else files.paths
        for candidate, path in paths.items():
            names = [news.name for news in self.newest_news(candidate)]
            if name in names:
                return settings_with(self._ask(SettingsJob(ScenarioRef(path))), names)
        raise InputError(f"unknown news '{name}'. Give the plan_id of a plan that has it.")

    def _ask(self, job: Job[T]) -> T:
        if job not in self._asked:
            if result := self.results.cached(job):
                return result.value
            self._asked[job] = self.results.start(job, max(LEAST_SECONDS, self.options.time_limit))
            self._asked[job].add_done_callback(lambda _: self.on_done())
        if not self._asked[job].done():
            raise WorkPendingError(self._asked[job])
        return cast(T, self._asked[job].result())
