"""`state`: where the robot and things are, what it carries, its battery, and what bars a place."""

from collections.abc import Sequence

from trust_planner.questions.answer import Answer
from trust_planner.questions.answers.inquiry import Inquiry, NotUnderstoodError, UnansweredError
from trust_planner.questions.answers.subjects import (
    chosen_place,
    place_words,
    subject_of,
    things_in,
)
from trust_planner.questions.names import names_in
from trust_planner.questions.snapshot import DoneStep, Period
from trust_planner.scenario.grounding.numbers import split_state
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.pddl.syntax import Atom, Literal
from trust_planner.scenario.wording import has_phrase, say_condition

_MOST_FACTS = 3


def position(inquiry: Inquiry) -> Answer:
    here = inquiry.position
    if not here:
        raise NotUnderstoodError
    course = inquiry.snapshot.course
    sentence = inquiry.say("i_am_at", place=inquiry.name(here))
    if course and inquiry.snapshot.step_seconds and inquiry.roles.is_move(course.actions[0]):
        ahead = inquiry.name(inquiry.roles.place_of(course.actions[0]))
        sentence = inquiry.say("i_am_between", origin=inquiry.name(here), destination=ahead)
    asked = [name for mention in inquiry.reading.of_kind("place") for name in mention.names]
    about = (here,) if here in asked else tuple(asked)
    return inquiry.polar_reply(here in asked if asked else None, sentence, about=about)


def location(inquiry: Inquiry) -> Answer:
    (thing,) = _things(inquiry)
    return inquiry.reply(_whereabouts(inquiry, thing)[0], about=(thing,))


def located(inquiry: Inquiry) -> Answer:
    subject = subject_of(inquiry)
    sentence, place = _whereabouts(inquiry, subject.things[0])
    yes = place in subject.places if subject.places and place is not None else None
    return inquiry.polar_reply(yes, sentence, about=subject.about())


def place(inquiry: Inquiry) -> Answer:
    """The robot has no map in words, but it knows what is next to what."""
    roles = inquiry.roles
    asked = chosen_place(inquiry, inquiry.reading.mentions[0].names, "nearest")
    steps = roles.steps_from(asked, roles.main_move)
    beside = inquiry.visible(name for name, count in steps.items() if count == 1)
    if not beside:
        raise UnansweredError(inquiry.say("place_unknown", place=inquiry.name(asked)))
    beside = sorted(beside, key=inquiry.name)[:_MOST_FACTS]
    sentence = inquiry.say("next_to", place=inquiry.name(asked), others=inquiry.names(beside))
    return inquiry.reply(sentence, about=(asked,))


def cargo(inquiry: Inquiry) -> Answer:
    if not inquiry.roles.can_carry:
        if inquiry.reading.of_kind("thing"):
            return location(inquiry)
        raise NotUnderstoodError
    carried = inquiry.roles.cargo(inquiry.snapshot.state)
    if things := _things(inquiry):
        sentence, _ = _whereabouts(inquiry, things[0])
        about = things
        for mention in inquiry.reading.of_kind("place"):  # "the insulin for ward 2C"
            addressee = inquiry.roles.addressee(things[0])
            if addressee not in mention.names:
                raise NotUnderstoodError
            about = (*things, addressee)
        return inquiry.polar_reply(things[0] in carried, sentence, about=about)
    return inquiry.polar_reply(bool(carried), _cargo_words(inquiry, carried))


def is_empty(inquiry: Inquiry) -> Answer:
    if not inquiry.roles.can_carry:
        raise NotUnderstoodError
    carried = inquiry.roles.cargo(inquiry.snapshot.state)
    return inquiry.polar_reply(not carried, _cargo_words(inquiry, carried))


def _cargo_words(inquiry: Inquiry, carried: list[str]) -> str:
    if not carried:
        return inquiry.say("carrying_nothing")
    return inquiry.say("carrying", things=inquiry.names(carried))


def contents(inquiry: Inquiry) -> Answer:
    """What the asker may not hear of is left out, not even named by its type."""
    roles = inquiry.roles
    (mention,) = inquiry.reading.mentions
    things = inquiry.visible(inquiry.scenario.problem.objects.keys() - roles.places)
    state = inquiry.snapshot.state
    there = [thing for thing in things if roles.location(thing, state) in mention.names]
    words = place_words(inquiry, mention)
    if there:
        sentence = inquiry.say("lies_there", things=inquiry.names(there), place=words)
        return inquiry.polar_reply(True, sentence, about=mention.names)
    return inquiry.reply(inquiry.say("nothing_there", place=words), about=mention.names)


def battery(inquiry: Inquiry) -> Answer:
    snapshot = inquiry.snapshot
    sentence = inquiry.say("battery", level=battery_level(inquiry, [snapshot.state]))
    if snapshot.course is None:
        return inquiry.reply(sentence)
    charges = any(
        step[1:-1].split()[0] in inquiry.roles.charging for step in snapshot.course.actions
    )
    outlook = inquiry.say("battery_will_charge" if charges else "battery_enough")
    is_enough = not charges if inquiry.has("enough") else None
    return inquiry.polar_reply(is_enough, sentence, outlook)


