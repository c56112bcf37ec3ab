"""Who a question is about. The robot can speak only for itself and for what it delivers.

"Can I take the lift?" and "when does the lift come?" have the words of a question to the robot.
They get a concept that few frames allow, and so are refused.
"""

from dataclasses import replace

from trust_planner.questions.reading import Mention, Reading
from trust_planner.questions.vocabulary.vocabulary import Vocabulary

_AUXILIARIES = frozenset({"is", "have", "can", "must", "future", "past", "not"})
_ROBOTS_AFFAIRS = (
    *("mine", "deliver", "fetch", "get", "plan", "errand", "way"),
    *("better", "avoid", "first", "before", "after", "last", "next", "how_far"),
)
"""With one of these, a place is a stop of the robot's, as in "is the lab on your way?"."""
_AROUND_A_QUALITY = frozenset({"quality", "why", "is", "you", "it", "can", "go", "now", "habit"})
_TIMETABLE = frozenset({"when", "is", "today", "next", "now", "and", "ask"})


def with_subject(reading: Reading, vocabulary: Vocabulary) -> Reading:
    concepts = dict(reading.concepts)
    if _asker_receives(reading):
        concepts["deliver"] = concepts.pop("i")
        concepts.pop("can", None)
    if _asks_for_their_turn(reading):
        concepts["me"] = concepts.pop("i")
    if _they_is_no_subject(reading):
        concepts["it"] = concepts.pop("they")
    if _is_about_a_place(reading, vocabulary):
        concepts["place_is_subject"] = 0
    is_for_asker = _is_about_the_askers_own(reading) or _asks_for_directions(reading)
    if is_for_asker or _asks_for_a_timetable(reading, vocabulary) or _asks_of_a_quality(reading):
        concepts["other"] = 0
    if reading.of_kind("thing") or reading.has("mine", "it", "they"):
        concepts.pop("depart", None)  # to leave a thing is to deliver it
    return replace(reading, concepts=concepts)


def _asker_receives(reading: Reading) -> bool:
    """As in "when do I get my lunch?", but not "where can I get lunch?" or "can I have tea?"."""
    has_object = bool(reading.of_kind("thing")) or reading.has("mine", "it", "they")
    if not (reading.has("i") and has_object) or reading.has("where", "how", "must", "how_many"):
        return False
    asks_when = reading.has("when", "how_long")
    if reading.has("can") and not asks_when:
        return False
    if reading.has("have"):
        return reading.has("future") and not reading.has("past")
    return reading.has("get", "receive")


def _asks_for_their_turn(reading: Reading) -> bool:
    """As in "why are we always last?"."""
    has_order = reading.has("first", "last") and not reading.has("get", "receive", "have")
    return has_order and {"why", "i", "is"} <= reading.concepts.keys()


def _they_is_no_subject(reading: Reading) -> bool:
    """As in "those samples" and "where are you taking them?", unlike "when do they serve tea?"."""
    position = reading.concepts.get("they")
    if position is None:
        return False
    points_at_name = any(mention.position == position + 1 for mention in reading.mentions)
    return points_at_name or reading.concepts.get("you", position) < position


def _is_about_a_place(reading: Reading, vocabulary: Vocabulary) -> bool:
    """A place or a lift stands where the subject does, straight after "is" or "does"."""
    if not reading.mentions or reading.has(*_ROBOTS_AFFAIRS):
        return False
    mention = reading.mentions[0]
    if mention.kind == "thing" or (reading.of_kind("thing") and not reading.has("use", "can")):
        return False
    before = _before_articles(reading, mention, vocabulary)
    you = reading.concepts.get("you")
    if you is None and reading.has("at") and not reading.has("go", "come", "use", "things", "what"):
        return True  # "how long is it in reception?"
    if before < 0 or (you is not None and not before < you < mention.position):
        return False
    concepts = vocabulary.concepts_of(reading.words[before]) or frozenset()
    if concepts == {"not"}:  # "why not the lift?" has no subject
        return False
    return bool(concepts) and concepts <= _AUXILIARIES | {"come"}


def _asks_for_a_timetable(reading: Reading, vocabulary: Vocabulary) -> bool:
    """ "What time is lunch?" is about the house's hours, unlike "when is my lunch coming?"."""
    if not (reading.mentions and {"when", "is"} <= reading.concepts.keys() <= _TIMETABLE):
        return False
    mention = reading.mentions[0]
    first_word = reading.words[reading.concepts["when"]]
    asks_the_hour = "when" not in (vocabulary.concepts_of(first_word) or ())
    return asks_the_hour or _before_articles(reading, mention, vocabulary) == mention.position - 1


def _asks_of_a_quality(reading: Reading) -> bool:
    """As in "why are you so little?" and "can you go quietly?"."""
    return reading.has("quality") and reading.concepts.keys() <= _AROUND_A_QUALITY


def _is_about_the_askers_own(reading: Reading) -> bool:
    """ "My" with no name after it, as in "when is my visit?"."""
    position = reading.concepts.get("my")
    if position is None or reading.has("obstacle"):
        return False
    return all(each.position < position for each in reading.mentions)


def _asks_for_directions(reading: Reading) -> bool:
    """As in "is this the way to the lab?"."""
    is_robots = reading.has("you", "why", "if", "better", "blocked", "open", "hazard", "condition")
    has_only_places = {mention.kind for mention in reading.mentions} == {"place"}
    return reading.has("way") and has_only_places and not is_robots


def _before_articles(reading: Reading, mention: Mention, vocabulary: Vocabulary) -> int:
    """The position of the word before the name and its articles, or -1."""
    position = mention.position - 1
    while position >= 0 and reading.words[position] in vocabulary.articles:
        position -= 1
    return position
