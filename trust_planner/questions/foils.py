"""The best plan of a changed task, which is the *foil*, and why the robot does not follow it.

This is the only part of an answer that searches. Its request and result are plain data, so that
another process can do it.
"""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import Any, Protocol

from trust_planner.belief.belief import known_in
from trust_planner.deadline import STEPS_PER_SECOND, Deadline
from trust_planner.errors import BudgetError, InputError
from trust_planner.questions.blockers import Blocker, fewest_blockers, first_blocker
from trust_planner.questions.changed_task import TaskChange, changed_task
from trust_planner.questions.patterns import StepPattern
from trust_planner.scenario.grounding.model_sets import ROBOT
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.legs import parts_of
from trust_planner.scenario.pddl.syntax import Formula, Junction, Literal
from trust_planner.scenario.scenario import Scenario

# What may be spent on sets of features that might be the reason.
_MOST_SETS = 300  # all of 8 features, the triples of 12, or the pairs of 24
_MOST_STEPS = 3 * STEPS_PER_SECOND
_SHARE_OF_STEPS = 1 / 30  # of those that the time limit stands for: somebody is waiting
_STEPS_PER_SET = 5_000  # the Python around the searches


class CheapestPlans(Protocol):
    """Of one task from one start, in any model."""

    are_exact: bool
    feature_bits: Sequence[int]
    """Of the features that change any of the task's steps."""

    def of(self, model: int, deadline: Deadline) -> tuple[tuple[str, ...], float]:
        """A plan and its cost in that model; no actions and an infinite cost if there is none."""


Solve = Callable[[Scenario, State, Deadline], CheapestPlans]


@dataclass(frozen=True, kw_only=True)
class FoilRequest:
    start: State
    actions: tuple[str, ...]
    """The robot's plan from there."""
    change: TaskChange
    is_about_leg: bool = False
    """The change applies to the leg with which the plan begins."""
    is_about_ability: bool = False
    """The goal plays no part: can the robot get to do such a step at all?"""
    needs_reason: bool = False

    def to_text(self) -> str:
        return json.dumps(asdict(self) | {"start": sorted(self.start)})

    @classmethod
    def from_text(cls, text: str) -> "FoilRequest":
        try:
            data = json.loads(text)
            change = {key: tuple(map(_pattern, rows)) for key, rows in data["change"].items()}
            data["change"] = TaskChange(**change)
            data["start"] = frozenset(map(str, data["start"]))
            data["actions"] = tuple(map(str, data["actions"]))
            return cls(**data)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise InputError(
                "the changed task cannot be read. Use one release everywhere."
            ) from None


