"""The cheapest plans of one task from one start, in any model: all that a question searches for."""

import math
from collections.abc import Sequence
from functools import partial

from trust_planner.deadline import Deadline
from trust_planner.planning.schedule import Schedule
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph
from trust_planner.questions.foils import Foil, FoilRequest, find_foil
from trust_planner.questions.snapshot import Course
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.grounding.task import ground
from trust_planner.scenario.scenario import Scenario


class ScheduledPlans:
    """It shares no table with a planner, so it may run in any thread."""

    def __init__(self, scenario: Scenario, start: State, deadline: Deadline) -> None:
        self._encoding = Encoding(ground(scenario.models), start)
        schedule = Schedule(scenario, self._encoding, "counting")
        self._everyone = schedule.everyone
        self._start = self._encoding.pack(start)
        self._paths, self.are_exact = schedule.shortest_paths(self._start[None], deadline)
        self.feature_bits: Sequence[int] = sorted(self._everyone.features_of())

    def of(self, model: int, deadline: Deadline) -> tuple[tuple[str, ...], float]:
        actions = self._paths.cheapest(model, self._start, deadline)
        if actions is None:
            return (), math.inf
        graph = StateGraph.past_goals(self._everyone.only(model))
        cost = graph.cost_along(self._start, actions) / self._encoding.scale
        return tuple(self._encoding.actions[action] for action in actions), cost


def search_foil(scenario: Scenario, request: FoilRequest, deadline: Deadline) -> Foil:
    return find_foil(scenario, request, ScheduledPlans, deadline)


def course_of(
    scenario: Scenario,
    start: State,
    actions: Sequence[str],
    strategy: str,
    deadline: Deadline,
    goal: str = "",
) -> Course:
    """A plan to ask about, whose searches run in the caller's thread."""
    return Course(
        scenario=scenario,
        start=start,
        actions=tuple(actions),
        search=partial(search_foil, scenario, deadline=deadline),
        strategy=strategy,
        goal=goal,
    )
