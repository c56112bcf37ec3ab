"""Finding a relaxed graph that holds some states and their plans, and keeping it for the next."""

from contextlib import suppress

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import WorkLimitError
from trust_planner.planning.estimates.relaxation import ResourceRelaxation
from trust_planner.planning.estimates.relaxed_graph import Extent, RelaxedGraph
from trust_planner.planning.estimates.relaxed_planner import RelaxedPlanner
from trust_planner.planning.kernels.compiled import INFINITE, Ints
from trust_planner.planning.search.greedy import quick_plan
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass

_MOST_NODES_OF_WHOLE_GRAPH = 60_000
_MOST_NODES_NEAR_PLAN = 30_000


class RelaxedPlanners:
    def __init__(self, everyone: ModelClass, assumes_a_way: bool = False) -> None:
        self._relaxation = ResourceRelaxation(everyone, assumes_a_way)
        self._whole: RelaxedPlanner | None = None
        self._is_too_large = False

    def around(
        self, states: Ints, deadline: Deadline, improving_steps: float
    ) -> RelaxedPlanner | None:
        """A planner whose graph has these states. None if the last of them leads to no goal.

        Where the whole graph is too large, it may spend `improving_steps` on a better part of it.
        """
        whole = self._whole
        if whole is not None and whole.graph.holds(states):
            if whole.graph.allow_for(whole.graph.locate(states)[1]):
                self._whole = None  # its labels are stale, should the time run out
                self._whole = RelaxedPlanner(whole.graph, deadline)
            return self._whole
        self._whole = None
        if not self._is_too_large:
            extent = Extent(states, (), _MOST_NODES_OF_WHOLE_GRAPH)
            graph = RelaxedGraph(self._relaxation, extent, deadline)
            if graph.is_whole:
                self._whole = _planner_in(graph, states, deadline)
                return self._whole
            self._is_too_large = True
        return self._near_a_plan(states, deadline, improving_steps)

    def _near_a_plan(
        self, states: Ints, deadline: Deadline, improving_steps: float
    ) -> RelaxedPlanner | None:
        """Around a quick plan, then around the best plan within that, for as long as it gains."""
        extent = self._around_a_quick_plan(states, deadline)
        if extent is None:
            return None
        best = _planner_in(RelaxedGraph(self._relaxation, extent, deadline), states, deadline)
        improving = deadline.limited_to(improving_steps)
        cost_before = INFINITE
        with suppress(WorkLimitError):
            while (cost := int(best.least_costs(states[:1], deadline)[0])) < cost_before:
                plans = best.best_plans(states[0], 1.0, 1)
                if plans is None:
                    break
                path = plans.cheapest()
                seeds = np.vstack([states, plans.states[plans.edges["target"][path]]])
                extent = Extent(seeds, plans.moves[path].tolist(), _MOST_NODES_NEAR_PLAN)
                graph = RelaxedGraph(self._relaxation, extent, improving)
                best = _planner_in(graph, states, improving)
                cost_before = cost
        return best

    def _around_a_quick_plan(self, states: Ints, deadline: Deadline) -> Extent | None:
        robot = self._relaxation.robot

        def new_graph() -> StateGraph:
            return self._relaxation.graph(robot.allowed, robot.in_sets)

        start = self._relaxation.split(states[-1:])[0][0]
        actions = quick_plan(robot, new_graph, start, deadline)
        if actions is None:
            return None
        seeds = np.array([*states, *new_graph().follow(start, actions)])
        move_numbers = {move.action: number for number, move in enumerate(robot.encoding.moves)}
        return Extent(seeds, [move_numbers[action] for action in actions], _MOST_NODES_NEAR_PLAN)


def _planner_in(graph: RelaxedGraph, states: Ints, deadline: Deadline) -> RelaxedPlanner:
    graph.allow_for(graph.locate(states)[1])
    return RelaxedPlanner(graph, deadline)
