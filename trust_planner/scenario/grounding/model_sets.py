"""Sets of models, as decision diagrams on the features, so that no model need be listed.

A model is a number: it knows feature i if bit i is set. The robot's, with every bit set, is -1.
"""

from functools import lru_cache
from threading import Lock
from weakref import WeakValueDictionary

ROBOT = -1


class ModelSet:
    """Equal sets are the same object."""

    __slots__ = ("__weakref__", "aware", "bit", "features", "has_robot", "unaware")

    def __init__(self, bit: int, unaware: "ModelSet | None", aware: "ModelSet | None") -> None:
        self.bit = bit
        self.unaware: ModelSet = self if unaware is None else unaware
        self.aware: ModelSet = self if aware is None else aware
        self.features: int = (
            0 if aware is None else 1 << bit | self.unaware.features | aware.features
        )
        """The features that it depends on, as bits."""
        self.has_robot: bool = aware is not None and aware.has_robot

    def __reduce__(self) -> str | tuple[object, ...]:
        if self.features:
            return _node, (self.bit, self.unaware, self.aware)
        return "ALL" if self else "NONE"

    def __bool__(self) -> bool:
        return self is not NONE

    def __and__(self, other: "ModelSet") -> "ModelSet":
        if other is ALL or self is other:
            return self
        return other if self is ALL else _choose(self, other, NONE)

    def __or__(self, other: "ModelSet") -> "ModelSet":
        return other if self is NONE else _choose(self, ALL, other)

    def __invert__(self) -> "ModelSet":
        return _choose(self, NONE, ALL)

    def given(self, known: int, unknown: int) -> "ModelSet":
        """What is left to decide for the models that know some features, and lack some."""
        decided = self.features & (known | unknown)
        return _given(self, known & decided, unknown & decided) if decided else self


ALL = ModelSet(-1, None, None)
NONE = ModelSet(-1, None, None)
ALL.has_robot = True
_nodes: WeakValueDictionary[tuple[int, ModelSet, ModelSet], ModelSet] = WeakValueDictionary()
_lock = Lock()


def unaware_of(bit: int) -> ModelSet:
    return _node(bit, ALL, NONE)


def _node(bit: int, unaware: ModelSet, aware: ModelSet) -> ModelSet:
    if unaware is aware:
        return aware
    with _lock:
        return _nodes.setdefault((bit, unaware, aware), ModelSet(bit, unaware, aware))


@lru_cache(2**16)
def _choose(test: ModelSet, inside: ModelSet, outside: ModelSet) -> ModelSet:
    """The models of one set that are in `test`, and those of the other that are not."""
    if not test.features:
        return inside if test else outside
    sets = test, inside, outside
    bit = max(models.bit for models in sets)
    unaware = _choose(*(models.unaware if models.bit == bit else models for models in sets))
    return _node(
        bit, unaware, _choose(*(models.aware if models.bit == bit else models for models in sets))
    )


@lru_cache(2**16)
def _given(models: ModelSet, known: int, unknown: int) -> ModelSet:
    if (known | unknown) >> models.bit & 1:
        return (models.aware if known >> models.bit & 1 else models.unaware).given(known, unknown)
    halves = models.unaware.given(known, unknown), models.aware.given(known, unknown)
    return _node(models.bit, *halves)
