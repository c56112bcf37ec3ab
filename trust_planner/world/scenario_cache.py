"""The scenarios, planners and policies that one process keeps warm."""

import time
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakSet

from cachetools import LRUCache

from trust_planner.belief.by_model import ByModel
from trust_planner.belief.learning import BeliefSettings
from trust_planner.errors import InputError, ScenarioFilesError
from trust_planner.planning.choices import DEFAULT_MEMORY_LIMIT
from trust_planner.planning.plan import Expectations
from trust_planner.planning.planner import Planner
from trust_planner.scenario.legs import Stop
from trust_planner.scenario.load import load_scenario
from trust_planner.scenario.pddl.syntax import action_text
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.news import news_in
from trust_planner.world.route import PlannedRoute, ScenarioRef, State, Transition
from trust_planner.world.signature import Signature, is_fresh, signature_of
from trust_planner.world.world import World, WorldChange, changed_scenario

T = TypeVar("T")
SIZES = {"file": 32, "planner": 8, "route": 64, "policy": 4}
MAX_STORED_ERROR = 0.03
"""No L goes into a person's record unless its `error` is known to be at most this."""


class StepLikelihoods(NamedTuple):
    """What a person may expect in one state."""

    context: BeliefSettings
    expectations: Expectations

    def likelihood(self, action: str) -> ByModel:
        return self.expectations.of(action).trimmed()


