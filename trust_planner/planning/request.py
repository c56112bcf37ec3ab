"""What one call asks of the planner."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from trust_planner.belief.belief import Belief
from trust_planner.scenario.grounding.stepping import State


@dataclass(frozen=True)
class Request:
    start: State
    belief: Belief
    strategy: str
    max_statements: int = 0

    def tellings(self) -> Iterator[tuple[str, ...]]:
        """The sets of features that may be told: the smaller first, then in the file's order."""
        for count in range(min(self.max_statements, len(self.belief.features)) + 1):
            yield from combinations(self.belief.features, count)
