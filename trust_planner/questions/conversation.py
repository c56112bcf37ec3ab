"""Follow-ups: "and when?", "what about the linen?", "it" and "there"."""

import threading
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace

from cachetools import TTLCache

from trust_planner.questions.frames import Frame, frame_of, nearest_frame
from trust_planner.questions.reading import QUESTION_WORDS, Mention, Reading
from trust_planner.questions.subject import with_subject
from trust_planner.questions.vocabulary.vocabulary import Vocabulary

_ASIDES = frozenset({"and", "now", "about", "to", "at", "my", "yet", "ok", "quality"})
_BARE_QUESTION = QUESTION_WORDS | {"not", "from", "purpose", "future", "floor"}
_CARRIED_OVER = frozenset(
    [
        "go",
        "come",
        "use",
        "get",
        "deliver",
        "fetch",
        "charge",
        "past",
        "stop",
        "wrong",
        "can",
        "you",
        "mine",
        "here",
        "me",
        "through",
    ]
)
_PRONOUNS = {"it": ("thing", "action", "place"), "they": ("thing",), "there": ("place",)}
"""With the kinds of name that each may stand for, the likeliest first."""
_MOST_ASKERS = 1000
_LAPSES_AFTER = 120.0  # seconds of silence, after which "it" stands for nothing that was said


@dataclass
class Conversation:
    """What one asker has last asked. Never share one between staff and a visitor."""

    last: Reading | None = None
    was_denied: bool = False
    """The answer was no, so a bare "why?" asks why not."""
    was_refused: bool = False
    """The last question was not understood."""


class Conversations:
    """Of several askers, in memory alone. Safe across threads."""

    def __init__(self) -> None:
        self._held: TTLCache[Hashable, Conversation] = TTLCache(_MOST_ASKERS, _LAPSES_AFTER)
        self._lock = threading.Lock()

    def of(self, asker: Hashable, is_visitor: bool) -> Conversation:
        key = (asker, is_visitor)
        with self._lock:
            conversation = self._held.get(key) or Conversation()
            self._held[key] = conversation  # which also starts its time anew
        return conversation


def understand(
    readings: Iterable[Reading],
    conversation: Conversation,
    obvious: list[Mention],
    vocabulary: Vocabulary,
) -> tuple[Reading, Frame] | None:
    """The question in full, and its frame. A pronoun that refers to nothing said is `obvious`."""
    candidates = [
        candidate
        for reading in readings
        for candidate in _completions(with_subject(reading, vocabulary), conversation, obvious)
        if candidate.invites_answer
    ]
    for find_frame in (frame_of, nearest_frame):
        for candidate in candidates:
            if frame := find_frame(candidate):
                return candidate, frame
    return None


def _completions(
    reading: Reading, conversation: Conversation, obvious: list[Mention]
) -> Iterator[Reading]:
    """The likeliest first."""
    last = conversation.last
    said = _new_concepts(reading, last)
    if conversation.was_refused and said == {"why"} and not reading.mentions:
        return  # it asks about what was not understood, and not about the way
    if last and reading.mentions and not said:
        yield _with_other_names(last, reading)
    elif last and not reading.mentions and said & QUESTION_WORDS and said <= _BARE_QUESTION:
        yield _with_other_question(last, reading, conversation.was_denied)
    if last and (resolved := _resolved(reading, last.mentions)):
        yield resolved
    if not reading.has("there"):
        obvious = [mention for mention in obvious if mention.kind != "place"]
    resolved = _resolved(reading, obvious)
    is_object = reading.has("deliver", "fetch") and not reading.has("what", "errand")
    if resolved and is_object:  # "when did you pick it up?", unlike "how long will it take?"
        yield resolved
    yield reading
    if resolved:
        yield resolved


def _new_concepts(reading: Reading, last: Reading | None) -> set[str]:
    """Without those that a follow-up only repeats."""
    said = reading.concepts.keys() - _ASIDES
    if reading.mentions:  # "and through the chapel?"
        said -= {"through", "place_is_subject"}
    if reading.mentions and last and last.has("if"):  # "and if it is the ramp?"
        said -= {"if", "it", "is"}
    if {"why", "not"} <= said:  # "how come you are not?"
        said -= {"you", "is"}
    if said == {"when", "future", "you"}:
        said.remove("you")
    return said


def _with_other_names(last: Reading, reading: Reading) -> Reading:
    """It also answers the robot's "which one?"."""
    dropped = {"mine", "here", "me"}
    concepts = {name: at for name, at in last.concepts.items() if name not in dropped}
    mentions = [mention._replace(position=len(last.words)) for mention in reading.mentions]
    return replace(last, concepts=concepts, mentions=mentions, unknown=reading.unknown)


def _with_other_question(last: Reading, reading: Reading, was_denied: bool) -> Reading:
    concepts = dict.fromkeys(last.concepts.keys() & _CARRIED_OVER, 0) | reading.concepts
    if reading.has("what") and reading.has("purpose"):
        concepts = {name: 0 for name in concepts if name not in ("what", "purpose")} | {"why": 0}
    if was_denied and reading.has("why") and not last.has("stop"):
        concepts["not"] = 0
    if reading.has("where") and last.of_kind("thing") and not last.has("past"):
        concepts["to"] = 0
    return replace(
        reading,
        concepts=concepts,
        mentions=last.mentions,
        verb_actions=last.verb_actions,
        topic_stems=last.topic_stems,
        invites_answer=True,
    )


def _resolved(reading: Reading, referents: list[Mention]) -> Reading | None:
    """With each pronoun replaced. None if there is none, or nothing for it to stand for."""
    mentioned = {mention.kind for mention in reading.mentions}
    concepts = dict(reading.concepts)
    mentions = list(reading.mentions)
    for pronoun in reversed(_PRONOUNS):
        kinds = _PRONOUNS[pronoun]
        fitting = [one for kind in kinds for one in referents if one.kind == kind not in mentioned]
        if pronoun in concepts and fitting:
            mentions.append(fitting[0]._replace(position=concepts.pop(pronoun)))
            mentioned.add(fitting[0].kind)
    if concepts == reading.concepts:
        return None
    return replace(reading, concepts=concepts, mentions=mentions)
