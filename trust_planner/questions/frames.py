"""From a question's concepts to what it asks.

A frame names the concepts that a question needs, and those that it may have besides. A question
with any other concept does not fit, so that no part of it is ignored.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from trust_planner.questions.reading import Reading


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
    data = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CBaseLoader)

    def expanded(names: list[str]) -> frozenset[str]:
        groups = (
            expanded(data["groups"][name].split()) if name.isupper() else {name} for name in names
        )
        return frozenset().union(*groups)

    frames = []
    for row in data["frames"]:
        kind, aspect = row["is"].split()
        needs = tuple(expanded(group.split("|")) for group in row["needs"].split())
        allows = expanded(["ALWAYS", *row.get("allows", "").split()]).union(*needs)
        frames.append(Frame(kind, aspect, needs, allows))
    return frames
