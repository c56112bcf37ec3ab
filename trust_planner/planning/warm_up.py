"""Loading the compiled kernels with a tiny task, so that no time limit pays for compiling them."""

from functools import cache

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.deadline import Deadline
from trust_planner.planning.estimates.estimate import Estimate
from trust_planner.planning.estimates.relaxed_planners import RelaxedPlanners
from trust_planner.planning.expectations.abstractions import BLIND
from trust_planner.planning.expectations.patterns import VariableView
from trust_planner.planning.expectations.place_graph import PlaceGraph
from trust_planner.planning.expectations.projection import Projection
from trust_planner.planning.kernels import distances
from trust_planner.planning.kernels.compiled import finished_mark
from trust_planner.planning.kernels.keyset import enlarged_keyset
from trust_planner.planning.request import Request
from trust_planner.planning.schedule import Schedule
from trust_planner.planning.search.greedy import greedy_plan, quick_plan
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import influential
from trust_planner.scenario.features import Edit, Feature
from trust_planner.scenario.grounding.task import ground
from trust_planner.scenario.pddl.reader import read_domain, read_problem
from trust_planner.scenario.scenario import Scenario

_DOMAIN = """(define (domain steps) (:predicates (at ?x))
  (:action go :parameters (?x ?y) :precondition (at ?x) :effect (and (not (at ?x)) (at ?y))))"""
_PROBLEM = "(define (problem walk) (:objects a b c) (:init (at a)) (:goal (at c)))"


@cache
def warm_up(everything: bool = True) -> None:
    """Load all the kernels, or those that small tasks use. The first run compiles all."""
    domain = read_domain(_DOMAIN, "warm-up")
    deadline = Deadline()
    problem = read_problem(_PROBLEM, "warm-up", domain)
    feature = Feature("goes", "", 0.5, (Edit("remove", "go"),))
    scenario = Scenario("warm-up", domain, problem, (feature,), Belief.from_chances({"goes": 0.5}))
    encoding = Encoding(ground(scenario.models), scenario.start)
    schedule = Schedule(scenario, encoding, "counting")
    request = Request(scenario.start, (scenario.prior,), "spoken")
    list(schedule.exact.plans(request, deadline))
    _run_pattern_databases(schedule, deadline)
    mark = finished_mark()
    if everything or not mark.exists():
        _run_estimates(schedule, deadline)
        _run_a_leg(schedule, deadline)
        _run_the_rest(schedule, deadline)
        mark.touch()


def _run_pattern_databases(schedule: Schedule, deadline: Deadline) -> None:
    """Most small tasks come to use them, though this one is too small."""
    encoding = schedule.encoding
    projection = Projection(encoding, (VariableView(0, (0, 1, 2), 3),), [0], [0], deadline)
    projection.distances(encoding.packed_task.moves["cost"].copy(), spend=True)
    graph = StateGraph.of(schedule.everyone.robot, useful=True)
    nodes = np.empty(graph.capacity, distances.NODE)
    distances.estimate_nodes(graph.arrays, nodes, BLIND, 0, 0)


def _run_estimates(schedule: Schedule, deadline: Deadline) -> None:
    scenario = schedule.scenario
    states = schedule.encoding.pack(scenario.start)[None]
    planner = RelaxedPlanners(schedule.everyone).around(states, deadline, 0)
    assert planner
    plans = planner.best_plans(states[0], 1.0, 1)
    Estimate(scenario, planner, states, plans, (), deadline).refined(2, 1, deadline)


def _run_a_leg(schedule: Schedule, deadline: Deadline) -> None:
    scenario = schedule.scenario
    start = schedule.encoding.pack(scenario.start)
    PlaceGraph(schedule.everyone, scenario.prior.features, 1.0, 1.0).table(
        start, np.arange(1), deadline
    )


def _run_the_rest(schedule: Schedule, deadline: Deadline) -> None:
    """The kernels that only large tasks use."""
    encoding = schedule.encoding
    robot = schedule.everyone.robot
    start = encoding.pack(schedule.scenario.start)
    quick_plan(robot, lambda: StateGraph.of(robot, useful=True), start, deadline)
    greedy_plan(robot, StateGraph.of(robot, useful=True), start, deadline)
    space = schedule.exact.space(schedule.scenario.start, deadline)
    space.find_bisimulation(np.zeros(len(space.keys), np.int64), deadline)
    influential([robot], np.zeros((1, 1)), 0, 0)
    graph = StateGraph.of(robot, useful=True)
    enlarged_keyset(graph.arrays.states, 2 * graph.capacity)
