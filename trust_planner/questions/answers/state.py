"""`state`: where the robot and things are, what it carries, its battery, and what bars a place."""

from collections.abc import Sequence

from trust_planner.questions.answer import Answer
from trust_planner.questions.answers.abilities import can_do
from trust_planner.questions.answers.inquiry import Inquiry, NotUnderstoodError, UnansweredError
from trust_planner.questions.answers.subjects import (
    Subject,
    chosen_place,
    place_words,
    subject_of,
    things_in,
)
from trust_planner.questions.floors import floors_of
from trust_planner.questions.names import names_in
from trust_planner.questions.reading import QUESTION_WORDS
from trust_planner.questions.snapshot import DoneStep, Period
from trust_planner.scenario.grounding.numbers import split_state
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.pddl.syntax import Atom, Literal, atom_of
from trust_planner.scenario.wording import has_phrase, say_condition

_MOST_FACTS = 3


def position(inquiry: Inquiry) -> Answer:
    here = inquiry.position
    if not here:
        raise NotUnderstoodError
    course = inquiry.snapshot.course
    sentence = inquiry.say("i_am_at", place=inquiry.name(here))
    floor = inquiry.floor(here)
    if course and inquiry.snapshot.step_seconds and inquiry.roles.is_move(course.actions[0]):
        floor = "" if inquiry.roles.is_by_vehicle(course.actions[0]) else floor
        ahead = inquiry.name(inquiry.roles.place_of(course.actions[0]))
        sentence = inquiry.say("i_am_between", origin=inquiry.name(here), destination=ahead)
    asked = [name for mention in inquiry.reading.of_kind("place") for name in mention.names]
    about = (here,) if here in asked else tuple(asked)
    return inquiry.polar_reply(_is_at(inquiry, here, asked), sentence, floor, about=about)


def _is_at(inquiry: Inquiry, place: str, asked: Sequence[str]) -> bool | None:
    """None if no place is asked about, or a floor is and that of this place is not known."""
    is_floor = any(mention.is_floor for mention in inquiry.reading.mentions)
    if not asked or (is_floor and place and place not in floors_of(inquiry.scenario)):
        return None
    return place in asked


def location(inquiry: Inquiry) -> Answer:
    (thing,) = _things(inquiry)
    sentence, place = _whereabouts(inquiry, thing)
    floor = inquiry.floor(inquiry.position if place == "" else place or "")
    return inquiry.reply(sentence, floor, about=(thing,))


def located(inquiry: Inquiry) -> Answer:
    subject = subject_of(inquiry)
    sentence, place = _whereabouts(inquiry, subject.things[0])
    is_floor = any(mention.is_floor for mention in inquiry.reading.mentions)
    if place == "" and is_floor:  # what is on board is on the robot's floor
        place = inquiry.position
    yes = None if place is None else _is_at(inquiry, place, subject.places)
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
    return inquiry.reply(sentence, inquiry.floor(asked), about=(asked,))


def action_place(inquiry: Inquiry) -> Answer:
    """The nearest place at which it can take a lift, or charge."""
    roles = inquiry.roles
    subject = subject_of(inquiry)
    actions = subject.pattern.actions
    if not (subject.is_vehicle or roles.charging.issuperset(actions)):
        raise NotUnderstoodError
    places = inquiry.visible(roles.starting_places(actions))
    if not places:
        raise NotUnderstoodError
    nearest = chosen_place(inquiry, places, "nearest")
    sentence = inquiry.say("can", action=inquiry.located(subject.words, nearest))
    return inquiry.reply(sentence, inquiry.floor(nearest), about=subject.about())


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
    course = inquiry.snapshot.course
    if inquiry.reading.is_about_all and course and not inquiry.has(*QUESTION_WORDS):
        index = course.index_of(lambda step: atom_of(step)[0] in inquiry.roles.pickups)
        if index is not None:
            missing = inquiry.say("not_yet", action=inquiry.step(course.actions[index]))
            return inquiry.polar_reply(False, _cargo_words(inquiry, carried), missing)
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
    things = inquiry.visible(filter(roles.is_thing, inquiry.scenario.problem.objects))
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
    if subject and subject.is_vehicle:
        barring = _once_for_each_lift(inquiry, barring, subject.pattern.actions[0])
    clauses = [
        fact_words(inquiry, fact)
        for fact in barring
        if asked or has_phrase(inquiry.scenario, Literal(fact))
    ]
    if subject and not subject.is_vehicle and _may_mean_opening_hours(inquiry, clauses):
        raise NotUnderstoodError
    is_negative = any("no" in name.split("-") for name in asked)
    yes = bool(barring) != is_negative if asked and subject else None
    told = inquiry.language.listed(list(dict.fromkeys(clauses))[:_MOST_FACTS])
    known = inquiry.say("as_far_as_i_know", fact=told) if clauses else ""
    if subject and subject.is_vehicle and not asked and (barring or not subject.places):
        return _whether_usable(inquiry, subject, known)
    if known:
        return inquiry.polar_reply(yes, known, about=about)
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


def _whether_usable(inquiry: Inquiry, lift: Subject, known: str) -> Answer:
    """Whether a lift works is more than the robot knows, but it knows whether it can use one."""
    ability = can_do(inquiry)
    if known and not ability.yes:  # its reason would say the same again
        return inquiry.reply(known, about=lift.about())
    verdict = inquiry.say("yes" if ability.yes else "no")
    sentence = ability.answer.removeprefix(verdict).strip()
    return inquiry.reply(sentence, known, about=lift.about(), features=ability.features)


def _once_for_each_lift(inquiry: Inquiry, facts: Sequence[Atom], move: str) -> list[Atom]:
    """What holds of a lift usually holds on each of its floors."""
    first: dict[tuple[str, frozenset[str]], Atom] = {}
    for fact in facts:
        cabins = frozenset(inquiry.roles.steps_from(fact[-1], move))
        first.setdefault((fact[0], cabins), fact)
    return list(first.values())


def fact_words(inquiry: Inquiry, fact: Atom) -> str:
    return say_condition(inquiry.scenario, Literal(fact), holds=True)


def _may_mean_opening_hours(inquiry: Inquiry, known: Sequence[str]) -> bool:
    """ "Is the pharmacy open?" does, unless what is known of it has a word such as "closed"."""
    vocabulary = names_in(inquiry.view).vocabulary
    if not vocabulary.opening_hours.isdisjoint(vocabulary.split(" ".join(known))):
        return False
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
        action = atom_of(last.action)[0]
        if action in roles.pickups and roles.can_carry:  # somebody has taken it off the robot
            return f"{inquiry.done(last)} {inquiry.say('no_longer_on_board')}", None
        is_left = action in roles.deliveries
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
