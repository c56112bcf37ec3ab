"""The names that an asker may use: ids, phrases and synonyms, whole or in part.

What they may not hear of is not in here at all, so no answer can depend on it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from trust_planner.language.placeholders import PLACEHOLDER
from trust_planner.questions.floors import floors_of
from trust_planner.questions.roles import roles_of
from trust_planner.questions.vocabulary.vocabulary import (
    CONTRACTION,
    Vocabulary,
    Words,
    vocabulary_of,
)
from trust_planner.scenario.features import Feature
from trust_planner.scenario.pddl.syntax import literals
from trust_planner.scenario.privacy import View

WEAK_CONCEPTS = frozenset({"door", "hazard"})
"""Their words are also part of a site's names, and there the name wins."""
_CACHED_VIEWS = 16
_SHORTEST_PART = 4  # of a compound word
_KINDS = ("thing", "place", "action")
"""Of equally good matches, the first kind wins."""


class Match(NamedTuple):
    length: int
    kind: str
    names: tuple[str, ...]
    is_whole: bool
    is_floor: bool = False


@dataclass(frozen=True)
class _Entry:
    """One way to name something. In "the north corridor on floor 1", the tail is "floor 1"."""

    name: str
    kind: str
    head: Words
    tail: Words = ()
    is_divisible: bool = False
    """Whether a part of it will do."""
    parts: dict[str, str] = field(default_factory=dict, compare=False)
    """For compound words: by the stem of a part, that of the word."""

    @property
    def noun(self) -> str:
        """The last word that is no number or letter: what kind of thing it is."""
        return next((stem for stem in reversed(self.head) if len(stem) > 2), "")