def battery_level(inquiry: Inquiry, states: Sequence[State]) -> str:
    """The lowest in these states."""
    if inquiry.roles.battery is None:
        raise UnansweredError(inquiry.say("battery_unknown"))
    term, full = inquiry.roles.battery
    levels = [numbers[term] for _, numbers in map(split_state, states) if term in numbers]
    if not levels:
        raise UnansweredError(inquiry.say("battery_unknown"))
    if not full:
        return inquiry.language.number(min(levels))
    return inquiry.phrase("percent", number=inquiry.language.number(int(100 * min(levels) / full)))


def condition(inquiry: Inquiry) -> Answer:
    """Only what the site has a phrase for is told, unless the question has its very word."""
    asked = _asked_predicates(inquiry)
    mentions = inquiry.reading.mentions
    subject = (
        subject_of(inquiry, "any" if inquiry.has("blocked", "open") else "nearest")
        if mentions
        else None
    )
    if subject and not subject.is_vehicle and _may_mean_opening_hours(inquiry):
        raise NotUnderstoodError
    snapshot = inquiry.snapshot
    facts = split_state(snapshot.state | snapshot.scenario.fixed_facts)[0]
    barring = [
        fact
        for fact in sorted(facts)
        if fact[0] in (asked or inquiry.roles.prohibitions)
        if inquiry.view.hidden_objects.isdisjoint(fact[1:])
        if subject is None or fact[-1] in subject.places
    ]
    about = subject.about() if subject else ()
    clauses = [
        fact_words(inquiry, fact)
        for fact in barring
        if asked or has_phrase(inquiry.scenario, Literal(fact))
    ]
    is_negative = any("no" in name.split("-") for name in asked)
    yes = bool(barring) != is_negative if asked and subject else None
    if clauses:
        told = inquiry.language.listed(list(dict.fromkeys(clauses))[:_MOST_FACTS])
        return inquiry.polar_reply(yes, inquiry.say("as_far_as_i_know", fact=told), about=about)
    if (subject and not subject.places) or (barring and not asked):
        raise UnansweredError(inquiry.say("condition_unknown"))
    if subject is None:
        return inquiry.reply(inquiry.say("no_such_place"))
    words = (
        inquiry.names(subject.places)
        if len(subject.places) == 1
        else place_words(inquiry, mentions[0])
    )
    if asked:
        return inquiry.polar_reply(yes, inquiry.say("not_so_there", place=words), about=about)
    return inquiry.polar_reply(
        inquiry.has("open"), inquiry.say("nothing_bars", place=words), about=about
    )


def fact_words(inquiry: Inquiry, fact: Atom) -> str:
    return say_condition(inquiry.scenario, Literal(fact), holds=True)


def _may_mean_opening_hours(inquiry: Inquiry) -> bool:
    """ "Is the pharmacy open?" does, and the robot knows only whether it can drive there."""
    vocabulary = names_in(inquiry.view).vocabulary
    has_word = not vocabulary.opening_hours.isdisjoint(inquiry.reading.words)
    return has_word and not inquiry.has("door", "way")


def _asked_predicates(inquiry: Inquiry) -> list[str]:
    """Those that have the question's words, such as "wet" or "shut". None for "blocked"."""
    reading = inquiry.reading
    names = names_in(inquiry.view)
    conditions = names.conditions
    blocking = {stem for stem, concepts in reading.verb_stems.items() if "blocked" in concepts}
    stems = reading.topic_stems | blocking
    asked = [name for name, words in conditions.items() if stems and stems <= words]
    if inquiry.has("open") or (inquiry.has("blocked") and not blocking):
        asked = []
    if inquiry.has("condition") and not reading.mentions:
        # "Where is the bed?" has a word of the bed lift's phrase, and is not about that.
        asked = [name for name in asked if names.stems_of(name) <= stems]
    if inquiry.has("condition") and not asked:
        raise NotUnderstoodError
    if not (asked or reading.mentions):
        asked = [name for name, words in conditions.items() if reading.topic_stems & words]
    if not (asked or reading.mentions):
        raise NotUnderstoodError
    return asked


def _things(inquiry: Inquiry) -> tuple[str, ...]:
    return things_in(inquiry, next(iter(inquiry.reading.of_kind("thing")), None))


def _whereabouts(inquiry: Inquiry, thing: str) -> tuple[str, str | None]:
    """A sentence, and the place: empty on board, and None if the robot does not know."""
    roles = inquiry.roles
    state = inquiry.snapshot.state
    words = inquiry.name(thing)
    if thing in roles.cargo(state):
        return inquiry.say("carrying", things=words), ""
    if lies_at := roles.location(thing, state):
        return inquiry.say("thing_at", thing=words, place=inquiry.name(lies_at)), lies_at
    if last := _last_handling(inquiry, thing):
        is_left = last.action[1:-1].split()[0] in roles.deliveries
        return inquiry.done(last), roles.place_of(last.action) if is_left else None
    facts = [fact for fact in sorted(split_state(state)[0]) if fact[1:2] == (thing,)]
    if clauses := [fact_words(inquiry, fact) for fact in facts[:_MOST_FACTS]]:
        return inquiry.say("as_far_as_i_know", fact=inquiry.language.listed(clauses)), None
    raise UnansweredError(inquiry.say("thing_unknown", thing=words))


def _last_handling(inquiry: Inquiry, thing: str) -> DoneStep | None:
    def handles(step: str) -> bool:
        return thing in inquiry.roles.things_of(step)

    if not inquiry.roles.places:
        return None  # then the state says more, as of one block on another
    return next(iter(inquiry.snapshot.history.steps(handles, Period(), 1)), None)
