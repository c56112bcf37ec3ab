"""The work that the node hands to a worker process. Equal jobs have equal results."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar

from trust_planner.belief.belief import Belief
from trust_planner.belief.learning import BeliefSettings
from trust_planner.belief.mind import Mind
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError, NoPlanError
from trust_planner.planning.cheapest_plans import course_of, search_foil
from trust_planner.planning.plan import Plan
from trust_planner.policies.explanation import CUT_SHORT, Explanation
from trust_planner.policies.load import load_policy
from trust_planner.questions.answer import Answer
from trust_planner.questions.ask import why_not
from trust_planner.questions.foils import Foil, FoilRequest
from trust_planner.scenario.legs import Stop
from trust_planner.service.blame import closed_way
from trust_planner.world.route import PlannedRoute, ScenarioRef, State, Transition
from trust_planner.world.scenario_cache import ScenarioCache, StepLikelihoods
from trust_planner.world.signature import Signature
from trust_planner.world.world import World, WorldChange

T = TypeVar("T")
Report = Callable[[Any], None]
"""Takes the best result so far."""

BLAME_SECONDS = 5.0
PREFETCH_SECONDS = 0.1
PREFETCH_BYTES = 4 * 2**20


@dataclass(frozen=True)
class Result(Generic[T]):
    value: T
    signature: Signature
    """The value holds while these files stay as they are."""
    final: bool = True
    """False if more time might give another."""
    extras: tuple[tuple["Job[Any]", Any], ...] = ()
    """The values of jobs that are likely to follow."""


@dataclass(frozen=True)
class Job(ABC, Generic[T]):
    ref: ScenarioRef
    """For a policy, its path alone. A worker that has met it has it warm."""

    @abstractmethod
    def run(self, cache: ScenarioCache, deadline: Deadline, report: Report) -> Result[T]: ...


class PlanResult(NamedTuple):
    plan: Plan
    route: PlannedRoute

    @property
    def is_scored(self) -> bool:
        return self.plan.quality != "unscored"


class SettingsJob(Job[BeliefSettings]):
    def run(self, cache: ScenarioCache, *_: object) -> Result[BeliefSettings]:
        return Result(cache.scenario(self.ref).learning, cache.signature(self.ref))


class KeyJob(Job[str]):
    def run(self, cache: ScenarioCache, *_: object) -> Result[str]:
        return Result(cache.scenario(self.ref).key, cache.signature(self.ref))


@dataclass(frozen=True)
class CheckWorldJob(Job[World]):
    world: World

    def run(self, cache: ScenarioCache, *_: object) -> Result[World]:
        return Result(self.world.checked(cache.scenario(self.ref)), cache.signature(self.ref))


@dataclass(frozen=True)
class LikelihoodJob(Job[StepLikelihoods]):
    state: State
    stop: Stop | None

    def run(self, cache: ScenarioCache, deadline: Deadline, _: Report) -> Result[StepLikelihoods]:
        likelihoods = cache.likelihoods(self.ref, self.state, self.stop, _left(deadline))
        return Result(likelihoods, cache.signature(self.ref))


@dataclass(frozen=True)
class TransitionJob(Job[Transition]):
    state: State
    action: str

    def run(self, cache: ScenarioCache, *_: object) -> Result[Transition]:
        transition = cache.transition(self.ref, self.state, self.action)
        return Result(transition, cache.signature(self.ref))


@dataclass(frozen=True)
class RenewJob(Job[ScenarioRef]):
    route: str
    """As it is stored."""

    def run(self, cache: ScenarioCache, *_: object) -> Result[ScenarioRef]:
        ref = cache.renewed(PlannedRoute.from_text(self.route))
        return Result(ref, cache.signature(ref))


@dataclass(frozen=True)
class ChangeJob(Job[ScenarioRef]):
    state: State | None
    change: WorldChange

    def run(self, cache: ScenarioCache, *_: object) -> Result[ScenarioRef]:
        ref = cache.changed(self.ref, self.state, self.change)[0]
        return Result(ref, cache.signature(ref))


@dataclass(frozen=True)
class PlanJob(Job[PlanResult]):
    """Reports each unproven plan on the way."""

    state: State | None
    change: WorldChange
    beliefs: tuple[Belief, ...]
    """They may cover news that the change undoes."""
    strategy: str
    max_statements: int
    soft_limit: float = field(default=0.0, compare=False)
    posts: tuple[tuple[str, Belief], ...] = ()
    people: tuple[str, ...] = ()
    """Whose the beliefs are. Left out where that changes nothing, so that they share results."""
    met_at: str = ""

    def run(self, cache: ScenarioCache, deadline: Deadline, report: Report) -> Result[PlanResult]:
        ref, start = cache.changed(self.ref, self.state, self.change)
        signature = cache.signature(ref)
        planner = cache.planner(ref)
        prior = planner.scenario.prior
        beliefs = [Mind(belief.parts).belief(prior) for belief in self.beliefs]
        posts = {name: Mind(belief.parts).belief(prior) for name, belief in self.posts}

        def found(plan: Plan) -> PlanResult:
            return PlanResult(plan, cache.route(ref, start, plan.actions, self.strategy))

        def plan_within(seconds: float) -> Plan:
            return planner.plan(
                belief=dict(zip(self.people, beliefs, strict=True)) if self.people else beliefs,
                strategy=self.strategy,
                time_limit=seconds,
                max_statements=self.max_statements,
                start=start,
                on_progress=lambda best: None if best.exact else report(found(best)),
                posts=posts,
                met_at=self.met_at,
            )

        try:
            plan = self._first_scored(plan_within, deadline) or plan_within(_left(deadline))
        except BudgetError:
            raise
        except NoPlanError as error:
            raise _closed_way_error(cache, ref, start, deadline) or error from None
        result = found(plan)
        # A task that had no exact answer in time would spend all of the prefetch on one step.
        prefetched = _prefetch(cache, result.route) if plan.exact else ()
        return Result(result, signature, plan.exact, prefetched)

    def _first_scored(self, plan_within: Callable[[float], Plan], limit: Deadline) -> Plan | None:
        """Ever longer tries. Stopping a search from outside would cost the worker its tables."""
        seconds = self.soft_limit
        while 0 < seconds < limit.left / 2:
            with suppress(BudgetError):
                plan = plan_within(seconds)
                if plan.quality != "unscored":
                    return plan
            seconds *= 3
        return None


@dataclass(frozen=True)
class WhyNotJob(Job[Answer]):
    start: State
    actions: tuple[str, ...]
    strategy: str
    about: str

    def run(self, cache: ScenarioCache, deadline: Deadline, _: Report) -> Result[Answer]:
        scenario = cache.scenario(self.ref)
        limit = _search_limit(cache, deadline)
        course = course_of(scenario, self.start, self.actions, self.strategy, limit, self.ref.goal)
        answer = why_not(course, self.about)
        return Result(answer, cache.signature(self.ref), answer.exact)


@dataclass(frozen=True)
class FoilJob(Job[Foil]):
    request: FoilRequest

    def run(self, cache: ScenarioCache, deadline: Deadline, _: Report) -> Result[Foil]:
        foil = search_foil(cache.scenario(self.ref), self.request, _search_limit(cache, deadline))
        return Result(foil, cache.signature(self.ref), foil.exact)


class PolicySettingsJob(Job[BeliefSettings | None]):
    """None unless the policy is a scenario."""

    def run(self, cache: ScenarioCache, *_: object) -> Result[BeliefSettings | None]:
        source, signature = cache.loaded("policy", self.ref.path, load_policy)
        scenario = getattr(source, "scenario", None)
        return Result(scenario and scenario.learning, signature)


@dataclass(frozen=True)
class ExplainJob(Job[Explanation]):
    budget: int
    select: str | None
    seed: int
    belief: Belief | None
    max_failure_rate: float | None = None

    def run(self, cache: ScenarioCache, deadline: Deadline, _: Report) -> Result[Explanation]:
        from trust_planner.policies.explain import explain_policy  # scikit-learn: workers only

        source, signature = cache.loaded("policy", self.ref.path, load_policy)
        explanation = explain_policy(
            source,
            budget=self.budget,
            select=self.select,
            pick="random" if self.seed else "nearest",
            seed=self.seed,
            belief=self.belief,
            time_limit=_left(deadline),
            estimate=False,
            max_failure_rate=self.max_failure_rate,
        )
        is_final = deadline.left > deadline.time_limit / 10 and CUT_SHORT not in explanation.notes
        outcomes = getattr(source, "outcomes", None)
        if outcomes and len(explanation.returns) < outcomes.wanted_episodes:
            is_final = False  # a request with more time would get more episodes
        return Result(explanation, signature, final=is_final)


def _closed_way_error(
    cache: ScenarioCache, ref: ScenarioRef, start: State, deadline: Deadline
) -> NoPlanError | None:
    """If a plan exists without the facts that requests have changed, those are the cause."""
    if not (ref.add_facts or ref.drop_facts):
        return None
    planner = cache.planner(replace(ref, add_facts=(), drop_facts=(), news=()))
    seconds = min(BLAME_SECONDS, _left(deadline) / 2)
    try:
        plan = planner.plan(belief=[], strategy="optimal", time_limit=seconds, start=start)
    except NoPlanError:
        return None
    return NoPlanError(closed_way(planner.scenario, start, plan.actions, ref))


def _search_limit(cache: ScenarioCache, deadline: Deadline) -> Deadline:
    """It ends a little early, since a worker that overruns is ended."""
    return Deadline(0.96 * _left(deadline), memory=cache.memory_limit)


def _left(deadline: Deadline) -> float:
    return max(0.001, deadline.left)


def _prefetch(cache: ScenarioCache, route: PlannedRoute) -> tuple[tuple[Job[Any], Any], ...]:
    """The likelihoods along a new route, so that following it needs no worker."""
    if not cache.is_new(route):
        return ()
    results: list[tuple[Job[Any], Any]] = []
    deadline = Deadline(PREFETCH_SECONDS)
    size = 0
    state = route.start
    with suppress(NoPlanError):
        for transition, stop in zip(route.transitions, route.stops, strict=True):
            left = deadline.left
            if size > PREFETCH_BYTES or left <= 0:
                break
            if stop or not route.site:
                job = LikelihoodJob(route.ref, state, stop or None)
                likelihoods = cache.likelihoods(route.ref, state, job.stop, left)
                results.append((job, likelihoods))
                size += likelihoods.expectations.table.values.nbytes
            state = transition.applied_to(state)
    return tuple(results)
