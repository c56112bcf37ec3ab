"""A tiny task that calls every kernel once."""

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.deadline import Deadline
from trust_planner.planning.expectations.abstractions import Abstractions, Projection
from trust_planner.planning.expectations.counting import Counting
from trust_planner.planning.expectations.patterns import View
from trust_planner.planning.kernels.keyset import enlarged_keyset
from trust_planner.planning.request import Request
from trust_planner.planning.solver import Solver
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.greedy import greedy_plan
from trust_planner.scenario.grounding.task import ground
from trust_planner.scenario.pddl.reader import read_domain, read_problem
from trust_planner.scenario.scenario import Scenario

_DOMAIN = """(define (domain steps) (:predicates (at ?x))
  (:action go :parameters (?x ?y) :precondition (at ?x) :effect (and (not (at ?x)) (at ?y))))"""
_PROBLEM = "(define (problem walk) (:objects a b c) (:init (at a)) (:goal (at c)))"


def exercise_kernels() -> None:
    domain, deadline = read_domain(_DOMAIN, "warm-up"), Deadline()
    problem = read_problem(_PROBLEM, "warm-up", domain)
    scenario = Scenario("warm-up", domain, problem, (), Belief((), np.ones(1)))
    encoding = Encoding(ground(scenario.models), scenario.start, deadline)
    solver = Solver(scenario, encoding, Counting(encoding, 2.0, 1.0), 1.0)
    list(solver.plans(Request(scenario.start, scenario.prior, "active"), deadline))
    greedy_plan(encoding, encoding.pack(scenario.start), deadline)
    projection = Projection(Abstractions(encoding), (View(0, (0, 1, 2), 3),), deadline)
    projection.distances(encoding.machine.moves["cost"].copy(), spend=True)
    space = solver.space(scenario.start, deadline)
    space.find_likeness(np.zeros(len(space.keys), np.int64), deadline)
    graph = StateGraph.of(encoding, 0, useful=True)
    graph.steps_from(space.keys[0])
    enlarged_keyset(graph.arrays.states, 2 * graph.capacity)
