"""The people around an errand: who is there, what they know, and what they have heard."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from cachetools import LRUCache

from trust_planner.people.messages import DEFAULT_PERSON, MAX_WATCHERS
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.site import Site

LIKELY = 0.5
"""Whoever becomes less likely than this to know a feature may be told it again."""
MAX_REMEMBERED = 10_000
"""People. The one who was met longest ago gives way, and is a stranger again."""
MAX_VISITORS = 1000
"""Of whom it is remembered what they have heard, should the tracker come to recognise them."""
ANYONE = ""
"""Stands for whoever may be there, where no tracker tells."""
VISITOR_PREFIX = "anon"
"""Of the ids that a REP 155 tracker gives to people whom it has not recognised."""


@dataclass
class _Acquaintance:
    knows: dict[str, float] | None = None
    knew: dict[str, float] | None = None
    """When this errand first met them."""
    heard: set[str] = field(default_factory=set)


_STRANGER = _Acquaintance()


def is_visitor_id(person: str) -> bool:
    return person.lower().startswith(VISITOR_PREFIX)


class Audience:
    """Safe across threads. It is held in memory alone."""

    def __init__(
        self,
        person: str,
        present: Callable[[], list[str]],
        site: Site | None = None,
        is_tracking: bool = False,
    ) -> None:
        """`site` is given where plans are made leg by leg. `present` does not count its posts."""
        self.person = person
        """Whose chances are reported while nobody is there."""
        self._everyone = present
        self.site = site
        self.is_tracking = is_tracking
        self._people: LRUCache[str, _Acquaintance] = LRUCache(MAX_REMEMBERED)
        self._overheard: LRUCache[str, set[str]] = LRUCache(MAX_VISITORS)
        self._recognised: list[tuple[str, set[str]]] = []
        self._lock = threading.Lock()

    def present(self) -> list[str]:
        """Without the visitors, whose ids must be written nowhere.

        A tracked id that is a post's name only shows that the post is manned.
        """
        posts = self.site.posts if self.site and self.is_tracking else {}
        people = (person for person in self._everyone() if person not in posts)
        return [person for person in people if not self._is_visitor(person)]

    def visitors(self) -> list[str]:
        return [person for person in self._everyone() if self._is_visitor(person)]

    def everyone_near(self, objects: Sequence[str]) -> set[str]:
        """All who would hear of an event. These ids are for memory alone."""
        hearers = {*self.near(objects), *self.visitors()}
        return hearers if self.is_tracking else hearers or {ANYONE}

    def overheard(self, features: Iterable[str], visitors: Iterable[str]) -> None:
        with self._lock:
            for visitor in visitors:
                self._overheard.setdefault(visitor, set()).update(features)

    def recognise(self, visitor: str, person: str) -> None:
        """The tracker has found a visitor's lasting id, or that two visitors are one."""
        with self._lock:
            features = self._overheard.pop(visitor, None)
            if features and self._is_visitor(person):
                self._overheard.setdefault(person, set()).update(features)
            elif features:
                self._recognised.append((person, features))

    def take_recognised(self) -> list[tuple[str, set[str]]]:
        """Each lasting id since the last call, with the features that its visitor had heard."""
        with self._lock:
            recognised = self._recognised
            self._recognised = []
        return recognised

    def near(self, objects: Sequence[str]) -> list[str]:
        """Those who are present, and the posts that see any of these places or other objects."""
        people = self.present()
        # A tracker that sees nobody shows that the posts there are empty.
        if self.site is None or (self.is_tracking and not self._everyone()):
            return people
        return list(dict.fromkeys([*people, *self.site.posts_seeing(objects)]))[:MAX_WATCHERS]

    def is_named(self, person: str) -> bool:
        """By the user, which makes them staff. The default id stands for whoever may be there."""
        if person == DEFAULT_PERSON:
            return False
        return person == self.person or (not self.is_tracking and person in self.present())

    def is_staff(self, person: str, site: Site) -> bool:
        return site.is_staff(person) or self.is_named(person)

    def are_only_staff(self, people: Sequence[str], site: Site) -> bool:
        """Whether these are, and no visitor is beside them."""
        are_staff = all(self.is_staff(person, site) for person in people)
        return bool(people) and are_staff and not self.visitors()

    def watchers_of(self, action: str) -> list[str]:
        return self.near(atom_of(action)[1:])

    def names(self) -> list[str]:
        with self._lock:
            return list(self._people)

    def forget(self, people: Iterable[str]) -> None:
        with self._lock:
            for person in people:
                self._people.pop(person, None)
                self._recognised = [entry for entry in self._recognised if entry[0] != person]

    def begin_errand(self) -> None:
        with self._lock:
            for acquaintance in self._people.values():
                acquaintance.knew = acquaintance.knows

    def strangers(self, people: Iterable[str]) -> list[str]:
        with self._lock:
            return [
                person for person in people if self._people.get(person, _STRANGER).knows is None
            ]

    def set_belief(self, person: str, knows: dict[str, float]) -> None:
        acquaintance = self._get(person)
        before = acquaintance.knows or {}
        lost = {name for name, chance in knows.items() if chance < LIKELY <= before.get(name, 0)}
        acquaintance.heard.difference_update(lost)
        acquaintance.knows = knows
        if acquaintance.knew is None:
            acquaintance.knew = knows

    def heard(self, features: Sequence[str], people: Iterable[str]) -> None:
        for person in people:
            self._get(person).heard.update(features)

    def would_learn(self, features: Sequence[str], people: Iterable[str]) -> bool:
        """The node's beliefs may lag behind the robot's words, so this goes by the words."""
        return any(set(features) - self._get(person).heard for person in people)

    def mean_chances(self, people: Sequence[str]) -> dict[str, float]:
        beliefs = [self._get(person).knows for person in people]
        known = [knows for knows in beliefs if knows is not None]
        known = known or [self._get(self.person).knows or {}]
        return {name: fmean(knows[name] for knows in known if name in knows) for name in known[0]}

    def changes(self, feature: str) -> list[tuple[float, float]]:
        """For each who is there, the chance when this errand first met them, and now."""
        changes = []
        for acquaintance in map(self._get, self.present()):
            knew = acquaintance.knew or {}
            knows = acquaintance.knows or {}
            if feature in knew and feature in knows:
                changes.append((knew[feature], knows[feature]))
        return changes

    def _is_visitor(self, person: str) -> bool:
        return self.is_tracking and is_visitor_id(person)

    def _get(self, person: str) -> _Acquaintance:
        with self._lock:
            return self._people.setdefault(person, _Acquaintance())
