"""The people around an errand: who is there, what they know, and what they have heard."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

_REMEMBERED = 0.5
"""Whoever is less likely to know a feature may be told it again."""


@dataclass
class Audience:
    person: str
    """Whose chances are reported while nobody is there."""
    present: Callable[[], list[str]]
    _now: dict[str, dict[str, float]] = field(default_factory=dict)
    _at_first: dict[str, dict[str, float]] = field(default_factory=dict)
    _heard: dict[str, set[str]] = field(default_factory=dict)

    def begin_errand(self) -> None:
        self._at_first = dict(self._now)

    def strangers(self, people: Iterable[str]) -> list[str]:
        return [person for person in people if person not in self._now]

    def believes(self, person: str, knows: dict[str, float]) -> None:
        """The node's latest belief. Another thread may call this."""
        before = self._now.get(person, {})
        self._now[person] = knows
        self._at_first.setdefault(person, knows)
        lost = {it for it, chance in knows.items() if chance < _REMEMBERED <= before.get(it, 0)}
        self._heard.setdefault(person, set()).difference_update(lost)

    def heard(self, features: Sequence[str], people: Iterable[str]) -> None:
        for person in people:
            self._heard.setdefault(person, set()).update(features)

    def would_learn(self, features: Sequence[str]) -> bool:
        """The node's beliefs may lag behind the robot's words, so this goes by the words."""
        return any(set(features) - self._heard.get(person, set()) for person in self.present())

    def knows(self, people: Sequence[str]) -> dict[str, float]:
        """The mean chances of these people."""
        known = [self._now[it] for it in people if it in self._now]
        first, *_ = known = known or [self._now.get(self.person, {})]
        return {name: fmean(own[name] for own in known if name in own) for name in first}

    def as_of_now(self, people: Sequence[str] | None = None) -> dict[str, Any]:
        """The fields of a `Progress` about these people, by default those who are there."""
        knows = self.knows(people := self.present() if people is None else people)
        return {"people": people, "features": list(knows), "knows": list(knows.values())}

    def changes(self, feature: str) -> list[tuple[float, float]]:
        """For each who is there, the chance when this errand first met them, and now."""
        pairs = ((self._at_first.get(it, {}), self._now.get(it, {})) for it in self.present())
        return [(a[feature], b[feature]) for a, b in pairs if feature in a and feature in b]
