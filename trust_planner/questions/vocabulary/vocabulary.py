"""A language's words, as its YAML file lists them. en.yaml explains the keys."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import yaml

T = TypeVar("T")
Words = tuple[str, ...]

CONTRACTION = re.compile(r"(\w+)['\u2019](\w+)")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_APOSTROPHES = re.compile("['\u2019\u2018`\u00b4]")
_DOUBLED = re.compile(r"(\D)\1")
_SHORTEST_STEM = 3
_LONGEST_PHRASE = 10
_VERBS = frozenset(
    ["go", "come", "use", "deliver", "fetch", "carry", "charge", "doing", "stop", "avoid", "must"]
)


class Vocabulary:
    def __init__(self, data: Mapping[str, Any]) -> None:
        self.has_compounds = bool(data.get("compounds"))
        self.asks_by_inversion = bool(data.get("inversion"))
        self.contractions: dict[str, str] = data.get("contractions", {})
        self._present_endings: list[str] = data["present_endings"].split()
        self._past_endings = tuple(data.get("past_endings", "").split())
        self._letters: dict[str, str] = data.get("letters", {})
        self._sounds: dict[str, str] = data["sounds"]
        self._endings = data["endings"].split()
        self._numbers = {word: str(count) for count, word in enumerate(self.split(data["numbers"]))}
        self.articles = frozenset(self.split(data["articles"]))
        self.qualifiers = frozenset(self.split(data["qualifiers"]))
        self.floor_adverbs = frozenset(self.split(data["floor_adverbs"]))
        self.floors = self.floor_adverbs.union(self.split(data["floors"]))
        self.universals = frozenset(self.split(data["universals"]))
        self.closing_purpose = frozenset(self.split(data["closing_purpose"]))
        self.other_words = frozenset(self.split(data["other_words"]))
        self.spellings = {
            words: self.split(meant)
            for meant, written in data["spellings"].items()
            for words in self._listed(written)
        }
        self.alike = {self.split(name): self._listed(text) for name, text in data["alike"].items()}
        self.concepts: dict[Words, frozenset[str]] = {}
        for concepts, text in data["concepts"].items():
            self.concepts |= dict.fromkeys(self._listed(text), frozenset(concepts.split()))
        # A question is respelt before it is read, so "on its way" comes as "on it is way".
        respelt = {self._respelt(words): meaning for words, meaning in self.concepts.items()}
        self.concepts = respelt | self.concepts
        self.lead_ins = dict.fromkeys(self._listed(data["lead_ins"]), True)
        self.tags = frozenset(self._listed(data["tags"]))
        self._filler_nouns = frozenset(data.get("filler_nouns", "").split())
        self._determiners = frozenset(data.get("determiners", "").split())
        self.relays = self._listed(data["relays"])
        self.omitted_openings = {
            words: self.split(opening)
            for opening, text in data.get("omitted_openings", {}).items()
            for words in self._listed(text)
        }
        self.opening_hours = frozenset(self.split(data["opening_hours"]))
        alike = [words for others in self.alike.values() for words in others]
        phrases = [*self.concepts, *self.spellings, *self.alike, *alike, *self.lead_ins, *self.tags]
        phrases += self.relays
        self.known = frozenset(word for words in phrases for word in words).union(self._numbers)

    def split(self, text: str) -> Words:
        """In lower case, without accents and signs, and with "2C" as "2" and "c"."""
        text = unicodedata.normalize("NFKD", _APOSTROPHES.sub("", text).casefold())
        text = "".join(letter for letter in text if not unicodedata.combining(letter))
        for written, meant in self._letters.items():
            text = text.replace(written, meant)
        return tuple(word.lstrip("0") or "0" for word in _WORD.findall(text))

    def stem(self, word: str) -> str:
        """Equal for the forms of a word, and for spellings that sound the same."""
        if word in self._numbers:
            return self._numbers[word]
        if len(word) <= _SHORTEST_STEM:
            return word
        for ending in self._endings:
            if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
                word = word.removesuffix(ending)
                break
        if len(word) <= _SHORTEST_STEM:
            return word
        for written, sound in self._sounds.items():
            word = word.replace(written, sound)
        return _DOUBLED.sub(r"\1", word)

    def base_of_verb(self, word: str) -> str:
        """The listed verb that it is a present form of. Empty if there is none."""
        endings = ["", *self._present_endings]
        roots = [word.removesuffix(ending) for ending in endings if word.endswith(ending)]
        forms = (root + end for root in roots if len(root) > _SHORTEST_STEM for end in endings)
        for form in forms:
            concepts = self.concepts_of(form) or frozenset()
            if concepts & _VERBS and "past" not in concepts:
                return form
        return ""

    def is_meant_as_a_noun(self, words: Words, index: int) -> bool:
        """As in "where is the boss?", unlike "where to, boss?"."""
        has_determiner = index > 0 and words[index - 1] in self._determiners
        return has_determiner and words[index] in self._filler_nouns

    def has_past_ending(self, word: str) -> bool:
        return word.endswith(self._past_endings)

    def concepts_of(self, word: str) -> frozenset[str] | None:
        return self.concepts.get((word,))

    def _respelt(self, words: Words) -> Words:
        if len(words) == 1:
            return words
        return tuple(part for word in words for part in self.spellings.get((word,), (word,)))

    def _listed(self, text: str) -> list[Words]:
        return [self.split(phrase) for phrase in text.split(",")]


@cache
def vocabulary_of(code: str) -> Vocabulary:
    text = Path(__file__).with_name(f"{code}.yaml").read_bytes()
    # Every value stays text: "no" and "on" are words here.
    return Vocabulary(yaml.load(text, yaml.CBaseLoader))


def longest_at(words: Sequence[str], index: int, table: Mapping[Words, T]) -> tuple[int, T | None]:
    """The length and the value of the longest of the table's phrases that begins there."""
    for length in range(min(_LONGEST_PHRASE, len(words) - index), 0, -1):
        phrase = tuple(words[index : index + length])
        if phrase in table:
            return length, table[phrase]
    return 0, None
