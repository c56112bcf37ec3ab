"""From a question's text to its answer. Every door comes through here."""

import re
import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from trust_planner.errors import BudgetError, BusyError, InputError, suggest
from trust_planner.questions.answer import Answer, OpenQuestion
from trust_planner.questions.answers import (
    abilities,
    contrast,
    future,
    past,
    present,
    purposes,
    state,
    troubles,
    what_if,
)
from trust_planner.questions.answers.inquiry import Inquiry, NotUnderstoodError, UnansweredError
from trust_planner.questions.answers.subjects import subject_of_name
from trust_planner.questions.clauses import readings_of, two_questions
from trust_planner.questions.conversation import Conversation, understand
from trust_planner.questions.names import names_in
from trust_planner.questions.reading import Mention, Reading, read
from trust_planner.questions.snapshot import Course, Snapshot, snapshot_of_plan
from trust_planner.scenario.privacy import View, view_for
from trust_planner.scenario.scenario import Scenario

MAX_QUESTION_LENGTH = 300
ANSWER_SECONDS = 7.0
"""The usual time limit. Whoever asked has walked on by then."""
_MOST_QUOTED = 3
_SENTENCE_END = re.compile(r"(?<=\.) ")

_ANSWERS: dict[tuple[str, str], Callable[[Inquiry], Answer]] = {
    ("doing", "activity"): present.activity,
    ("doing", "busy"): present.busy,
    ("doing", "idle"): present.idle,
    ("doing", "charging"): present.charging,
    ("state", "position"): state.position,
    ("state", "location"): state.location,
    ("state", "located"): state.located,
    ("state", "place"): state.place,
    ("state", "action_place"): state.action_place,
    ("state", "cargo"): state.cargo,
    ("state", "empty"): state.is_empty,
    ("state", "contents"): state.contents,
    ("state", "battery"): state.battery,
    ("state", "condition"): state.condition,
    ("stopped", "wait"): present.wait,
    ("stopped", "help"): present.needs_help,
    ("stopped", "fine"): present.is_fine,
    ("did", "whether"): past.whether,
    ("did", "when"): past.whether,
    ("did", "where"): past.whether,
    ("did", "summary"): past.summary,
    ("did", "first"): past.first,
    ("did", "setting_out"): past.setting_out,
    ("did", "departure"): past.departure,
    ("did", "places"): past.places,
    ("did", "count"): past.count,
    ("did", "duration"): past.duration,
    ("did", "finished"): past.finished,
    ("trouble", "list"): troubles.troubles,
    ("trouble", "fine"): troubles.went_well,
    ("trouble", "delay"): future.delay,
    ("will", "whether"): future.whether,
    ("will", "when"): future.whether,
    ("will", "remaining"): future.remaining,
    ("will", "next"): future.next_tasks,
    ("will", "is_next"): future.is_next,
    ("will", "after"): future.after,
    ("will", "agenda"): future.agenda,
    ("will", "route"): future.route,
    ("will", "destination"): future.destination,
    ("why", "step"): purposes.why_step,
    ("why", "way"): purposes.why_this_way,
    ("why", "topic"): abilities.topic,
    ("why_not", "foil"): contrast.why_not,
    ("why_not", "way"): purposes.why_this_way,
    ("why_not", "topic"): abilities.topic,
    ("why_order", "order"): contrast.why_order,
    ("why_order", "sequence"): contrast.why_this_order,
    ("can", "step"): abilities.can_do,
    ("can", "abilities"): abilities.abilities,
    ("can", "limits"): abilities.limits,
    ("can", "capacity"): abilities.capacity,
    ("can", "topic"): abilities.topic,
    ("what_if", "without"): what_if.without,
    ("what_if", "blocked"): what_if.way_blocked,
    ("what_if", "with"): what_if.with_step,
    ("what_if", "battery"): what_if.battery,
}


def ask(
    question: str,
    snapshot: Snapshot,
    view: View,
    conversation: Conversation,
    at: Sequence[str] = (),
) -> Answer:
    """`view` is what the asker may hear of the snapshot's scenario, and `at` where they are."""
    question = checked_question(question)
    names = names_in(view)
    reading = read(question, names)
    inquiry = Inquiry("unknown", reading, snapshot, view, at)
    answer = _answer_to_one(inquiry, readings_of(question, names), conversation)
    answer = answer or _answer_to_two(inquiry, two_questions(question, names), conversation)
    conversation.was_refused = answer is None
    if answer is None:
        conversation.last = None  # or "it" would stand for something before what was just asked
        answer = _not_understood(inquiry)
    kept = answer.open_question
    if not answer.answered:
        kept = OpenQuestion("", " ".join(reading.words), "")
    if kept and reading.words:
        return replace(answer, open_question=kept._replace(id=secrets.token_hex(8), text=question))
    return answer


def is_question(text: str, view: View) -> bool:
    """Whether overheard words ask anything, by their form alone."""
    return len(text) <= MAX_QUESTION_LENGTH and read(text, names_in(view)).is_question


def checked_question(question: str) -> str:
    if len(question) > MAX_QUESTION_LENGTH:
        raise InputError(f"a question has up to {MAX_QUESTION_LENGTH} characters. Shorten it.")
    question = "".join(filter(str.isprintable, " ".join(question.split())))
    if not question:
        raise InputError("the question is empty. Ask, for example, 'Where are you going?'")
    return question


