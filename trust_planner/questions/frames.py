"""From a question's concepts to what it asks.

A frame names the concepts that a question needs, and those that it may have besides. A question
with any other concept does not fit. Only where no frame fits, and the question is plainly about
the robot, may it have a few `MINOR` concepts to spare.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from trust_planner.questions.reading import Reading

_MOST_SPARE = 3
_ROBOTS_OWN = frozenset({"you", "thing", "mine", "errand", "plan"})
_KINDS_OF_THE_PAST = ("did", "trouble")


class Frame(NamedTuple):
    kind: str
    aspect: str
    """Which of the kind's questions it is."""
    needs: tuple[frozenset[str], ...]
    """One of each."""
    allows: frozenset[str]

    def fits(self, concepts: set[str]) -> bool:
        return concepts <= self.allows and all(concepts & group for group in self.needs)


def frame_of(reading: Reading) -> Frame | None:
    """The first that fits."""
    if reading.unknown:
        return None
    concepts = concepts_of(reading)
    return next((frame for frame in _frames() if frame.fits(concepts)), None)


def nearest_frame(reading: Reading) -> Frame | None:
    """The first that leaves the fewest concepts to spare, all of them minor."""
    concepts = concepts_of(reading)
    if reading.unknown or concepts.isdisjoint(_ROBOTS_OWN):
        return None
    verbs = _expanded(["MINOR_VERB"])
    minor = _expanded(["MINOR"])
    if "past" in concepts:
        minor -= {"future"}  # the tense is then in doubt
    for count in range(1, _MOST_SPARE + 1):
        for frame in _frames():
            spare = concepts - frame.allows
            # A frame about what is so, with no verb of its own, cannot take one.
            is_minor = spare <= (minor | verbs if frame.allows & verbs else minor)
            if frame.kind in _KINDS_OF_THE_PAST and "future" in spare:
                continue
            if len(spare) == count and is_minor and frame.fits(concepts - spare):
                return frame
    return None


def concepts_of(reading: Reading) -> set[str]:
    """Its words', and one for each kind of name that it mentions."""
    kinds = [mention.kind for mention in reading.mentions]
    concepts = {*reading.concepts, *kinds}
    if len(set(kinds)) < len(kinds):
        concepts.add("several")
    if len(kinds) > len(set(kinds)) + 1:
        concepts.add("too_many")
    return concepts


@cache
def _frames() -> list[Frame]:
    frames = []
    for row in _data()["frames"]:
        kind, aspect = row["is"].split()
        needs = tuple(_expanded(group.split("|")) for group in row["needs"].split())
        allows = _expanded(["ALWAYS", *row.get("allows", "").split()]).union(*needs)
        frames.append(Frame(kind, aspect, needs, allows))
    return frames


def _expanded(names: list[str]) -> frozenset[str]:
    """With each group's name replaced by its concepts."""
    groups = _data()["groups"]
    return frozenset().union(
        *(_expanded(groups[name].split()) if name.isupper() else {name} for name in names)
    )


@cache
def _data() -> Any:
    return yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CBaseLoader)