class NameIndex:
    def __init__(self, view: View) -> None:
        scenario = view.scenario
        self.vocabulary: Vocabulary = vocabulary_of(scenario.language.code)
        self.words: set[str] = set()
        """All that are part of a name, a feature or a fact's phrase, as they are written."""
        self.possessives: set[str] = set()
        """Those of them that have an apostrophe, as in "the doctor's office"."""
        self._entries: dict[str, list[_Entry]] = defaultdict(list)
        self._floors = set(map(self.vocabulary.stem, self.vocabulary.floors))
        roles = roles_of(scenario)
        self.robot = roles.robot
        floors = floors_of(scenario)
        self._floor_of = {name: floors[name] for name in floors.keys() - view.hidden_objects}
        for name in sorted(scenario.problem.objects.keys() - view.hidden_objects):
            kind = "place" if name in roles.places else "thing"
            self._add_object(name, kind, scenario.phrases.get(name, name))
            self._add_whole(name, kind, [name, *scenario.synonyms.get(name, ())])
        for name in scenario.domain.actions:
            self._add_action(name, scenario.phrases.get(name, ""))
            self._add_whole(name, "action", [name, *scenario.synonyms.get(name, ())])
        self.types = self.stems_of(*scenario.domain.supertypes) - {"object"}
        self.conditions = {
            name: self.stems_of(name, scenario.phrases.get(name, ""))
            for name in sorted(roles.prohibitions)
        }
        """By predicate that bars a move, the stems of its words."""
        barred = {each.name: _barred(each) & roles.prohibitions for each in scenario.features}
        self.features = {
            name: FeatureWords(
                self.stems_of(name, *scenario.synonyms.get(name, ()), *barred[name]),
                self.stems_of(description),
            )
            for name, description in view.descriptions.items()
        }
        self.condition_stems = frozenset().union(*self.conditions.values())
        self.topic_stems = self.condition_stems.union(
            *(words.keys | words.description for words in self.features.values())
        )
        general = {*self.vocabulary.concepts, *self.vocabulary.spellings}
        self.specific_stems = {
            self.vocabulary.stem(word) for word in self.words if (word,) not in general
        }
        """Of the site's words that the language's vocabulary lacks, unlike "go" or "cannot"."""
        self.replacements = self._replacements()

    def has_name_word(self, word: str) -> bool:
        return self.vocabulary.stem(word) in self._entries

    def has_word(self, word: str) -> bool:
        stem = self.vocabulary.stem(word)
        return stem in self._entries or stem in self.topic_stems or stem in self.types

    def are_of_one_name(self, one: str, other: str) -> bool:
        stem = self.vocabulary.stem
        return any(stem(other) in entry.head for entry in self._entries.get(stem(one), ()))

    def stems_of(self, *texts: str) -> frozenset[str]:
        """Of the words that mean something by themselves."""
        vocabulary = self.vocabulary
        words = [word for text in texts for word in self._split(text)]
        return frozenset(vocabulary.stem(word) for word in words if self.is_content(word))

    def is_content(self, word: str) -> bool:
        concepts = self.vocabulary.concepts_of(word)
        return concepts is None or not concepts <= _GRAMMAR

    def match_at(self, words: Sequence[str], index: int) -> Match | None:
        """The longest name that begins there, with all the objects that it fits equally well."""
        entries = self._entries.get(self.vocabulary.stem(words[index]), ())
        matches = [match for entry in entries if (match := self._match(entry, words[index:]))]
        if not matches:
            return None

        def rank(match: Match) -> tuple[object, ...]:
            return -match.length, not match.is_whole, _KINDS.index(match.kind)

        best = min(matches, key=rank)
        names = {match.names[0] for match in matches if rank(match) == rank(best)}
        if best.is_floor:  # most rooms do not have their floor in their name
            meant = set(map(self._floor_of.get, names))
            names |= {place for place, floor in self._floor_of.items() if floor in meant}
        return best._replace(names=tuple(sorted(names)))

    def _match(self, entry: _Entry, words: Sequence[str]) -> Match | None:
        """Its words may come in any order, with articles and prepositions between them."""
        vocabulary = self.vocabulary
        head = list(entry.head)
        tail = list(entry.tail)
        said: list[str] = []
        is_by_part = False
        best = None
        for length, word in enumerate(words, 1):
            stem = vocabulary.stem(word)
            if stem not in head and entry.parts.get(stem) in head:
                stem = entry.parts[stem]
                is_by_part = True
            if stem in head:
                head.remove(stem)
                said.append(word)
            elif stem in tail:
                tail.remove(stem)
            elif word in vocabulary.articles or word in vocabulary.qualifiers or word == "0":
                continue
            else:
                break
            is_whole = not (head or is_by_part)
            is_floor = not (said or tail) and not self._floors.isdisjoint(entry.tail)
            has_half_a_tail = 0 < len(tail) < len(entry.tail)
            if is_floor or (
                not has_half_a_tail and (is_whole or self._suffices(entry, said, head))
            ):
                # "The lift" is a place, where there is one, before it is a word of an action.
                is_exact = is_whole and not (entry.kind == "action" and entry.is_divisible)
                best = Match(length, entry.kind, (entry.name,), is_exact, is_floor)
        return best

    def _suffices(self, entry: _Entry, said: list[str], missing: list[str]) -> bool:
        """ "The oxygen" is the oxygen bottle, but "the nurse" is not the nurses' station."""
        own = [word for word in said if self._is_own_word(word)]
        if not (entry.is_divisible and own):
            return False
        if entry.kind == "place":
            return len(said) > 1 or entry.noun not in missing
        return any(len(word) > 2 and word.isalpha() for word in own)

    def _is_own_word(self, word: str) -> bool:
        concepts = self.vocabulary.concepts_of(word)
        return concepts is None or bool(concepts & WEAK_CONCEPTS)

    def _add_object(self, name: str, kind: str, phrase: str) -> None:
        vocabulary = self.vocabulary
        words = self._split(phrase)
        if len(words) > 1 and words[0] in vocabulary.articles:
            words = words[1:]
        if len(words) > 2 and words[1] in vocabulary.floors and not words[2].isdigit():
            # As in "the first floor landing", which is also "the landing on floor 1".
            for floor in {words[:2], vocabulary.spellings.get(words[:2], words[:2])}:
                self._add(_Entry(name, kind, self._stems(words[2:]), self._stems(floor), True))
            return
        head = head_words(vocabulary, words)
        tail = [word for word in words[len(head) :] if self.is_content(word)]
        parts: dict[str, str] = {}
        for word in head if vocabulary.has_compounds else ():
            cuts = range(3, len(word) - _SHORTEST_PART + 1)
            pieces = [word[cut:] for cut in cuts]
            if kind == "thing":
                pieces += [word[:-cut] for cut in cuts]
            parts |= {vocabulary.stem(piece): vocabulary.stem(word) for piece in pieces}
        self._add(_Entry(name, kind, self._stems(head), self._stems(tail), True, parts))

    def _add_action(self, name: str, phrase: str) -> None:
        """By what sets it apart from moving and carrying in general, such as "stairs"."""
        words = [word for word in self._split(phrase or name) if self._is_own_word(word)]
        if words:
            self._add(_Entry(name, "action", self._stems(dict.fromkeys(words)), is_divisible=True))

    def _add_whole(self, name: str, kind: str, texts: Iterable[str]) -> None:
        for words in filter(None, map(self._split, texts)):
            if len(words) > 1 and words[0] in self.vocabulary.articles:
                words = words[1:]
            self._add(_Entry(name, kind, self._stems(words)))

    def _add(self, entry: _Entry) -> None:
        for stem in {*entry.head, *entry.tail, *entry.parts}:
            self._entries[stem].append(entry)

    def _split(self, text: str) -> Words:
        words = self.vocabulary.split(PLACEHOLDER.sub(" ", text))
        self.words.update(words)
        for found in CONTRACTION.finditer(text):
            self.possessives.update(self.vocabulary.split(found[0]))
        return words

    def _stems(self, words: Iterable[str]) -> Words:
        return tuple(map(self.vocabulary.stem, words))

    def _replacements(self) -> dict[Words, Words]:
        """From the language's other words for a thing to the site's own, as from "elevator"."""
        replacements: dict[Words, Words] = {}
        for has in (self.has_name_word, self.has_word):
            for own, others in self.vocabulary.alike.items():
                lacking = (words for words in others if not all(map(has, words)))
                for words in lacking if all(map(has, own)) else ():
                    replacements.setdefault(words, own)
        return replacements


class FeatureWords(NamedTuple):
    keys: frozenset[str]
    """The stems in its name, its synonyms and the facts that it is about."""
    description: frozenset[str]


_GRAMMAR = frozenset(
    [
        "is",
        "have",
        "you",
        "i",
        "me",
        "my",
        "it",
        "they",
        "to",
        "at",
        "from",
        "through",
        "and",
        "not",
        "can",
        "must",
        "future",
        "past",
        "now",
        "habit",
        "quality",
        "only",
    ]
)


def _barred(feature: Feature) -> set[str]:
    """The predicates of the preconditions that someone who lacks it does not know of."""
    dropped = (edit.subject for edit in feature.unaware if edit.kind == "drop_precondition")
    return {literal.atom[0] for formula in dropped for literal in literals(formula)}


def head_words(vocabulary: Vocabulary, words: Words) -> Words:
    """Those before any that say where it is, or whom it is for."""
    breaks = vocabulary.qualifiers | vocabulary.floors
    return (*words[:1], *takewhile(lambda word: word not in breaks, words[1:]))


@lru_cache(_CACHED_VIEWS)
def names_in(view: View) -> NameIndex:
    return NameIndex(view)