def why_not(course: Course, asked: str, view: View | None = None) -> Answer:
    """The kind and the name are given, and the question is about the whole plan."""
    view = view or view_for(course.scenario, True, frozenset())
    inquiry = Inquiry("why_not", Reading(), snapshot_of_plan(course), view)
    subject = subject_of_name(inquiry, _name_of(view, asked))
    try:
        answer = contrast.whole_plan_without(inquiry, course, subject)
    except UnansweredError as error:
        return inquiry.reply(str(error), about=subject.about(), answered=False)
    if kept := answer.open_question:
        text = inquiry.language.sentence("page_why_not", name=asked)
        return replace(answer, open_question=kept._replace(id=secrets.token_hex(8), text=text))
    return answer


def why_not_step(course: Course, step: str, view: View) -> Answer:
    """For someone who expected that ground action in place of the course's first."""
    inquiry = Inquiry("why_not", Reading(), snapshot_of_plan(course), view)
    return contrast.instead_of_first(inquiry, course, step)


def _answer_to_one(
    inquiry: Inquiry, readings: Iterable[Reading], conversation: Conversation
) -> Answer | None:
    """To the first reading that fits a frame. The conversation then remembers it."""
    vocabulary = names_in(inquiry.view).vocabulary
    understood = understand(readings, conversation, _obvious(inquiry), vocabulary)
    if understood is None:
        return None
    full, frame = understood
    asked = Inquiry(frame.kind, full, inquiry.snapshot, inquiry.view, inquiry.asker_places)
    answer = _answer(asked, frame.aspect)
    if answer:
        conversation.last = _with_mine_named(inquiry, full, answer)
        conversation.was_denied = answer.yes is False
    return answer


def _answer_to_two(
    inquiry: Inquiry, pairs: Iterable[tuple[Reading, Reading]], conversation: Conversation
) -> Answer | None:
    """Both or neither. The second follows up the first, whose kind and verdict the answer has."""
    for one, other in pairs:
        first = _answer_to_one(inquiry, [one], conversation)
        second = first and _answer_to_one(inquiry, [other], conversation)
        if first and second:
            sentences = _SENTENCE_END.split(f"{first.answer} {second.answer}")
            return replace(
                first,
                answer=" ".join(dict.fromkeys(sentences)),
                about=tuple(dict.fromkeys(first.about + second.about)),
                features=tuple(dict.fromkeys(first.features + second.features)),
                answered=first.answered and second.answered,
                exact=first.exact and second.exact,
            )
    return None


def _answer(inquiry: Inquiry, aspect: str) -> Answer | None:
    about = tuple(name for mention in inquiry.reading.mentions for name in mention.names)
    try:
        return _ANSWERS[inquiry.kind, aspect](inquiry)
    except NotUnderstoodError:
        return None
    except UnansweredError as error:
        return inquiry.reply(str(error), about=about, answered=False)
    except (BudgetError, BusyError) as error:
        key = "too_hard" if isinstance(error, BudgetError) else "not_now"
        return inquiry.reply(inquiry.say(key), about=about, answered=False, exact=False)


def _not_understood(inquiry: Inquiry) -> Answer:
    """Someone from whom things are hidden hears the same, whatever the word that did not match."""
    unknown = list(dict.fromkeys(inquiry.reading.unknown))[:_MOST_QUOTED]
    if inquiry.view.is_public:
        refusal = inquiry.say("unknown_or_private")
    elif unknown:
        words = [inquiry.phrase("quoted", words=word) for word in unknown]
        refusal = inquiry.say("unknown_words", words=inquiry.language.listed(words, "or"))
    else:
        refusal = inquiry.say("unknown")
    return inquiry.reply(refusal, inquiry.say("examples"), answered=False)


def _with_mine_named(inquiry: Inquiry, reading: Reading, answer: Answer) -> Reading:
    """So that a later "it" stands for the thing that "mine" has turned out to be."""
    objects = inquiry.scenario.problem.objects
    things = [name for name in answer.about if name in objects and inquiry.roles.is_thing(name)]
    if not (reading.has("mine") and things):
        return reading
    concepts = {name: at for name, at in reading.concepts.items() if name != "mine"}
    mentions = [*reading.mentions, Mention("thing", (things[0],))]
    return replace(reading, concepts=concepts, mentions=mentions)


def _obvious(inquiry: Inquiry) -> list[Mention]:
    """What "it" and "there" mean if nothing has been said: the one load, and the next stop."""
    cargo = inquiry.roles.cargo(inquiry.snapshot.state)
    found = {"thing": cargo if len(cargo) == 1 else [], "place": [inquiry.next_stop()]}
    visible = {kind: tuple(inquiry.visible(filter(None, names))) for kind, names in found.items()}
    return [Mention(kind, names) for kind, names in visible.items() if names]


def _name_of(view: View, asked: str) -> str:
    """A name may come as it is said, too. A hidden one is taken for unknown."""
    scenario: Scenario = view.scenario
    objects = (name for name in scenario.problem.objects if name not in view.hidden_objects)
    names = [*scenario.models.schemas, *objects]
    word = " ".join(asked.lower().split())
    if word in names:
        return word
    index = names_in(view)
    words = index.vocabulary.split(word[:MAX_QUESTION_LENGTH])
    if len(words) > 1 and words[0] in index.vocabulary.articles:
        words = words[1:]
    match = index.match_at(words, 0) if words else None
    if match is None or match.length < len(words):
        raise InputError(f"'{asked[:70]}' is no action and no object. {suggest(word, names)}")
    if len(match.names) > 1:
        raise InputError(f"'{asked[:70]}' fits several. Name one of {', '.join(match.names[:8])}.")
    return match.names[0]
