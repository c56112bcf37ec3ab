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
from trust_planner.planning.kernels.agreement import UNPROVEN, find_influence
from trust_planner.planning.kernels.compiled import Flags, Ints
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.usefulness import Usefulness
from trust_planner.scenario.grounding.model_sets import ALL, NONE, ROBOT, ModelSet

_MOST_FEATURES_IN_RULES = 8


class ModelClass:
    """Features are bits. Arrays by move have one more entry, for the goal.

    Made from an encoding, it is the class of all models.
    """

    in_sets: Flags
    """By model set of the encoding: whether some model of the class is in it."""

    def __init__(self, parent: "ModelClass | Encoding", known: int = 0, unknown: int = 0) -> None:
        self.parent = parent if isinstance(parent, ModelClass) else None
        self.known = known
        self.unknown = unknown
        if isinstance(parent, Encoding):
            self.encoding = parent
            self._usefulness = Usefulness(parent)
            undecided = dict(enumerate(parent.model_sets))
            self.in_sets = np.ones(len(parent.model_sets), bool)
        else:
            self.encoding = parent.encoding
            self._usefulness = parent._usefulness
            undecided = parent._undecided
            self.in_sets = parent.in_sets.copy()
        self._undecided: dict[int, ModelSet] = {}
        """The model sets that hold only some of the class, with what is left to decide of each."""
        for number, models in undecided.items():
            left = models.given(known, unknown)
            if left is NONE:
                self.in_sets[number] = False
            elif left is not ALL:
                self._undecided[number] = left

    def only(self, model: int) -> "ModelClass":
        return ModelClass(self, model, ~model)

    @cached_property
    def robot(self) -> "ModelClass":
        return self._detached(self.only(ROBOT))

    @cached_property
    def by_rules(self) -> list["ModelClass"]:
        """Its parts, in each of which all models derive the same facts."""
        parts = self.split(self.features_in_rules[:_MOST_FEATURES_IN_RULES])
        return [self._detached(part) for part in parts]

    @staticmethod
    def _detached(part: "ModelClass") -> "ModelClass":
        """A part that its parent keeps must not point back: the cycle would hold memory."""
        part.parent = None
        return part

    def split(self, features: Sequence[int]) -> list["ModelClass"]:
        """A class for each way to know or lack these features, the least knowing first."""
        every = sum(features)
        parts = []
        for choice in product(*((0, feature) for feature in features)):
            known = sum(choice)
            parts.append(ModelClass(self, self.known | known, self.unknown | (every - known)))
        return parts

    def has(self, model: int) -> bool:
        return not (self.known & ~model or self.unknown & model)

    def among(self, classes: Container["ModelClass"]) -> "ModelClass | None":
        """The one of them that is this class, or that it was split from."""
        ancestor: ModelClass | None = self
        while ancestor is not None and ancestor not in classes:
            ancestor = ancestor.parent
        return ancestor

    def look_up(self, values: Mapping["ModelClass", float], default: float) -> float:
        ancestor = self.among(values)
        return default if ancestor is None else values[ancestor]

    @cached_property
    def having(self) -> Flags:
        """By move: whether some model has it, needless or not."""
        return self.in_sets.take(self.encoding.move_model_sets)

    @cached_property
    def allowed(self) -> Flags:
        """By move: whether it is useful in some model."""
        return self.allowed_in(self.in_sets)

    @cached_property
    def partly_allowed(self) -> Flags:
        """By move: whether it is allowed, but not in every model."""
        if not self._undecided:
            return np.zeros_like(self.allowed)
        return self.allowed & ~self.allowed_in(self._wholly_in_sets)

    def allowed_in(self, in_sets: Flags) -> Flags:
        """By move: whether a model that is in just these model sets has it, and finds it useful."""
        proofs = self._usefulness.proofs(in_sets)
        allowed: Flags = in_sets.take(self.encoding.move_model_sets)
        allowed[:-1] &= proofs.take(self._usefulness.move_nodes) != UNPROVEN
        return allowed

    @cached_property
    def key(self) -> bytes:
        """Equal for classes that can share a table."""
        rules = self.in_sets.take(self.encoding.packed_task.rules["model_set"])
        return np.packbits(np.concatenate([self.allowed, self.partly_allowed, rules])).tobytes()

    def features_of(self, model_sets: Iterable[int] | None = None) -> list[int]:
        """The features that would decide these model sets, or all; those in most of them first."""
        counts: Counter[int] = Counter()
        numbers = self._undecided.keys() if model_sets is None else model_sets
        for number, times in Counter(numbers).items():
            for feature in bits_of(self._undecided.get(number, ALL).features):
                counts[feature] += times
        return [feature for feature, _ in counts.most_common()]

    def features_behind(self, moves: Flags) -> list[int]:
        """The features because of which these moves are only partly allowed."""
        move_sets = self.encoding.move_model_sets
        usefulness = self._usefulness
        wholly_in_sets = self._wholly_in_sets
        # The proofs are too large to keep for each class.
        in_every_model = usefulness.proofs(wholly_in_sets)
        in_some_model = usefulness.proofs(self.in_sets, in_every_model)
        all_have = moves[:-1] & wholly_in_sets[move_sets[:-1]]
        nodes = usefulness.move_nodes[all_have]
        behind_usefulness = usefulness.model_sets_behind(nodes, in_some_model, in_every_model)
        return self.features_of([*move_sets[moves].tolist(), *behind_usefulness])

    @cached_property
    def features_in_rules(self) -> list[int]:
        """A rule or a goal that only some models have can help or hinder, so it cannot wait.

        Nor can an endless drain, beside which the other models' needs would keep each level apart.
        """
        if not self._undecided:
            return []
        encoding = self.encoding
        model_sets = {*encoding.rule_model_sets, encoding.goal_model_set}
        for resource in encoding.resources:
            model_sets.update(encoding.move_model_sets[resource.endless_drains].tolist())
        return self.features_of(model_sets)

    @property
    def _wholly_in_sets(self) -> Flags:
        """By model set: whether every model of the class is in it."""
        wholly = self.in_sets.copy()
        wholly[list(self._undecided)] = False
        return wholly


def bits_of(features: int) -> list[int]:
    return [1 << bit for bit in range(features.bit_length()) if features >> bit & 1]


def influential(classes: Sequence[ModelClass], values: Floats, among: int, found: int) -> int:
    """Add to `found` the features that change a row of values. The classes differ only `among`."""
    features = bits_of(among)

    def compressed(bits: int) -> int:
        """A kernel's word has room for the bits of `among`, but not for those of all features."""
        return sum(1 << place for place, feature in enumerate(features) if bits & feature)

    known = np.array([compressed(models.known) for models in classes])
    unknown = np.array([compressed(models.unknown) for models in classes])
    found = find_influence(known, unknown, np.ascontiguousarray(values), compressed(found))
    return sum(feature for place, feature in enumerate(features) if found >> place & 1)


def class_numbers(classes: Sequence[ModelClass], features: Sequence[int]) -> Ints:
    """For each model of these features, one of the classes that has it."""
    numbers = np.full((2,) * len(features), -1)
    for number, models in enumerate(classes):
        decided = models.known | models.unknown
        axes = [
            int(models.known & feature != 0) if decided & feature else slice(None)
            for feature in features
        ]
        numbers[tuple(axes)] = number
    return numbers.ravel("F")
