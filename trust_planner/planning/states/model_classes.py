"""Classes of models: those that know some features and lack some, whatever they know of the rest.

A class has every move that any of its models has. If no plan within the tolerance takes a move
that only some of them have, they all expect the same, and the other features cannot matter.
"""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.kernels.compiled import Flags, Ints
from trust_planner.planning.kernels.doubts import UNPROVEN, find_influence
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.usefulness import Usefulness
from trust_planner.scenario.grounding.model_sets import ALL, NONE, ModelSet


class ModelClass:
    """Features are bits. Arrays by move have one more entry, for the goal."""

    guards: Flags
    """By guard: whether some model of the class passes it."""

    def __init__(self, parent: "ModelClass | Encoding", known: int = 0, unknown: int = 0) -> None:
        self.parent = parent if isinstance(parent, ModelClass) else None
        self.known = known
        self.unknown = unknown
        if isinstance(parent, Encoding):
            self.encoding = parent
            self._usefulness = Usefulness(parent)
            undecided = dict(enumerate(parent.guards))
            self.guards = np.ones(len(parent.guards), bool)
        else:
            self.encoding = parent.encoding
            self._usefulness = parent._usefulness
            undecided = parent._undecided
            self.guards = parent.guards.copy()
        self._undecided: dict[int, ModelSet] = {}
        for guard, models in undecided.items():
            if (left := models.given(known, unknown)) is NONE:
                self.guards[guard] = False
            elif left is not ALL:
                self._undecided[guard] = left

    def only(self, model: int) -> "ModelClass":
        return ModelClass(self, model, ~model)

    def split(self, features: Sequence[int]) -> list["ModelClass"]:
        """A class for each way to know or lack these features, the least knowing first."""
        every = sum(features)
        ways = map(sum, product(*((0, feature) for feature in features)))
        return [ModelClass(self, self.known | way, self.unknown | every - way) for way in ways]

    def has(self, model: int) -> bool:
        return not (self.known & ~model or self.unknown & model)

    def among(self, classes: Container["ModelClass"]) -> "ModelClass | None":
        """The one of them that is this class, or that it was split from."""
        own: ModelClass | None = self
        while own is not None and own not in classes:
            own = own.parent
        return own

    def look_up(self, values: Mapping["ModelClass", float], default: float) -> float:
        own = self.among(values)
        return default if own is None else values[own]

    @cached_property
    def having(self) -> Flags:
        """By move: whether some model has it, needless or not."""
        return self.guards.take(self.encoding.move_guards)

    @property
    def allowed(self) -> Flags:
        """By move: whether it is useful in some model."""
        return self._moves[0]

    @property
    def doubtful(self) -> Flags:
        """By move: whether it is allowed, but not in every model."""
        return self._moves[1]

    @cached_property
    def _moves(self) -> tuple[Flags, Flags]:
        certain, possible = self._proofs()
        allowed = self._allowed(self.having, possible)
        everywhere = self._allowed(self._certain_guards.take(self.encoding.move_guards), certain)
        return allowed, allowed & ~everywhere

    @cached_property
    def key(self) -> bytes:
        """Equal for classes that can share a table."""
        rules = self.guards.take(self.encoding.machine.rules["guard"])
        return np.packbits(np.concatenate([self.allowed, self.doubtful, rules])).tobytes()

    def features_of(self, guards: Iterable[int] | None = None) -> list[int]:
        """The features that would decide these guards, or all; those with most say first."""
        say: Counter[int] = Counter()
        for guard, times in Counter(self._undecided.keys() if guards is None else guards).items():
            say.update(dict.fromkeys(bits_of(self._undecided.get(guard, ALL).features), times))
        return [feature for feature, _ in say.most_common()]

    def features_behind(self, moves: Flags) -> list[int]:
        """The features that make these moves doubtful."""
        guards = self.encoding.move_guards[moves].tolist()
        certain, possible = self._proofs()
        nodes = self._usefulness.move_nodes[
            moves[:-1] & self._certain_guards[self.encoding.move_guards[:-1]]
        ]
        return self.features_of(
            [*guards, *self._usefulness.guards_behind(nodes, possible, certain)]
        )

    @cached_property
    def features_in_rules(self) -> list[int]:
        """A rule or a goal that only some models have can help or hinder, so it cannot wait.

        Nor can an endless drain, beside which the other models' needs would keep each level apart.
        """
        encoding = self.encoding
        drains = (
            it for own in encoding.resources for it in encoding.move_guards[own.endless_drains]
        )
        return self.features_of({*encoding.rule_guards, encoding.goal_guard, *drains})

    @property
    def _certain_guards(self) -> Flags:
        certain = self.guards.copy()
        certain[list(self._undecided)] = False
        return certain

    def _proofs(self) -> tuple[Ints, Ints]:
        """What is useful in every model, and in some. They are too large to keep for each class."""
        certain = self._usefulness.proofs(self._certain_guards)
        return certain, self._usefulness.proofs(
            self.guards, certain
        ) if self._undecided else certain

    def _allowed(self, having: Flags, proofs: Ints) -> Flags:
        useful: Flags = np.append(proofs[self._usefulness.move_nodes] != UNPROVEN, True)
        return having & useful


def bits_of(features: int) -> list[int]:
    return [1 << bit for bit in range(features.bit_length()) if features >> bit & 1]


def influential(classes: Sequence[ModelClass], values: Floats, among: int, found: int) -> int:
    """Add to `found` the features that change a row of values. The classes differ only `among`."""
    features = bits_of(among)

    def packed(own: int) -> int:
        return sum(1 << place for place, feature in enumerate(features) if own & feature)

    known, unknown = np.array([(packed(it.known), packed(it.unknown)) for it in classes]).T.copy()
    found = find_influence(known, unknown, np.ascontiguousarray(values), packed(found))
    return sum(feature for place, feature in enumerate(features) if found >> place & 1)


def class_numbers(classes: Sequence[ModelClass], features: Sequence[int]) -> Ints:
    """For each model of these features, one of the classes that has it."""
    numbers = np.full((2,) * len(features), -1)
    for number, own in enumerate(classes):
        axes = (1 if own.known & it else 0 if own.unknown & it else slice(None) for it in features)
        numbers[tuple(axes)] = number
    return numbers.ravel("F")
