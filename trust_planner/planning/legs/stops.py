"""The task of reaching one stop by moves alone. Its tables are kept from errand to errand."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from trust_planner.deadline import Deadline
from trust_planner.planning.plan import Expectations
from trust_planner.planning.schedule import Schedule
from trust_planner.planning.states.encoding import Encoding
from trust_planner.scenario.grounding.model_sets import ALL
from trust_planner.scenario.grounding.numbers import as_sum, split_state
from trust_planner.scenario.grounding.operator_cache import OperatorCache
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.grounding.task import GroundTask
from trust_planner.scenario.legs import Stop
from trust_planner.scenario.pddl.syntax import TRUE, Atom, text_of, value_text
from trust_planner.scenario.scenario import Scenario

_KEPT_STOPS = 128
_KEPT_BYTES = 2**29

_Key = tuple[str, str, Stop]
# A scenario shares its operator cache with its changed copies, so these last as long as any does.
_kept: WeakKeyDictionary[OperatorCache, LRUCache[_Key, Schedule]] = WeakKeyDictionary()
_lock = threading.Lock()


class StopTasks:
    def __init__(self, scenario: Scenario, task: GroundTask, backend: str) -> None:
        self._task = task
        self._backend = backend
        self._operators = [
            operator for operator in task.operators if scenario.site.is_move(operator.action)
        ]
        self._owner = scenario.operator_cache
        # β keeps the whole scenario's default. The errand's goal plays no part.
        settings = replace(
            scenario.settings, rationality=task.rationality(scenario.settings.rationality)
        )
        problem = replace(scenario.problem, goal=TRUE)
        self._scenario = replace(
            scenario, problem=problem, settings=settings, operator_cache=OperatorCache()
        )

    def relevant(self, state: State) -> State:
        """Without what no move reads or changes, such as where the parcels are."""
        facts, numbers = split_state(state)
        values = [value_text(term, numbers[term]) for term in self._atoms & numbers.keys()]
        return frozenset([*map(text_of, facts & self._atoms), *values])

    def expectations(
        self, stop: Stop, state: State, max_error: float, deadline: Deadline
    ) -> Expectations:
        start = self.relevant(state)
        with self.schedule(stop, start) as schedule:
            return schedule.expectations(schedule.encoding.pack(start), max_error, deadline)

    @contextmanager
    def schedule(self, stop: Stop, start: State) -> Iterator[Schedule]:
        """For a `relevant` start. While it is in use, no planner in another thread can have it."""
        key = (self._scenario.key, self._backend, stop)
        with _lock:
            kept = _kept.setdefault(self._owner, LRUCache(_KEPT_BYTES, _size))
            schedule = kept.pop(key, None)
        if schedule is None or schedule.encoding.values_of(start) is None:
            with _lock:
                others = [kept[other] for other in list(kept) if other[:2] == key[:2]]
            schedule = self._new_schedule(stop, start, others)
        try:
            yield schedule
        finally:
            with _lock:
                kept[key] = schedule

    def _new_schedule(self, stop: Stop, start: State, others: Iterable[Schedule]) -> Schedule:
        """`others` are for other stops in the same world. Their moves are encoded already."""
        encodings = (schedule.encoding for schedule in others)
        encoding = next((known for known in encodings if known.values_of(start) is not None), None)
        if encoding is None:
            encoding = Encoding(
                replace(self._task, operators=self._operators, goal=(ALL, ())), start
            )
        goal = stop.intersection(encoding.task.facts)
        return Schedule(self._scenario, encoding.with_goal(goal), self._backend, assumes_a_way=True)

    @cached_property
    def _atoms(self) -> set[Atom]:
        """The facts and the numbers that a move or a rule reads or changes."""
        task = self._task
        literals = [literal for rule in task.rules for literal in rule.body]
        amounts = []
        atoms = set()
        for operator in self._operators:
            literals += operator.preconditions
            amounts.append(operator.cost)
            for condition, effect in operator.effects:
                literals += (*condition, effect)
            for update in operator.updates:
                literals += update.condition
                amounts.append(update.amount)
                atoms.add(update.term)
        facts = {literal >> 1 for literal in literals}
        amounts += [task.comparisons[fact] for fact in facts & task.comparisons.keys()]
        atoms.update(task.facts[fact] for fact in facts)
        atoms.update(term for amount in amounts for term, _ in as_sum(amount).terms)
        return atoms


def _size(schedule: Schedule) -> int:
    return min(_KEPT_BYTES, max(_KEPT_BYTES // _KEPT_STOPS, schedule.nbytes))
