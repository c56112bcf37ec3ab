"""A site's stops, and the places from which the robot may be on its way to one."""

from trust_planner.planning.schedule import Schedule
from trust_planner.planning.states.graph import StateGraph
from trust_planner.scenario.grounding.numbers import split_state
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.legs import Stop
from trust_planner.scenario.pddl.syntax import Atom

_MOST_PLACES = 5000


def stops_of_site(schedule: Schedule) -> list[Stop]:
    """Where the robot can do something but move. With only moves, it may be sent anywhere."""
    task = schedule.encoding.task
    site = schedule.scenario.site
    reached: set[int] = set()
    needs: set[tuple[int, ...]] = {task.goal[1]}
    has_tasks = False
    for move in schedule.encoding.moves:
        operator = task.operators[move.operator]
        if not operator.models.has_robot:
            continue
        if site.is_move(operator.action):
            reached.update(effect for _, effect in operator.effects if not effect & 1)
        else:
            needs.add(operator.preconditions)
            has_tasks = True
    groups = [reached.intersection(need) for need in needs]
    if not has_tasks:
        groups = [{literal} for literal in reached]
    stops = {frozenset(task.facts[literal >> 1] for literal in group) for group in groups if group}
    return sorted(stops, key=sorted)


def states_at_places(schedule: Schedule, start: State) -> list[State]:
    """One for each place that moves lead to, with the start's numbers, such as its charge."""
    encoding = schedule.encoding
    site = schedule.scenario.site
    robot = StateGraph.past_goals(schedule.everyone.robot)
    numbers = {fact for fact in start if fact.startswith("(= ")}
    unchanging = start - encoding.facts_in(encoding.pack(start))
    states = [start]
    seen = {_facts(start)}
    for state in states:
        for action, packed in robot.steps_from(encoding.pack(state)).items():
            after = unchanging | encoding.facts_in(packed)
            is_new = _facts(after) not in seen and len(states) < _MOST_PLACES
            if is_new and site.is_move(encoding.actions[action]):
                seen.add(_facts(after))
                states.append(
                    frozenset(fact for fact in after if not fact.startswith("(= ")) | numbers
                )
    return states


def _facts(state: State) -> frozenset[Atom]:
    return frozenset(split_state(state)[0])
