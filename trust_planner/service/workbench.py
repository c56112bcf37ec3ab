"""The scenarios, planners and policies that one process keeps warm."""

import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakSet

from trust_planner.errors import InputError
from trust_planner.people.following import Sight
from trust_planner.people.plans import Course, Move, State, World
from trust_planner.planning.planner import Planner
from trust_planner.scenario.load import load_scenario
from trust_planner.scenario.pddl.syntax import action_text, text_of
from trust_planner.scenario.scenario import Scenario
from trust_planner.service.signature import Signature, is_fresh, signature_of

T = TypeVar("T")
SHELF_SIZES = {"file": 32, "world": 32, "planner": 8, "course": 64, "policy": 4}


class Workbench:
    """Each thing is made on first use, and again after `refresh` if its files have changed."""

    def __init__(self, backend: str = "auto", memory_limit: int | None = None) -> None:
        self._options: dict[str, Any] = {"backend": backend}
        if memory_limit:
            self._options["memory_limit"] = memory_limit
        self._shelves: dict[str, OrderedDict[Hashable, Any]] = {
            name: OrderedDict() for name in SHELF_SIZES
        }
        self._adopted: dict[str, Scenario] = {}
        self._met: WeakSet[Course] = WeakSet()

    def loaded(self, shelf: str, path: str, load: Callable[[str], Any]) -> tuple[Any, Signature]:
        """What `load` makes of a file, and the signature of every file that it read."""

        def make() -> tuple[Any, Signature]:
            began, loaded = time.time_ns(), load(path)
            return loaded, signature_of(loaded.files, began)

        return self._kept(shelf, path, make)

    def refresh(self) -> None:
        """Call it between jobs, so that each job sees one version of a file."""
        for shelf in (self._shelves["file"], self._shelves["policy"]):
            for path in [path for path, (_, signature) in shelf.items() if not is_fresh(signature)]:
                del shelf[path]

    def signature(self, world: World) -> Signature:
        return self.loaded("file", world.path, load_scenario)[1]

    def scenario(self, world: World) -> Scenario:
        if world.key in self._adopted:
            return self._adopted[world.key]
        if not world.path:
            raise _made_in_python()
        scenario: Scenario = self.loaded("file", world.path, load_scenario)[0]
        if world.key and world.key != scenario.key:
            raise _made_in_python()
        return self._kept("world", (world, scenario), lambda: _in_world(scenario, world))

    def planner(self, world: World) -> Planner:
        scenario = self.scenario(world)
        return self._kept("planner", scenario.key, lambda: Planner(scenario, **self._options))

    def adopt(self, given: Scenario | Planner) -> World:
        """Give a world to a scenario that was made in Python, and use its planner if it has one."""
        scenario = given.scenario if isinstance(given, Planner) else given
        if isinstance(given, Planner):
            self._kept("planner", scenario.key, lambda: given)
        self._adopted[scenario.key] = scenario
        return World(str(scenario.files[0].absolute()) if scenario.files else "", key=scenario.key)

    def changed(
        self, world: World, state: State | None, goal: str, add: Iterable[str], drop: Iterable[str]
    ) -> tuple[World, State]:
        """Split changes into the state and the world, which keeps their net effect alone."""
        scenario = self.scenario(world)
        if not (goal or add or drop):
            return world, scenario.start if state is None else state
        changed = scenario.changed(state, goal, add, drop)
        first = self.scenario(World(world.path, world.problem))
        before, after = _fixed_facts(first), _fixed_facts(changed)
        return replace(
            world,
            goal=goal or world.goal,
            add_facts=tuple(sorted(after - before)),
            drop_facts=tuple(sorted(before - after)),
        ), changed.start

    def sight(self, world: World, state: State, time_limit: float = 30.0) -> Sight:
        scenario = self.scenario(world)
        return Sight(scenario.learning, self.planner(world).expectations(state, time_limit))

    def move(self, world: World, state: State, action: str) -> Move:
        scenario = self.scenario(world)
        after = scenario.apply(state, action)
        added, removed = tuple(sorted(after - state)), tuple(sorted(state - after))
        return Move(action_text(action), added, removed, scenario.is_goal(after))

    def course(self, world: World, start: State, actions: Iterable[str]) -> Course:
        scenario, actions = self.scenario(world), tuple(actions)

        def walk() -> Course:
            moves, state = [], start
            for action in actions:
                moves.append(self.move(world, state, action))
                state = moves[-1].applied_to(state)
            return Course(scenario.name, world, start, tuple(moves))

        return self._kept("course", (scenario.key, world, start, actions), walk)

    def is_new(self, course: Course) -> bool:
        """Whether this is the first time that it is asked of this course."""
        new = course not in self._met
        self._met.add(course)
        return new

    def shrink(self) -> None:
        """Keep only the last planner and policy."""
        for name in ("planner", "policy"):
            while len(self._shelves[name]) > 1:
                self._shelves[name].popitem(last=False)

    def _kept(self, name: str, key: Hashable, make: Callable[[], T]) -> T:
        shelf = self._shelves[name]
        if key not in shelf:
            shelf[key] = make()
            if len(shelf) > SHELF_SIZES[name]:
                shelf.popitem(last=False)
        shelf.move_to_end(key)
        kept: T = shelf[key]
        return kept


def _in_world(scenario: Scenario, world: World) -> Scenario:
    if world.problem:
        scenario = scenario.with_problem(world.problem)
    if world.goal or world.add_facts or world.drop_facts:
        scenario = scenario.changed(None, world.goal, world.add_facts, world.drop_facts)
    return scenario


def _fixed_facts(scenario: Scenario) -> set[str]:
    """The facts and values that no action changes."""
    problem = scenario.problem
    values = {f"(= {text_of(term)} {value!r})" for term, value in problem.values.items()}
    return (set(map(text_of, problem.facts)) - scenario.start) | values


def _made_in_python() -> InputError:
    return InputError(
        "that plan's scenario was changed in Python, or its files have changed since. "
        "Give the same scenario with the feedback."
    )
