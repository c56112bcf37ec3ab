"""What one call asks of the planner."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, compress

from trust_planner.belief.belief import Belief
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.site import Post


@dataclass(frozen=True, kw_only=True)
class Leg:
    """What the search on one leg must know of its errand. Costs are in the problem's unit."""

    planned_cost: float
    """Of the cheapest plan, on this leg."""
    errand_cost: float
    """c*."""
    most_cost: float
    sentences_left: int | None
    private: frozenset[str]
    """The features that no stranger may hear."""
    leaves_a_way: Callable[[State, State], bool] | None = None
    """Whether the rest of the errand works once the leg has changed these facts into those."""


@dataclass(frozen=True)
class Request:
    start: State
    beliefs: tuple[Belief, ...]
    """One for each watcher."""
    strategy: str
    max_statements: int = 0
    actions: tuple[str, ...] | None = None
    """A given plan, which is to be scored."""
    names: tuple[str, ...] = ()
    """By watcher, where the plan is made leg by leg."""
    posts: tuple[Post | None, ...] = ()
    """By watcher too: None for a person, who sees every step."""
    strangers: tuple[bool, ...] = ()
    """By watcher too: whether they are not staff, and so must hear nothing private."""
    leg: Leg | None = None

    def sees(self, action: str) -> list[bool]:
        """By watcher."""
        objects = set(atom_of(action)[1:])
        posts = self.posts or [None] * len(self.beliefs)
        return [post is None or not objects.isdisjoint(post.sees) for post in posts]

    def is_seen_by_stranger(self, action: str) -> bool:
        return any(compress(self.strangers, self.sees(action)))

    def watchers_of(self, action: str) -> tuple[str, ...]:
        return tuple(compress(self.names, self.sees(action)))

    def tellings(self, features: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """The sets of these that may be told first: the smaller first, then in the file's order."""
        for count in range(min(self.max_statements, len(features)) + 1):
            yield from combinations(features, count)
