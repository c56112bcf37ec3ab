"""A whole `Plan` from its actions and words, with one back end's expectations."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from trust_planner.belief.belief import Belief
from trust_planner.deadline import Deadline
from trust_planner.planning.expectations.backend import Backend
from trust_planner.planning.expectations.cache import ExpectationCache
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.plan import Expectations, Plan, Step, mean_chances
from trust_planner.planning.request import Request
from trust_planner.planning.scoring.differences import Differences
from trust_planner.planning.scoring.reasons import (
    FindDifference,
    with_expected_action,
    with_more_words,
    with_reason,
    with_sentences,
)
from trust_planner.planning.scoring.scores import watch
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.scenario import Scenario


class InvalidPlanError(Exception):
    """A plan from an estimate is not one that the robot can carry out."""


class Scorer:
    def __init__(
        self,
        scenario: Scenario,
        everyone: ModelClass,
        backend: Backend,
        differences: Differences | None = None,
        adds_words: bool = False,
    ) -> None:
        """With `adds_words`, a spoken step may be given features that the search did not know."""
        self._adds_words = adds_words
        self.scenario = scenario
        self.encoding = everyone.encoding
        self._backend = backend
        self._robot = everyone.robot
        self.cache = ExpectationCache(everyone, scenario.prior.features, backend)
        self._differences = differences or Differences(everyone, scenario.prior.features, backend)
        self._last: tuple[object, list[Ints]] = None, []

    def states_along(self, start: State, actions: Sequence[str]) -> list[Ints]:
        """The packed start, and the state after each action. One that does not apply is idle."""
        key = (start, tuple(actions))
        if self._last[0] != key:
            robot = StateGraph.past_goals(self._robot)
            states = [self.encoding.pack(start)]
            for action in actions:
                number = self.encoding.action_numbers.get(action, -1)
                states.append(robot.steps_from(states[-1]).get(number, states[-1]))
            self._last = key, states
        return self._last[1]

    def expectations_along(
        self, request: Request, actions: Sequence[str], deadline: Deadline
    ) -> dict[int, Expectations]:
        """By the index of each step that somebody sees."""
        states = self.states_along(request.start, actions)
        seen = [index for index, action in enumerate(actions) if any(request.sees(action))]
        entries = self.cache.of([states[index] for index in seen], deadline)
        return {index: entry.expectations for index, entry in zip(seen, entries, strict=True)}

    def unscored(self, request: Request, actions: Sequence[str]) -> Plan:
        states = self.states_along(request.start, actions)
        # A given plan has been checked, and may have idle steps.
        if request.actions is None and self.encoding.resources:
            arrives = StateGraph.of(self._robot, useful=False).is_goal(states[-1])
            if not arrives or any(one is other for one, other in pairwise(states)):
                raise InvalidPlanError
        along = zip(actions, states, strict=False)
        steps = tuple(
            Step(action=action, cost=self.encoding.cost(action, state)) for action, state in along
        )
        return Plan(
            strategy=request.strategy,
            steps=steps,
            cost=math.fsum(step.cost for step in steps),
            start=request.start,
            prior=self.scenario.prior,
            beliefs_before=request.beliefs,
            beliefs_after=request.beliefs,
            quality="unscored",
            gap=None,
            backend=self._backend.name,
        )

    def scored(
        self,
        request: Request,
        actions: Sequence[str],
        told: tuple[str, ...],
        words: Sequence[tuple[str, ...]],
        deadline: Deadline,
    ) -> Plan:
        """The plan with its steps' scores and sentences, after these statements."""
        scenario = self.scenario
        plan = self.unscored(request, actions)
        if not plan.beliefs_before:  # nobody is surprised
            unsurprising = partial(replace, explicability=1.0, expectedness=1.0, knows=plan.knows)
            return replace(plan, steps=tuple(map(unsurprising, plan.steps)))
        first = tuple(scenario.learning.told(belief, told) for belief in plan.beliefs_before)
        beliefs = list(first)
        states = self.states_along(plan.start, actions)
        steps = []
        said = [name for step_words in words for name in step_words]
        along = self.expectations_along(request, actions, deadline)
        knows = None
        for index, step in enumerate(plan.steps):
            step = replace(step, reason_features=words[index] if words else ())
            seeing = [watcher for watcher, sees in enumerate(request.sees(step.action)) if sees]
            before = tuple(beliefs[watcher] for watcher in seeing)
            if not before:
                step = replace(step, explicability=1.0, expectedness=1.0)
            else:
                expected = along[index]
                knows = None
                if plan.strategy == "spoken" and self._adds_words:
                    step = self._with_more_words(request, step, expected, before, said)
                (watched,) = watch([step], [expected], before, scenario.learning)
                find = self.finder(states[index], actions[index:], deadline)
                step = _in_words(request)(watched.step, expected, before, scenario, find)
                for watcher, belief in zip(seeing, watched.after, strict=True):
                    beliefs[watcher] = belief
            if len(seeing) < len(beliefs):
                knows = knows or mean_chances(beliefs)
                step = replace(step, knows=knows)
            steps.append(step)
        return replace(
            plan,
            steps=tuple(steps),
            statement_features=told,
            beliefs_before=first,
            beliefs_after=tuple(beliefs),
        )

    def _with_more_words(
        self,
        request: Request,
        step: Step,
        expected: Expectations,
        beliefs: Sequence[Belief],
        said: list[str],
    ) -> Step:
        """`said` has the plan's features so far, and gets the new ones."""
        settings = self.scenario.settings
        in_all = request.max_statements or math.inf
        if request.leg and request.leg.sentences_left is not None:
            in_all = request.leg.sentences_left
        room = min(in_all - len(said), settings.sentences_at_once - len(step.reason_features))
        barred = set(step.reason_features if request.leg else said)
        if request.leg and request.is_seen_by_stranger(step.action):
            barred |= request.leg.private
        longer = with_more_words(step, expected, beliefs, barred, room, settings)
        said += [name for name in longer.reason_features if name not in step.reason_features]
        return longer

    def finder(self, state: Ints, actions: Sequence[str], deadline: Deadline) -> FindDifference:
        """For a robot that has these actions left."""
        return partial(self._differences.find, state=state, robot_plan=actions, deadline=deadline)


def _in_words(request: Request) -> Callable[..., Step]:
    if request.leg:
        return with_expected_action
    return with_sentences if request.strategy == "spoken" else with_reason
