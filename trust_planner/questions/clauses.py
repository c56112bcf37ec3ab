"""The question among the other things that someone says with it.

A tag ("..., right?") or a remark ("we are waiting, when ...") is left out only where the rest
is a whole question by itself, so that leaving it out cannot change what is asked.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from trust_planner.questions.names import NameIndex
from trust_planner.questions.reading import QUESTION_WORDS, Mention, Reading, read_words, words_of
from trust_planner.questions.vocabulary.vocabulary import Words, longest_at

_PAUSE = re.compile(r"[,;:.!?]+\s| - ")
_AUXILIARIES = frozenset({"is", "have", "can", "must", "future", "past"})
_CONNECTIVES = QUESTION_WORDS | {"if", "before", "after", "at", "to", "from", "through", "instead"}
"""A clause that one of these joins on is part of the question."""
_TAG_SUBJECTS = ([{"you"}], [{"it"}], [{"they"}])
_PRONOUNS = ("it", "they", "there")


def readings_of(text: str, names: NameIndex) -> Iterator[Reading]:
    """The whole text first, then with ever more left out."""
    words = words_of(text, names)
    has_mark = "?" in text
    yield read_words(_with_opening(words, names), names, has_mark)
    start = longest_at(words, 0, names.vocabulary.lead_ins)[0]
    end = _start_of_tag(words, names)
    if start < end and end - start < len(words):
        yield read_words(
            _with_opening(words[start:end], names), names, has_mark or end < len(words)
        )
    pauses = {len(words_of(text[: found.start()], names)) for found in _PAUSE.finditer(text)}
    for cut in range(start + 1, end):
        first = words[start:cut]
        second = words[cut:end]
        if any(first[-len(relay) :] == relay for relay in names.vocabulary.relays):
            yield read_words(second, names, has_mark=True)
        if cut in pauses or _opens_question(second, names):
            yield from _without_remark(second, first, names)
        if cut in pauses or _opens_remark(second, names):
            yield from _without_remark(first, second, names)


def two_questions(text: str, names: NameIndex) -> Iterator[tuple[Reading, Reading]]:
    """The ways to read it as one question and then another, as in "where to, and why?"."""
    words = words_of(text, names)
    pauses = {len(words_of(text[: found.start()], names)) for found in _PAUSE.finditer(text)}
    for cut in range(1, len(words)):
        follows_and = _concepts_at(words, cut - 1, names) == {"and"}
        if (follows_and or cut in pauses) and _opens_question(words[cut:], names):
            yield read_words(words[:cut], names), read_words(words[cut:], names, has_mark=True)


def _with_opening(words: Words, names: NameIndex) -> Words:
    """ "Got the linen?" is short for "have you got the linen?"."""
    return (*names.vocabulary.omitted_openings.get(words[:1], ()), *words)


def _without_remark(asked: Words, remarked: Words, names: NameIndex) -> Iterator[Reading]:
    question = read_words(_with_opening(asked, names), names)
    remark = read_words(remarked, names)
    is_cut_short = _concepts_at(asked, len(asked) - 1, names) & (_CONNECTIVES | {"and"})
    if not question.is_question or is_cut_short or not _is_remark(remark, names):
        return
    things = [mention for mention in remark.mentions if mention.kind != "place"] or remark.mentions
    is_anchored = bool(question.mentions) or question.has("you", "mine")
    refers_back = question.has(*_PRONOUNS) if things else question.has("it", "they")
    # Alone, a name is part of the question: "the linen, when will you be done?"
    if is_anchored and not refers_back and (remark.concepts or not things):
        yield question
    elif len(things) == 1 and question.has(*_PRONOUNS, "when", "how_long"):
        # "I need the insulin, where is it?"
        if question.of_kind(things[0].kind) or _may_mean_another(remark, things[0], names):
            return
        concepts = {name: at for name, at in question.concepts.items() if name not in _PRONOUNS}
        thing = things[0]._replace(position=len(asked))
        yield replace(question, concepts=concepts, mentions=[*question.mentions, thing])


def _may_mean_another(remark: Reading, thing: Mention, names: NameIndex) -> bool:
    """ "It" may stand for an unknown noun, as in "the insulin pump" or "the insulin and a pen"."""
    end = thing.position + len(thing.words.split())
    beside = [*remark.words[thing.position - 1 : thing.position], *remark.words[end : end + 1]]
    pairs = pairwise(remark.words[end:])
    nouns = [word for before, word in pairs if before in names.vocabulary.articles]
    return not set(remark.unknown).isdisjoint([*beside, *nouns])


def _is_remark(reading: Reading, names: NameIndex) -> bool:
    """A statement with a subject or a verb of its own, unlike "on Tuesday" or "if it rains"."""
    if reading.has("if", "ask", *QUESTION_WORDS) or _opens_question(reading.words, names):
        return False
    opening = _concepts_at(reading.words, 0, names)
    if opening & (_CONNECTIVES | {"and"}) or (opening and opening <= _AUXILIARIES):
        return False
    is_clause = reading.has("i", "you", "is", "have", "must", "past", "future", "because")
    is_bare_name = bool(reading.mentions) and not (reading.concepts or reading.unknown)
    return is_clause or is_bare_name or bool(reading.unknown and reading.has("my"))


def _opens_question(words: Words, names: NameIndex) -> bool:
    length, concepts = longest_at(words, 0, names.vocabulary.concepts)
    if not concepts:
        return False
    if concepts & (QUESTION_WORDS | {"ask"}):
        return True
    if not concepts & _AUXILIARIES or not concepts <= _AUXILIARIES | {"you", "habit"}:
        return False
    if "you" in concepts:
        return "you" not in _concepts_at(words, 0, names, is_one_word=True)
    has_article = length < len(words) and words[length] in names.vocabulary.articles
    return has_article or bool(_concepts_at(words, length, names) & {"you", "it", "they", "i"})


def _opens_remark(words: Words, names: NameIndex) -> bool:
    opening = _concepts_at(words, 0, names)
    is_statement = bool(opening & {"it", "person"}) and "is" in _concepts_at(words, 1, names)
    return is_statement or bool(opening & {"i", "because"})


def _start_of_tag(words: Words, names: NameIndex) -> int:
    """Of a listed one, or of one like "has it not". The end if there is none."""
    for start in range(1, len(words)):
        if words[start:] in names.vocabulary.tags:
            return start
        if _concepts_at(words, start - 1, names, is_one_word=True) & QUESTION_WORDS:
            continue  # "where is it" has no tag
        first, *others = (names.vocabulary.concepts_of(word) or {""} for word in words[start:])
        if first <= _AUXILIARIES and [each for each in others if each != {"not"}] in _TAG_SUBJECTS:
            return start
    return len(words)


def _concepts_at(
    words: Words, index: int, names: NameIndex, is_one_word: bool = False
) -> frozenset[str]:
    considered = words[: index + 1] if is_one_word else words
    return longest_at(considered, index, names.vocabulary.concepts)[1] or frozenset()
