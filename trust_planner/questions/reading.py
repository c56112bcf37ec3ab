"""From a question's text to its concepts and the names that it mentions. No word is dropped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from trust_planner.questions.names import WEAK_CONCEPTS, Match, NameIndex
from trust_planner.questions.spelling import corrected
from trust_planner.questions.vocabulary.vocabulary import CONTRACTION, Words, longest_at

QUESTION_WORDS = frozenset(
    ["why", "where", "when", "how_long", "how_far", "how_many", "how", "what", "who"]
)
_OPENINGS = QUESTION_WORDS | {"is", "have", "can", "must", "future", "past", "if", "ask", "status"}
_PRELUDES = ("and", "now", "quality")
_TASK_VERBS = frozenset({"deliver", "fetch", "charge"})
_VERBS = _TASK_VERBS | {"go", "come", "use", "get", "carry", "stop"}
_NOUNS = frozenset(["battery", "errand", "plan", "way", "things", "deliver", "where", "status"])
_ADJECTIVES = frozenset(["next", "last", "now"])
_SHORTEST_MENDED_FILLER = 5
_AFTER_A_NAME = frozenset(
    ["is", "past", "future", "blocked", "first", "last", "before", "after", "not", "and"]
)
"""These show that a word such as "a" is a name, and no article."""


class Mention(NamedTuple):
    kind: str
    """`place`, `thing` or `action`."""
    names: tuple[str, ...]
    """All that fit its words."""
    words: str = ""
    position: int = 0
    is_floor: bool = False


@dataclass
class Reading:
    concepts: dict[str, int] = field(default_factory=dict)
    """Each with the position of its first word."""
    mentions: list[Mention] = field(default_factory=list)
    verb_actions: tuple[str, ...] = ()
    """The actions whose own name is its verb, such as `load`."""
    topic_stems: set[str] = field(default_factory=set)
    """Of the words that only a feature or a fact's phrase has."""
    verb_stems: dict[str, frozenset[str]] = field(default_factory=dict)
    """Of its other words that mean something by themselves, each with its concepts."""
    unknown: list[str] = field(default_factory=list)
    words: Words = ()
    is_about_all: bool = False
    """It has a word such as "everything", so that one such step does not make a yes."""
    is_question: bool = False
    invites_answer: bool = False
    """Also true of "you have stopped" and "linen delivered yet", but not of an order."""

    def has(self, *concepts: str) -> bool:
        """Any of them."""
        return not self.concepts.keys().isdisjoint(concepts)

    def of_kind(self, kind: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind == kind]


def read(text: str, names: NameIndex) -> Reading:
    return read_words(words_of(text, names), names, "?" in text)


def words_of(text: str, names: NameIndex) -> Words:
    vocabulary = names.vocabulary

    def written_out(found: re.Match[str]) -> str:
        is_name = not names.possessives.isdisjoint(vocabulary.split(found[0]))
        meant = vocabulary.contractions.get(found[2].lower())
        return found[0] if meant is None or is_name else f"{found[1]} {meant}"

    return _normalised(vocabulary.split(CONTRACTION.sub(written_out, text)), names)


def read_words(words: Words, names: NameIndex, has_mark: bool = False) -> Reading:
    """`has_mark` if a question mark or a tag shows that they ask something."""
    reading = Reading(words=words)
    index = 0
    while index < len(words):
        index += _read_at(reading, words, index, names)
    if words and words[-1] in names.vocabulary.closing_purpose:
        reading.concepts["purpose"] = len(words) - 1
    opening = _opening(reading)
    start = min((reading.concepts[name] for name in opening), default=0)
    if opening:  # an idiom, such as "have you broken down", may have taken the word that asks
        opening |= names.vocabulary.concepts_of(words[start]) or set()
    reading.is_question = has_mark or bool(opening & _OPENINGS) or reading.has(*QUESTION_WORDS)
    is_terse = reading.has("yet", "come", "battery", "ok", "wrong") and not opening & _VERBS
    # Dutch and German ask by putting any verb first: "kom je langs?"
    is_inverted = bool(opening) and start + 1 in (
        reading.concepts.get("you"),
        reading.concepts.get("i"),
    )
    reading.is_question |= is_inverted and names.vocabulary.asks_by_inversion
    reading.invites_answer = reading.is_question or "you" in opening or is_terse
    return reading


def _opening(reading: Reading) -> set[str]:
    """The concepts of its first word that means anything."""
    positions = {name: at for name, at in reading.concepts.items() if name not in _PRELUDES}
    first = min([*positions.values(), *(mention.position for mention in reading.mentions), 99])
    return {name for name, at in positions.items() if at == first}