@dataclass(frozen=True, kw_only=True)
class Foil:
    actions: tuple[str, ...] | None
    """From the request's start to the goal; None if there is no such plan."""
    extra_cost: float | None = None
    """Above that of the robot's plan."""
    features: tuple[str, ...] = ()
    """The fewest without which a person would expect it."""
    blockers: tuple[Blocker, ...] = ()
    exact: bool = True

    def to_text(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_text(cls, text: str) -> "Foil":
        data = json.loads(text)
        return cls(
            actions=None if data["actions"] is None else tuple(data["actions"]),
            extra_cost=data["extra_cost"],
            features=tuple(data["features"]),
            blockers=tuple(Blocker(*row) for row in data["blockers"]),
            exact=data["exact"],
        )


def find_foil(scenario: Scenario, request: FoilRequest, solve: Solve, deadline: Deadline) -> Foil:
    """Raises BudgetError if it is not known in time whether there is one."""
    with deadline.enforced("the question was not answered"):
        if request.is_about_ability:
            return _ability(scenario, request, solve, deadline)
        comparison = _Comparison(scenario, request, solve, deadline)
        foil = comparison.foil()
        is_worse = foil.extra_cost is None or foil.extra_cost > 0
        if not (request.needs_reason and is_worse):
            return foil
        features, is_sure = comparison.reason()
        foil = replace(foil, features=features, exact=foil.exact and is_sure)
        if foil.actions is None and request.change.needed and not features:
            blocker = first_blocker(scenario, request.start, request.change.needed)
            return replace(foil, blockers=(blocker,) if blocker else ())
        return foil


def _ability(scenario: Scenario, request: FoilRequest, solve: Solve, deadline: Deadline) -> Foil:
    task = changed_task(scenario, request.change, None)
    plans = solve(task, request.start, deadline)
    actions = _robots_plan(plans, deadline)
    if actions is not None:
        return Foil(actions=actions)
    blockers = fewest_blockers(scenario, request.start, request.change.needed)
    return Foil(actions=None, blockers=blockers)


class _Comparison:
    """The task as it is, or one leg of it, beside the same with the change."""

    def __init__(
        self, scenario: Scenario, request: FoilRequest, solve: Solve, deadline: Deadline
    ) -> None:
        self._scenario = scenario
        self._request = request
        self._solve = solve
        self._deadline = deadline
        self._goal: Formula = scenario.problem.goal
        self._later_steps: tuple[str, ...] = ()
        self._outside_the_leg: tuple[StepPattern, ...] = ()
        if request.is_about_leg:
            self._keep_to_the_leg()
        self._foils = self._plans_with(request.change)

    def foil(self) -> Foil:
        scenario = self._scenario
        request = self._request
        actions = _robots_plan(self._foils, self._deadline)
        if actions is None:
            return Foil(actions=None)
        actions += self._later_steps
        try:
            _, costs = scenario.priced_walk(actions, request.start)
        except InputError:
            if not request.is_about_leg:
                raise
            # The detour has used up what the rest of the plan needs, such as the battery.
            whole = replace(request, is_about_leg=False)
            return _Comparison(scenario, whole, self._solve, self._deadline).foil()
        cost = math.fsum(costs)
        plan_cost = math.fsum(scenario.priced_walk(request.actions, request.start)[1])
        # Ten digits drop what the subtraction has added.
        extra = 0.0 if math.isclose(cost, plan_cost) else float(f"{cost - plan_cost:.10g}")
        return Foil(actions=actions, extra_cost=extra, exact=self._foils.are_exact)

    def reason(self) -> tuple[tuple[str, ...], bool]:
        """The fewest features without which a person would expect the foil, if there are any.

        They would if a cheapest plan of their model is a foil. Also returns whether that is sure.
        """
        foils = self._foils
        steps = min(_MOST_STEPS, _SHARE_OF_STEPS * self._deadline.nominal_steps)
        limit = self._deadline.limited_to(steps)
        plans: CheapestPlans | None = None
        with suppress(BudgetError):
            for lacked in _smallest_sets(foils.feature_bits):
                if not foils.are_exact:
                    return (), False  # a reason that might be false is worse than none
                limit.spend(_STEPS_PER_SET)
                limit.check()
                _, foil_cost = foils.of(~lacked, limit)
                if foil_cost == math.inf:
                    continue
                # Setting this task up takes as long as many sets, so it waits until it is needed.
                if plans is None:
                    before = limit.steps
                    plans = self._plans_with(TaskChange())
                    limit.work_limit += limit.steps - before
                if not plans.are_exact:
                    return (), False
                if foil_cost <= plans.of(~lacked, limit)[1] * (1 + 1e-9):
                    return known_in(lacked, self._scenario.prior.features), True
            return (), True
        return (), False

    def _keep_to_the_leg(self) -> None:
        scenario = self._scenario
        actions = self._request.actions
        states = scenario.walk(actions, self._request.start, to_goal=False)
        leg = next(parts_of(scenario.site, actions, states), None)
        if leg is None or not leg.stop:
            return  # it ends where it began, so only the whole task gives it a purpose
        self._goal = Junction(True, tuple(Literal(fact) for fact in sorted(leg.stop)))
        self._later_steps = actions[leg.end :]
        if others := sorted(scenario.models.schemas.keys() - set(scenario.site.moves)):
            self._outside_the_leg = (StepPattern(actions=tuple(others)),)

    def _plans_with(self, change: TaskChange) -> CheapestPlans:
        change = replace(change, banned=change.banned + self._outside_the_leg)
        task = changed_task(self._scenario, change, self._goal)
        return self._solve(task, self._request.start, self._deadline)


def _robots_plan(plans: CheapestPlans, deadline: Deadline) -> tuple[str, ...] | None:
    actions, cost = plans.of(ROBOT, deadline)
    if cost < math.inf:
        return actions
    if not plans.are_exact:
        raise BudgetError("the time limit is too short to prove that there is no such plan")
    return None


def _smallest_sets(bits: Sequence[int]) -> Iterator[int]:
    """Single features, then pairs and so on, as long as all of a size can be tried."""
    count = 0
    for size in range(1, len(bits) + 1):
        count += math.comb(len(bits), size)
        if count > _MOST_SETS:
            return
        yield from map(sum, combinations(bits, size))


def _pattern(row: dict[str, Any]) -> StepPattern:
    return StepPattern(**{key: tuple(map(str, names)) for key, names in row.items()})