class ScenarioCache:
    """Each thing is made on first use, and again after `refresh` if its files have changed."""

    def __init__(self, backend: str = "auto", memory_limit: int | None = None) -> None:
        self._backend = backend
        self.memory_limit = memory_limit or DEFAULT_MEMORY_LIMIT
        self._caches = {name: LRUCache[Hashable, Any](size) for name, size in SIZES.items()}
        self._adopted: dict[str, Scenario] = {}
        self._met: WeakSet[PlannedRoute] = WeakSet()

    def loaded(self, kind: str, path: str, load: Callable[[str], Any]) -> tuple[Any, Signature]:
        """What `load` makes of a file, and the signature of every file that it read."""

        def make() -> tuple[Any, Signature]:
            began = time.time_ns()
            loaded = load(path)
            return loaded, signature_of(loaded.files, began)

        return self._kept(kind, path, make)

    def refresh(self) -> None:
        """Call it between jobs, so that each job sees one version of a file."""
        for cache in (self._caches["file"], self._caches["policy"]):
            for path in [path for path, (_, signature) in cache.items() if not is_fresh(signature)]:
                del cache[path]

    def signature(self, ref: ScenarioRef) -> Signature:
        return self.loaded("file", ref.path, _load_scenario)[1]

    def scenario(self, ref: ScenarioRef) -> Scenario:
        if ref.key in self._adopted:
            return self._adopted[ref.key]
        if not ref.path:
            raise _made_in_python()
        scenario: Scenario = self.loaded("file", ref.path, _load_scenario)[0]
        if ref.key and ref.key != scenario.key:
            raise _made_in_python()
        return changed_scenario(scenario, replace(ref, path="", key=""))

    def planner(self, ref: ScenarioRef) -> Planner:
        return self.planner_of(self.scenario(ref))

    def planner_of(self, scenario: Scenario) -> Planner:
        make = partial(Planner, scenario, self._backend, self.memory_limit)
        return self._kept("planner", scenario.key, make)

    def adopt(self, given: Scenario | Planner) -> ScenarioRef:
        """Give a ref to a scenario that was made in Python, and use its planner if it has one."""
        scenario = given.scenario if isinstance(given, Planner) else given
        if isinstance(given, Planner):
            self._kept("planner", scenario.key, lambda: given)
        self._adopted[scenario.key] = scenario
        return ScenarioRef(
            str(scenario.files[0].absolute()) if scenario.files else "", key=scenario.key
        )

    def lasting_ref(self, given: Scenario | Planner) -> ScenarioRef:
        """As `adopt`. A scenario that is its file but for news gets a ref for any process."""
        adopted = self.adopt(given)
        scenario = self._adopted[adopted.key]
        if news := news_in(scenario):
            with suppress(InputError):
                before = self.scenario(ScenarioRef(adopted.path)).fixed_facts
                after = scenario.fixed_facts
                added = tuple(sorted(after - before))
                dropped = tuple(sorted(before - after))
                ref = ScenarioRef(adopted.path, add_facts=added, drop_facts=dropped, news=news)
                if self.scenario(ref).key == scenario.key:
                    return ref
        return adopted

    def renewed(self, route: PlannedRoute) -> ScenarioRef:
        """An adopted scenario of its name, or else its file, if the route is the same there."""
        path = route.ref.path
        adopted = reversed(self._adopted.values())
        refs = [
            ScenarioRef(path, key=scenario.key)
            for scenario in adopted
            if scenario.name == route.scenario
        ]
        for ref in [*refs, ScenarioRef(path)]:
            with suppress(InputError):
                again = self.route(ref, route.start, (step.action for step in route.transitions))
                if again.transitions == route.transitions:
                    return ref
        raise _made_in_python()

    def changed(
        self, ref: ScenarioRef, state: State | None, change: WorldChange
    ) -> tuple[ScenarioRef, State]:
        """The ref and the state after a change. None is the problem's start state."""
        world = World.from_ref(ref, self.scenario(ref).start if state is None else state)
        world = world.changed(self.scenario(ScenarioRef(ref.path, key=ref.key)), change)
        return replace(world.ref(ref.path), key=ref.key), world.state

    def settings(self, key: str, ref: ScenarioRef | None, feature: str) -> BeliefSettings:
        """Those of the adopted scenario with that key, or else of the ref."""
        if key:
            ref = ScenarioRef("", key=key)
        if not ref:
            raise InputError("feedback about a feature needs a scenario or a plan.")
        return self.scenario(ref).learning

    def likelihoods(
        self, ref: ScenarioRef, state: State, stop: Stop | None, time_limit: float = 30.0
    ) -> StepLikelihoods:
        scenario = self.scenario(ref)
        expectations = self.planner(ref).expectations(state, time_limit, MAX_STORED_ERROR, stop)
        return StepLikelihoods(scenario.learning, expectations)

    def transition(self, ref: ScenarioRef, state: State, action: str) -> Transition:
        scenario = self.scenario(ref)
        after = scenario.apply(state, action)
        added = tuple(sorted(after - state))
        removed = tuple(sorted(state - after))
        return Transition(action_text(action), added, removed, scenario.is_goal(after))

    def route(
        self, ref: ScenarioRef, start: State, actions: Iterable[str], strategy: str = "given"
    ) -> PlannedRoute:
        scenario = self.scenario(ref)
        actions = tuple(actions)
        is_by_legs = scenario.site.is_by_legs(strategy)

        def walk() -> PlannedRoute:
            transitions = []
            state = start
            for action in actions:
                transitions.append(self.transition(ref, state, action))
                state = transitions[-1].applied_to(state)
            site = scenario.site if is_by_legs else None
            return PlannedRoute(scenario.name, ref, start, tuple(transitions), site=site)

        return self._kept("route", (scenario.key, ref, start, actions, is_by_legs), walk)

    def is_new(self, route: PlannedRoute) -> bool:
        """Whether this is the first time that it is asked of this route."""
        new = route not in self._met
        self._met.add(route)
        return new

    def shrink(self) -> None:
        """Keep only the last planner and policy."""
        for name in ("planner", "policy"):
            while len(self._caches[name]) > 1:
                self._caches[name].popitem()

    def _kept(self, kind: str, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._caches[kind]:
            self._caches[kind][key] = make()
        return cast(T, self._caches[kind][key])


def _load_scenario(path: str) -> Scenario:
    try:
        return load_scenario(path)
    except InputError as error:
        raise ScenarioFilesError(str(error)) from None


def _made_in_python() -> InputError:
    return InputError(
        "that plan's scenario was changed in Python, or its files have changed since. "
        "Give the same scenario with the feedback."
    )
