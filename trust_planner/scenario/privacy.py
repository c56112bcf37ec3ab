"""What the robot may name and say while someone other than staff is there."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, lru_cache

from trust_planner.scenario.features import Feature
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.places import places_of_moves
from trust_planner.scenario.scenario import Scenario

PRIVATE_NEWS = "news:private:"
"""News whose name begins so is for staff, in any world and on any robot of a fleet."""
_CACHED_VIEWS = 16
_WORD = re.compile(r"[^\W_]{3,}")
_SHORTEST_STEM = 5  # letters. A shorter word begins too many others by chance.


class View:
    """A scenario, as one kind of hearer may hear of it."""

    def __init__(
        self,
        scenario: Scenario,
        hidden_objects: frozenset[str],
        private_features: frozenset[str],
        places: frozenset[str] = frozenset(),
        is_public: bool = False,
    ) -> None:
        self.is_public = is_public
        self._places = places
        self.hidden_objects = hidden_objects
        self._whole = scenario
        self._private_features = private_features

    @cached_property
    def scenario(self) -> Scenario:
        """The same task, in which the phrase of each hidden object is that of its type."""
        if not self.hidden_objects:
            return self._whole
        phrases = {name: self._type_phrase(name) for name in self.hidden_objects}
        return replace(self._whole, phrases={**self._whole.phrases, **phrases})

    @cached_property
    def descriptions(self) -> dict[str, str]:
        """Of the features that may be told."""
        return {
            feature.name: feature.description
            for feature in self._whole.features
            if feature.name not in self._private_features and not self._gives_away(feature)
        }

    def of(self, scenario: Scenario) -> "View":
        """That of the same hearers, in another world."""
        return view_for(scenario, not self.is_public, frozenset(self._places))

    def may_tell(self, features: Iterable[str]) -> bool:
        return all(name in self.descriptions for name in features)

    def may_name(self, action: str) -> bool:
        """Whether the action's own text, with its objects' names, gives nothing away."""
        return self.hidden_objects.isdisjoint(atom_of(action)[1:])

    def may_tell_news(self, name: str, sentence: str) -> bool:
        if self.is_public and name.startswith(PRIVATE_NEWS):
            return False
        return not hints_at(sentence, self._whole, self.hidden_objects)

    def _gives_away(self, feature: Feature) -> bool:
        """News may name any hidden object, and a feature that is made for each fact its own."""
        if feature.is_news:
            return not self.may_tell_news(feature.name, feature.description)
        facts = (edit.subject for edit in feature.unaware if not edit.action)
        hidden = self.hidden_objects.intersection(name for fact in facts for name in fact[1:])
        return mentions_any(feature.description, self._whole, hidden)

    def _type_phrase(self, name: str) -> str:
        scenario = self._whole
        kind = scenario.problem.objects[name][0]
        # An object or an action of the type's name has the phrase of that name for itself.
        is_ambiguous = kind in scenario.problem.objects or kind in scenario.domain.actions
        if kind in scenario.phrases and not is_ambiguous:
            return scenario.phrases[kind]
        article = "an" if kind[0] in "aeiou" else "a"
        in_english = "something" if kind == "object" else f"{article} {re.sub('[-_]', ' ', kind)}"
        key = "any_place" if name in self._places else "any_thing"
        return scenario.language.phrase(key, a_type=in_english)


def mentions_any(text: str, scenario: Scenario, objects: Iterable[str]) -> bool:
    """By their phrases: as whole words, in any letter case, and with or without an article."""
    text = text.lower()
    phrases = (scenario.phrases.get(name, name).lower() for name in objects)
    bare = map(scenario.language.without_article, phrases)
    contained = (phrase for phrase in bare if phrase in text)
    return any(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text) for phrase in contained)


def hints_at(text: str, scenario: Scenario, objects: frozenset[str]) -> bool:
    """For text that a person has typed, in which a part of a phrase may stand for the whole.

    A word of an object's name or phrase gives it away, unless the rest of the site has it too.
    """
    if not objects:
        return False
    words = _words_of(text)
    for own in _own_words(scenario, objects):
        stem = own.removesuffix("s")
        if words & {stem, f"{stem}s"}:
            return True
        if len(stem) >= _SHORTEST_STEM and any(stem in word for word in words):
            return True
    return mentions_any(text, scenario, objects)


@lru_cache(_CACHED_VIEWS)
def _own_words(scenario: Scenario, objects: frozenset[str]) -> frozenset[str]:
    def words_for(names: Iterable[str]) -> frozenset[str]:
        return _words_of(" ".join(f"{name} {scenario.phrases.get(name, '')}" for name in names))

    domain = scenario.domain
    others = {*scenario.problem.objects, *scenario.phrases, *domain.supertypes, *domain.predicates}
    common = _words_of(scenario.language.phrase("common_words"))
    return words_for(objects) - words_for(others - objects) - common


def _words_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def public_view(scenario: Scenario, mapped_places: frozenset[str] = frozenset()) -> View:
    """The places are the mapping's, and those that the scenario's moves lead to."""
    site = scenario.site
    places = mapped_places | places_of_moves(scenario.domain, scenario.problem, site.moves)
    nameable = places.union(site.public).difference(site.private)
    hidden = frozenset(scenario.problem.objects.keys() - nameable)
    return View(scenario, hidden, frozenset(site.private), places, is_public=True)


@lru_cache(_CACHED_VIEWS)
def view_for(scenario: Scenario, is_staff: bool, mapped_places: frozenset[str]) -> View:
    if is_staff:
        return View(scenario, frozenset(), frozenset())
    return public_view(scenario, mapped_places)
