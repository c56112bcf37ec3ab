"""Where a feature shows: the action that it forbids, allows or prices differently."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from cachetools import LRUCache, cachedmethod

from trust_planner.deadline import Deadline
from trust_planner.planning.expectations.backend import ShortestPaths
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass, bits_of
from trust_planner.scenario.grounding.model_sets import ROBOT


class Difference(NamedTuple):
    action: str
    is_own: bool
    """Whether the robot will do it. Otherwise the person expects it to."""


class Differences:
    def __init__(self, everyone: ModelClass, names: Sequence[str], backend: ShortestPaths) -> None:
        self._everyone = everyone
        self._encoding = everyone.encoding
        self._backend = backend
        self._bits = {name: 1 << bit for bit, name in enumerate(names)}
        self._classes = LRUCache[int, ModelClass](64)
        self._found = LRUCache[object, Difference | None](1024)

    def find(
        self,
        feature: str,
        lacked: Sequence[str],
        state: Ints,
        robot_plan: Sequence[str],
        deadline: Deadline,
    ) -> Difference | None:
        """On the plan of someone who lacks the feature and those others, or else on the robot's."""
        key = feature, tuple(lacked), state.tobytes(), tuple(robot_plan)
        if key not in self._found:
            bit = self._bits[feature]
            numbers = self._encoding.action_numbers
            model = ~(bit | sum(self._bits[name] for name in lacked))
            steps = [numbers[action] for action in robot_plan if action in numbers]
            found = next(self._in_order(bit, model, state, steps, deadline), None)
            self._found[key] = found and Difference(self._encoding.actions[found[0]], found[1])
        return self._found[key]

    def _in_order(
        self, bit: int, model: int, state: Ints, robot_plan: list[int], deadline: Deadline
    ) -> Iterator[tuple[int, bool]]:
        """Where it shows, the most telling first. A person expects their dearer plans too."""
        cheapest = self._backend.cheapest(model, state, deadline) or []
        expected = list(self._differing(cheapest, state, model, bit))
        yield from ((action, False) for action in expected if action not in robot_plan)
        yield from ((action, True) for action in self._differing(robot_plan, state, ROBOT, bit))
        yield from ((action, False) for action in expected)
        graph = StateGraph.of(self._class_of(model), useful=True)
        others = []
        for action, after in graph.steps_from(state).items():
            if action not in robot_plan[:1] and (
                rest := self._backend.cheapest(model, after, deadline)
            ):
                others.append([action, *rest])
        for plan in sorted(others, key=lambda plan: graph.cost_along(state, plan)):
            yield from ((action, False) for action in self._differing(plan, state, model, bit))

    def _differing(self, actions: list[int], state: Ints, model: int, bit: int) -> Iterator[int]:
        """The actions of the model's plan that would go otherwise with that feature flipped."""
        touched = self._touched[bit] if not self._everyone.features_in_rules else set(actions)
        last = max((index for index, action in enumerate(actions) if action in touched), default=-1)
        one, other = (
            StateGraph.past_goals(self._class_of(either)) for either in (model, model ^ bit)
        )
        for action, before in zip(actions[: last + 1], one.follow(state, actions), strict=False):
            if action in touched and one.outcome(before, action) != other.outcome(before, action):
                yield action

    @cachedmethod(lambda self: self._classes)
    def _class_of(self, model: int) -> ModelClass:
        return self._everyone.only(model)

    @cached_property
    def _touched(self) -> dict[int, set[int]]:
        """By feature: the actions that it may change."""
        touched = defaultdict(set)
        encoding = self._encoding
        bits = [bits_of(model_set.features) for model_set in encoding.model_sets]
        for move, model_set in zip(encoding.moves, encoding.move_model_sets.tolist(), strict=False):
            for bit in bits[model_set]:
                touched[bit].add(move.action)
        return touched
