"""Which variables to project onto: each goal with what it most depends on, as far as fits."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import prod

from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.packing import Move

_STRONG = 0.2
# For each partition, the least size of a variable that goes before further goals. Which is better
# depends on the domain: a switch may hold a goal back, or only crowd out a second one.
_PARTITIONS = (2, 3, 3)
_MOST_UNCERTAIN = 5  # a projected move splits in two for each effect that may or may not happen

Pattern = tuple[int, ...]


class PatternChooser:
    def __init__(self, encoding: Encoding, moves: list[Move], start: list[int]) -> None:
        self.sizes = encoding.layout.sizes
        stored = encoding.layout.stored
        self.goal = {v: value for v, value, negated in encoding.goal if not negated and v < stored}
        self.uncertain = {v for move in moves for tests, v, _ in move.changes if tests}
        # For each variable and each way to change it: how many moves do, and how many test what.
        totals: Counter[tuple[int, str]] = Counter()
        tested: dict[tuple[int, str], Counter[int]] = defaultdict(Counter)
        for move in moves:
            for tests, variable, value in move.changes:
                ways = ["any"]
                if self.goal.get(variable) == value:
                    ways.append("to the goal")
                if (variable, start[variable], False) in move.tests:
                    ways.append("from the start")
                for way in ways:
                    totals[variable, way] += 1
                    tested[variable, way].update({test[0] for test in move.tests + tests})
        self.needs: dict[int, dict[int, float]] = defaultdict(dict)
        for (variable, way), counts in tested.items():
            own = self.needs[variable]
            for other, count in counts.items():
                if other != variable and other < stored:
                    own[other] = max(own.get(other, 0), count / totals[variable, way])

    def partitions(self, limit: int) -> list[list[Pattern]]:
        """A few ways to share the goals out among patterns of at most `limit` states."""
        goals = sorted(self.goal)
        found: list[list[Pattern]] = []
        for turn, smallest in enumerate(_PARTITIONS):
            shift = -(-turn * len(goals) // len(_PARTITIONS))
            partition = list(self._partition(goals[shift:] + goals[:shift], limit, smallest))
            if partition and partition not in found:
                found.append(partition)
            if len(partition) < 2:
                break
        return found

    def _partition(self, goals: list[int], limit: int, smallest: int) -> Iterator[Pattern]:
        while goals:
            pattern = self._grown([goals.pop(0)], limit, _STRONG, smallest)
            while goals:
                nearest = max(goals, key=lambda goal: self._kinship(goal, pattern))
                if not self._fits([*pattern, nearest], limit):
                    break
                goals.remove(nearest)
                pattern = self._grown([*pattern, nearest], limit, _STRONG, smallest)
            if self._fits(pattern, limit):
                yield tuple(sorted(self._grown(pattern, limit, 0, 2)))

    def _grown(self, pattern: list[int], limit: int, strength: float, smallest: int) -> list[int]:
        """Add what the pattern depends on, the strongest first. Goals wait for their own turn."""
        while True:
            pull: Counter[int] = Counter()
            for variable in pattern:
                pull.update(
                    {
                        u: w
                        for u, w in self.needs[variable].items()
                        if w > strength and self.sizes[u] >= smallest
                    }
                )
            for other, weight in pull.most_common():
                shared = other not in self.goal or (weight >= 1 and self.sizes[other] > 2)
                if other not in pattern and shared and self._fits([*pattern, other], limit):
                    pattern = [*pattern, other]
                    break
            else:
                return pattern

    def _kinship(self, goal: int, pattern: list[int]) -> float:
        own = self.needs[goal]
        return sum(own.get(other, 0) + self.needs[other].get(goal, 0) for other in pattern)

    def _fits(self, pattern: list[int], limit: int) -> bool:
        distinct = set(pattern)
        size = prod(self.sizes[variable] for variable in distinct)
        return size <= limit and len(self.uncertain & distinct) <= _MOST_UNCERTAIN
