"""Which variables to project onto: each goal with what it most depends on, as far as fits."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.packing import Move

_STRONG = 0.2
# For each partition, the least size of a variable that goes before further goals. Which is better
# depends on the domain: a switch may hold a goal back, or only crowd out a second one.
_PARTITIONS = (2, 3, 3)
_MOST_UNCERTAIN = 5  # a projected move splits in two for each effect that may or may not happen


class VariableView(NamedTuple):
    """A variable, with the class of each of its values. Values of one class look alike."""

    variable: int
    classes: tuple[int, ...]
    size: int


Pattern = tuple[VariableView, ...]


class PatternChooser:
    def __init__(self, encoding: Encoding, moves: list[Move], start: list[int]) -> None:
        stored = encoding.layout.stored
        self.full = [
            VariableView(variable, tuple(range(size)), size)
            for variable, size in enumerate(encoding.layout.sizes)
        ]
        self.goal = {
            variable: value
            for variable, value, negated in encoding.goal
            if not negated and variable < stored
        }
        self.uncertain = {
            variable for move in moves for tests, variable, _ in move.changes if tests
        }
        # For each variable and each way to change it: how many moves do, and how many test what.
        totals: Counter[tuple[int, str]] = Counter()
        tested: dict[tuple[int, str], Counter[int]] = defaultdict(Counter)
        stages: dict[int, set[int]] = {
            variable: {start[variable], value} for variable, value in self.goal.items()
        }
        for move in moves:
            before = {variable: value for variable, value, negated in move.tests if not negated}
            for tests, variable, value in move.changes:
                ways = ["any"]
                if self.goal.get(variable) == value:
                    ways.append("to the goal")
                    stages[variable].add(before.get(variable, value))
                if before.get(variable) == start[variable]:
                    ways.append("from the start")
                    stages.get(variable, set()).add(value)
                for way in ways:
                    totals[variable, way] += 1
                    tested[variable, way].update({test[0] for test in move.tests + tests})
        self.needs: dict[int, dict[int, float]] = defaultdict(dict)
        for (variable, way), counts in tested.items():
            strengths = self.needs[variable]
            for other, count in counts.items():
                if other != variable and other < stored:
                    strengths[other] = max(strengths.get(other, 0), count / totals[variable, way])
        self.coarse = {
            variable: self._coarsened(variable, sorted(values))
            for variable, values in stages.items()
        }

    def partitions(self, limit: int) -> list[list[Pattern]]:
        """A few ways to share the goals out among patterns of at most `limit` states."""
        goals = sorted(self.goal)
        found: list[list[Pattern]] = []
        for turn, smallest in enumerate(_PARTITIONS):
            shift = -(-turn * len(goals) // len(_PARTITIONS))
            order = goals[shift:] + goals[:shift]
            partition = list(
                self._partition([self.full[variable] for variable in order], limit, smallest)
            )
            if partition and partition not in found:
                found.append(partition)
            if len(partition) == 1 and all(view == self.full[view[0]] for view in partition[0]):
                return found
        if any(self.coarse[variable] != self.full[variable] for variable in goals):
            found.append(
                list(self._partition([self.coarse[variable] for variable in goals], limit, 2))
            )
        return found

    def _coarsened(self, variable: int, stages: list[int]) -> VariableView:
        """A parcel is where it starts, in hand, where it belongs, or else just elsewhere.

        That is too rough for a variable that moves by itself, such as the robot's place.
        """
        full = self.full[variable]
        carried = any(self.full[other].size > 2 for other in self.needs[variable])
        if not carried or full.size < 2 * (len(stages) + 1):
            return full
        classes = (
            stages.index(value) if value in stages else len(stages) for value in full.classes
        )
        return VariableView(variable, tuple(classes), len(stages) + 1)

    def _partition(self, goals: list[VariableView], limit: int, smallest: int) -> Iterator[Pattern]:
        while goals:
            pattern = self._grown([goals.pop(0)], limit, _STRONG, smallest)
            while goals:
                nearest = max(goals, key=lambda goal: self._coupling(goal.variable, pattern))
                others = [view for view in pattern if view.variable != nearest.variable]
                views = (nearest, self.coarse[nearest.variable])
                view = next((one for one in views if self._fits([*others, one], limit)), None)
                if view is None:
                    break
                goals.remove(nearest)
                pattern = self._grown([*others, view], limit, _STRONG, smallest)
            if self._fits(pattern, limit):
                yield tuple(sorted(self._grown(pattern, limit, 0, 2)))

    def _grown(
        self, pattern: list[VariableView], limit: int, strength: float, smallest: int
    ) -> list[VariableView]:
        """Add what the pattern depends on, the strongest first. Goals wait for their own turn."""
        while True:
            dependencies: Counter[int] = Counter()
            for view in pattern:
                dependencies.update(
                    {
                        needed: weight
                        for needed, weight in self.needs[view.variable].items()
                        if weight > strength
                    }
                )
            for view in pattern:
                del dependencies[view.variable]
            for other, weight in dependencies.most_common():
                view = self.full[other]
                shared = other not in self.goal or (weight >= 1 and view.size > 2)
                if shared and view.size >= smallest and self._fits([*pattern, view], limit):
                    pattern = [*pattern, view]
                    break
            else:
                return pattern

    def _coupling(self, goal: int, pattern: list[VariableView]) -> float:
        strengths = self.needs[goal]
        others = [view.variable for view in pattern]
        return sum(strengths.get(other, 0) + self.needs[other].get(goal, 0) for other in others)

    def _fits(self, pattern: list[VariableView], limit: int) -> bool:
        uncertain = sum(view.variable in self.uncertain for view in pattern)
        return prod(view.size for view in pattern) <= limit and uncertain <= _MOST_UNCERTAIN
