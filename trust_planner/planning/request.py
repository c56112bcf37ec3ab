"""What one call asks of the planner."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from trust_planner.belief.belief import Belief
from trust_planner.scenario.grounding.stepping import State


@dataclass(frozen=True)
class Request:
    start: State
    beliefs: tuple[Belief, ...]
    """One for each watcher."""
    strategy: str
    max_statements: int = 0
    actions: tuple[str, ...] | None = None
    """A given plan, which is to be scored."""

    def tellings(self, features: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """The sets of these that may be told first: the smaller first, then in the file's order."""
        for count in range(min(self.max_statements, len(features)) + 1):
            yield from combinations(features, count)