def _read_at(reading: Reading, words: Words, index: int, names: NameIndex) -> int:
    """Return how many words it has taken."""
    vocabulary = names.vocabulary
    word = words[index]
    stem = vocabulary.stem(word)
    length, concepts = _phrase_at(words, index, names)
    if vocabulary.is_meant_as_a_noun(words, index):
        concepts = None
    reading.is_about_all |= length == 1 and word in vocabulary.universals
    match = names.match_at(words, index)
    follows_name = any(_end_of(mention) == index for mention in reading.mentions)
    if stem in names.types and follows_name:  # as in "the red block"
        return 1
    is_counted = reading.concepts.get("what") == index - 1 or reading.has("how_many")
    is_one_word = length <= 1 and not (match and (match.is_whole or match.length > 1))
    if stem in names.types and is_counted and is_one_word:  # "which block" names none of them
        reading.concepts.setdefault("things", index)
        return 1
    if match and _is_name(match, words, index, names):
        if match.names == (names.robot,):
            reading.concepts.setdefault("you", index)
            return match.length
        if match.is_floor and reading.has("you"):  # "are you upstairs?" has no preposition
            reading.concepts.setdefault("at", index)
        phrase = " ".join(words[index : index + match.length])
        reading.mentions.append(Mention(match.kind, match.names, phrase, index, match.is_floor))
        if match.kind == "action" and vocabulary.has_past_ending(word):
            reading.concepts.setdefault("past", index)
        return match.length
    if concepts is not None and concepts & _TASK_VERBS and match and match.kind == "action":
        reading.verb_actions = match.names
    if stem in names.condition_stems and concepts in (None, {"hazard"}):
        concepts = frozenset({"condition"})
        reading.topic_stems.add(stem)
    elif concepts is None and stem.isdigit():
        concepts = frozenset({"number"})
    elif concepts is None and stem in names.types:
        concepts = frozenset({"things"})
    elif stem in names.topic_stems and concepts in (None, {"hazard"}, {"door"}):
        concepts = frozenset({"door" if "door" in (concepts or ()) else "topic"})
        reading.topic_stems.add(stem)
    elif concepts is None:
        reading.unknown.append(word)
    elif length == 1 and names.is_content(word):
        reading.verb_stems[stem] = concepts
    for concept in concepts or ():
        reading.concepts.setdefault(concept, index)
    return max(1, length)


def _phrase_at(words: Words, index: int, names: NameIndex) -> tuple[int, frozenset[str] | None]:
    """The longest that takes no word from a name, as "to the front" would from "the front desk"."""
    table = names.vocabulary.concepts
    length, concepts = longest_at(words, index, table)
    for start in range(index + 1, index + length):
        match = names.match_at(words, start)
        is_object = match is not None and match.is_whole and match.kind != "action"
        if match and is_object and start + match.length > index + length:
            return longest_at(words[:start], index, table)
    return length, concepts


def _is_name(match: Match, words: Words, index: int, names: NameIndex) -> bool:
    """Where the same words are also the language's own."""
    vocabulary = names.vocabulary
    length, concepts = longest_at(words, index, vocabulary.concepts)
    if concepts is None or match.length != length:
        return match.length > length
    if concepts & WEAK_CONCEPTS:
        return True
    if match.kind == "action":
        return False
    if length > 1 or names.is_content(words[index]):
        return match.is_whole
    _, following = longest_at(words, index + 1, vocabulary.concepts)
    is_last = index + 1 == len(words)
    return match.is_whole and (is_last or bool(following and following & _AFTER_A_NAME))


def _end_of(mention: Mention) -> int:
    return mention.position + len(mention.words.split())


def _normalised(words: Words, names: NameIndex) -> Words:
    """With mistakes mended, slang spelt out, and the site's own words for things."""
    mended: list[str] = []
    for word in _joined(words, names):
        follows_article = bool(mended) and mended[-1] in names.vocabulary.articles
        mended += _mended(word, names, follows_article)
    spelt = _replaced(mended, names.vocabulary.spellings, names)
    return _replaced(spelt, names.replacements, names, keeps_idioms=True)


def _joined(words: Words, names: NameIndex) -> list[str]:
    """A recogniser of speech may write a compound name as two words."""
    joined: list[str] = []
    for word in words:
        is_split = joined and not all(map(names.has_word, (joined[-1], word)))
        if is_split and len(word) > 2 and len(joined[-1]) > 2 and joined[-1] + word in names.words:
            joined[-1] += word
        else:
            joined.append(word)
    return joined


def _mended(word: str, names: NameIndex, follows_article: bool) -> Words:
    vocabulary = names.vocabulary
    if word in vocabulary.known or word in vocabulary.other_words or names.has_name_word(word):
        return (word,)
    if base := vocabulary.base_of_verb(word):
        return (base,)
    if names.has_word(word):
        return (word,)
    for cut in range(3, len(word) - 2):
        if names.are_of_one_name(word[:cut], word[cut:]):
            return word[:cut], word[cut:]
    known = names.words | vocabulary.known
    meant = corrected(word, known.__contains__, sorted(known))
    concepts = vocabulary.concepts_of(meant)
    # A real word must not turn into filler, as "mum" into "umm", nor a noun into a verb.
    if concepts is not None and not concepts and len(word) < _SHORTEST_MENDED_FILLER:
        return (word,)
    if follows_article and concepts is not None and not concepts & (_NOUNS | _ADJECTIVES):
        return (meant if names.has_word(meant) else word,)
    return (meant,)


def _replaced(
    words: Sequence[str], table: dict[Words, Words], names: NameIndex, keeps_idioms: bool = False
) -> Words:
    """What begins or continues a longer name stays, as the letters in "r 12" and "2 c"."""
    replaced: list[str] = []
    index = 0
    while index < len(words):
        length, others = longest_at(words, index, table)
        match = names.match_at(words, index)
        if match and match.is_whole and match.kind != "action" and match.length >= length:
            length = match.length
            others = None
        idiom_length, idiom = longest_at(words, index, names.vocabulary.concepts)
        if keeps_idioms and idiom and idiom_length > max(2, length):  # "in the middle of something"
            length = idiom_length
            others = None
        replaced += words[index : index + max(1, length)] if others is None else others
        index += max(1, length)
    return tuple(replaced)
