"""The work that the node hands to a worker process. Equal jobs have equal answers."""

import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.errors import NoPlanError
from trust_planner.people.plans import Course, State, World
from trust_planner.planning.plan import Plan
from trust_planner.policies.load import load_policy
from trust_planner.service.signature import Signature

if TYPE_CHECKING:
    from trust_planner.service.workbench import Workbench

Progress = Callable[[Any], None]
Weights = tuple[tuple[str, ...], bytes]
"""A belief in a form that can be hashed."""

FORESIGHT_SECONDS = 0.1
FORESIGHT_BYTES = 4 * 2**20


class Answer(NamedTuple):
    value: Any
    signature: Signature
    """The answer holds while these files stay as they are."""
    final: bool = True
    """False if more time might give another."""
    extras: tuple[tuple["Job", Any], ...] = ()
    """Answers to jobs that are likely to follow."""


class Job(Hashable, Protocol):
    @property
    def topic(self) -> Hashable:
        """A worker that has met this topic has it warm."""

    def run(self, bench: "Workbench", seconds: float, progress: Progress) -> Answer: ...


class Found(NamedTuple):
    plan: Plan
    course: Course


@dataclass(frozen=True)
class _InWorld:
    world: World

    @property
    def topic(self) -> Hashable:
        return hash(self.world)


@dataclass(frozen=True)
class Describe(_InWorld):
    """Answers with the scenario's BeliefSettings."""

    def run(self, bench: "Workbench", seconds: float, progress: Progress) -> Answer:
        return Answer(bench.scenario(self.world).learning, bench.signature(self.world))


@dataclass(frozen=True)
class Look(_InWorld):
    """Answers with a Sight."""

    state: State

    def run(self, bench: "Workbench", seconds: float, progress: Progress) -> Answer:
        return Answer(bench.sight(self.world, self.state, seconds), bench.signature(self.world))


@dataclass(frozen=True)
class Try(_InWorld):
    """Answers with a Move."""

    state: State
    action: str

    def run(self, bench: "Workbench", seconds: float, progress: Progress) -> Answer:
        return Answer(bench.move(self.world, self.state, self.action), bench.signature(self.world))


@dataclass(frozen=True)
class Search(_InWorld):
    """Answers with a Found, and reports one for each unproven plan on the way."""

    state: State | None
    goal: str
    add_facts: tuple[str, ...]
    drop_facts: tuple[str, ...]
    belief: Weights
    strategy: str
    max_statements: int

    def run(self, bench: "Workbench", seconds: float, progress: Progress) -> Answer:
        deadline = time.monotonic() + seconds
        changes = self.goal, self.add_facts, self.drop_facts
        world, start = bench.changed(self.world, self.state, *changes)
        signature = bench.signature(world)

        def found(plan: Plan) -> Found:
            return Found(plan, bench.course(world, start, plan.actions))

        plan = bench.planner(world).plan(
            belief=_belief(self.belief),
            strategy=self.strategy,
            time_limit=max(0.001, deadline - time.monotonic()),
            max_statements=self.max_statements,
            start=start,
            on_progress=lambda best: None if best.exact else progress(found(best)),
        )
        result = found(plan)
        return Answer(result, signature, plan.exact, _foresight(bench, result.course))


@dataclass(frozen=True)
class _OfPolicy:
    path: str

    @property
    def topic(self) -> Hashable:
        return self.path


@dataclass(frozen=True)
class DescribePolicy(_OfPolicy):
    """Answers with a BeliefSettings if the policy is a scenario, and else with None."""

    def run(self, bench: "Workbench", seconds: float, progress: Progress) -> Answer:
        source, signature = bench.loaded("policy", self.path, load_policy)
        scenario = getattr(source, "scenario", None)
        return Answer(scenario and scenario.learning, signature)


@dataclass(frozen=True)
class Explain(_OfPolicy):
    """Answers with an Explanation."""

    budget: int
    select: str
    seed: int
    belief: Weights | None

    def run(self, bench: "Workbench", seconds: float, progress: Progress) -> Answer:
        from trust_planner.policies.explain import explain_policy  # scikit-learn: workers only

        deadline = time.monotonic() + seconds
        source, signature = bench.loaded("policy", self.path, load_policy)
        explanation = explain_policy(
            source,
            budget=self.budget,
            select=self.select,
            pick="random" if self.seed else "nearest",
            seed=self.seed,
            belief=_belief(self.belief) if self.belief else None,
            time_limit=max(0.001, deadline - time.monotonic()),
            estimate=False,
        )
        return Answer(explanation, signature, final=time.monotonic() < deadline - seconds / 10)


def hashable(belief: Belief) -> Weights:
    return belief.features, belief.weights.tobytes()


def _belief(weights: Weights) -> Belief:
    return Belief(weights[0], np.frombuffer(weights[1]))


def _foresight(bench: "Workbench", course: Course) -> tuple[tuple[Job, Any], ...]:
    """The sights along a new course, so that following it needs no worker: all may be busy."""
    if not bench.is_new(course):
        return ()
    sights: list[tuple[Job, Any]] = []
    deadline, size, state = time.monotonic() + FORESIGHT_SECONDS, 0, course.start
    with suppress(NoPlanError):
        for move in course.moves:
            if size > FORESIGHT_BYTES or (left := deadline - time.monotonic()) <= 0:
                break
            sight = bench.sight(course.world, state, left)
            sights.append((Look(course.world, state), sight))
            size += sight.expectations.likelihood.nbytes
            state = move.applied_to(state)
    return tuple(sights)
