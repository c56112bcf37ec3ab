"""`will`: what is left of the plan, and the errands that wait."""

from itertools import dropwhile

from trust_planner.questions.answer import Answer
from trust_planner.questions.answers.estimates import (
    estimate,
    estimate_of_length,
    known_estimate,
    why_no_estimate,
)
from trust_planner.questions.answers.inquiry import Inquiry, UnansweredError
from trust_planner.questions.answers.present import present_words
from trust_planner.questions.answers.subjects import Subject, subject_of, things_in
from trust_planner.questions.answers.troubles import recent_troubles
from trust_planner.questions.snapshot import Course, Errand, Period
from trust_planner.scenario.pddl.syntax import atom_of

_MOST_LISTED = 4


def whether(inquiry: Inquiry) -> Answer:
    """Also when."""
    subject = subject_of(inquiry)
    course = inquiry.snapshot.course
    index = course.index_of(subject.matches) if course else None
    if course is None or index is None:
        return _not_planned(inquiry, subject)
    waiting = ""
    if inquiry.reading.is_about_all:
        index = max(at for at, step in enumerate(course.actions) if subject.matches(step))
        waiting = queue_words(inquiry)
    step = course.actions[index]
    sentence = inquiry.say("will", action=inquiry.step(step))
    when = estimate(inquiry, course, index + 1)
    if atom_of(step)[0] in inquiry.roles.charging and not inquiry.has("finish"):
        when = _charging_time(inquiry, course, index)
    return inquiry.polar_reply(True, sentence, when, waiting, about=subject.about(step))


def _charging_time(inquiry: Inquiry, course: Course, index: int) -> str:
    """It lasts so long that its start and its length are two different answers."""
    asks_for_length = inquiry.has("how_long") and not inquiry.has("to", "before")
    if asks_for_length or index == 0:
        return estimate_of_length(inquiry, course, index)
    return estimate(inquiry, course, index)


def remaining(inquiry: Inquiry) -> Answer:
    """Until the errand is done, or for "when will you get there?" until the next stop."""
    course = inquiry.snapshot.course
    if course is None:
        return _without_a_plan(inquiry)
    first_move = course.index_of(inquiry.roles.is_move)
    is_arrival = inquiry.has("there", "come") or (inquiry.has("when") and inquiry.has("go", "get"))
    if is_arrival and first_move is not None and not inquiry.has("finish"):
        sentence = inquiry.say("next_stop", stop=inquiry.name(inquiry.next_stop()))
        steps = inquiry.leg_around(course, first_move).stop
        return inquiry.reply(sentence, estimate(inquiry, course, steps))
    sentence = inquiry.say("ends_with", action=inquiry.step(course.actions[-1]))
    when = estimate(inquiry, course, len(course.actions))
    return inquiry.reply(sentence, when, queue_words(inquiry))


def delay(inquiry: Inquiry) -> Answer:
    """ "Why is it taking so long?": what has gone wrong lately, and how long it will be."""
    is_named = inquiry.reading.mentions or inquiry.has("mine")
    outlook = whether(inquiry) if is_named else remaining(inquiry)
    return inquiry.reply(recent_troubles(inquiry).answer, outlook.answer, about=outlook.about)


def next_tasks(inquiry: Inquiry) -> Answer:
    course = inquiry.snapshot.course
    if course is None:
        return _without_a_plan(inquiry)
    if inquiry.has("first") and inquiry.has("deliver", "fetch") and inquiry.has("what", "where"):
        return whether(inquiry)
    first, *later = (inquiry.step(course.actions[index]) for index in inquiry.tasks(course))
    if later:
        after = inquiry.say("after_that", action=later[0])
    else:
        after = queue_words(inquiry) or inquiry.say("nothing_after")
    return inquiry.reply(inquiry.say("first_i_will", action=first), after)


def is_next(inquiry: Inquiry) -> Answer:
    """Whether the first task that is left is at that place, or with that thing."""
    subject = subject_of(inquiry)
    course = inquiry.snapshot.course
    if course is None:
        return _not_planned(inquiry, subject)
    tasks = [course.actions[index] for index in inquiry.tasks(course)]
    if inquiry.has("first") and inquiry.has("deliver", "fetch") and subject.things:
        return _is_first_of_its_kind(inquiry, subject, tasks)
    first, *later = tasks

    def is_meant(step: str) -> bool:
        if subject.things:
            return subject.things[0] in inquiry.roles.things_of(step)
        return subject.matches(step) or inquiry.roles.place_of(step) in subject.places

    # While a task is under way, "next" may as well mean the one after it.
    is_second = bool(later) and is_meant(later[0])
    is_in_doubt = is_second and not is_meant(first) and not inquiry.has("first")
    yes = None if is_in_doubt else is_meant(first)
    return inquiry.polar_reply(yes, next_tasks(inquiry).answer, about=subject.about())


def _is_first_of_its_kind(inquiry: Inquiry, subject: Subject, tasks: list[str]) -> Answer:
    """ "Will you deliver the linen first?" is about the deliveries, whatever comes before them."""
    alike = [step for step in tasks if atom_of(step)[0] in subject.pattern.actions]
    if not any(map(subject.matches, alike)):
        return _not_planned(inquiry, subject)
    action = inquiry.phrase("do_first", action=inquiry.step(alike[0]))
    sentence = inquiry.say("will", action=action)
    return inquiry.polar_reply(subject.matches(alike[0]), sentence, about=subject.about())


def after(inquiry: Inquiry) -> Answer:
    """The task that follows those at a place, or the one with a thing."""
    subject = subject_of(inquiry)
    course = inquiry.snapshot.course
    index = course.index_of(subject.matches) if course else None
    if course is None or index is None:
        return _not_planned(inquiry, subject)
    step = course.actions[index]
    later = [course.actions[at] for at in inquiry.tasks(course) if at > index]
    if not subject.things:
        place_of = inquiry.roles.place_of
        later = list(dropwhile(lambda task: place_of(task) == place_of(step), later))
    if later:
        following = inquiry.say("after_that", action=inquiry.step(later[0]))
    else:
        following = queue_words(inquiry) or inquiry.say("nothing_after")
    sentence = inquiry.say("will", action=inquiry.step(step))
    return inquiry.reply(sentence, following, about=subject.about(step))


def agenda(inquiry: Inquiry) -> Answer:
    course = inquiry.snapshot.course
    if course is None:
        return _without_a_plan(inquiry)
    steps = [course.actions[index] for index in inquiry.tasks(course)]
    if inquiry.has("deliver", "fetch"):
        steps = list(filter(subject_of(inquiry).matches, steps)) or steps
    listed = inquiry.language.listed([inquiry.step(step) for step in steps[:_MOST_LISTED]])
    key = "agenda" if len(steps) <= _MOST_LISTED else "agenda_long"
    sentence = inquiry.say(key, actions=listed, count=inquiry.language.number(len(steps)))
    return inquiry.reply(sentence, queue_words(inquiry))


def route(inquiry: Inquiry) -> Answer:
    course = inquiry.snapshot.course
    first_move = course.index_of(inquiry.roles.is_move) if course else None
    if course is None or first_move is None:
        return inquiry.reply(*present_words(inquiry))
    about: tuple[str, ...] = ()
    if inquiry.reading.mentions:
        subject = subject_of(inquiry)
        first_move = course.index_of(subject.matches)
        if first_move is None:
            return _not_planned(inquiry, subject)
        about = subject.about(course.actions[first_move])
    leg = inquiry.leg_around(course, first_move)
    *passed, stop = (inquiry.name(inquiry.roles.place_of(course.actions[at])) for at in leg)
    if not passed:
        return inquiry.reply(inquiry.say("route_direct", stop=stop), about=about)
    key = "route" if len(passed) <= _MOST_LISTED else "route_long"
    listed = inquiry.language.listed(passed[:_MOST_LISTED])
    return inquiry.reply(inquiry.say(key, stop=stop, places=listed), about=about)


def destination(inquiry: Inquiry) -> Answer:
    (thing,) = things_in(inquiry, next(iter(inquiry.reading.of_kind("thing")), None))
    roles = inquiry.roles
    course = inquiry.snapshot.course
    for step in reversed(course.actions if course else ()):
        if step[1:-1].split()[0] in roles.deliveries and thing in roles.things_of(step):
            return inquiry.reply(inquiry.say("will", action=inquiry.step(step)), about=(thing,))
    place = roles.addressee(thing)
    if not place:
        raise UnansweredError(inquiry.say("destination_unknown", thing=inquiry.name(thing)))
    sentence = inquiry.say("destination", thing=inquiry.name(thing), place=inquiry.name(place))
    return inquiry.reply(sentence, about=(thing,))


def errand_about(inquiry: Inquiry, subject: Subject) -> Errand | None:
    """An open one before any that has ended. The one whose plan is under way does not count."""
    snapshot = inquiry.snapshot
    names = set(subject.things or subject.places)
    errands = [errand for errand in reversed(snapshot.errands) if names.intersection(errand.names)]
    waiting = ("queued",) if snapshot.course else ("queued", "active")
    errand = next((errand for errand in errands if errand.status in waiting), None)
    if errand or not subject.things:
        return errand
    return errands[0] if errands and errands[0].status in ("failed", "cancelled") else None


def errand_words(inquiry: Inquiry, subject: Subject) -> str:
    errand = errand_about(inquiry, subject)
    if errand is None:
        return ""
    names = inquiry.names(name for name in errand.names if name in subject.things + subject.places)
    status = inquiry.say(f"errand_{errand.status}", names=names)
    return f"{status} {errand.turn}".strip()


def _without_a_plan(inquiry: Inquiry) -> Answer:
    """With no errand under way, what it says of the present is about the queue already."""
    waiting = queue_words(inquiry) if inquiry.snapshot.wait else ""
    return inquiry.reply(*present_words(inquiry), waiting)


def _not_planned(inquiry: Inquiry, subject: Subject) -> Answer:
    about = subject.about()
    snapshot = inquiry.snapshot
    errand = errand_about(inquiry, subject)
    if errand and errand.status in ("queued", "active"):
        # The errand's goal says what it is about, but not where else the robot will go for it.
        is_sure = errand.status == "queued" and not (subject.things and subject.places)
        sentences = [errand_words(inquiry, subject)]
        if snapshot.course:
            when = known_estimate(inquiry, snapshot.course, len(snapshot.course.actions))
            if when:
                sentences += [inquiry.say("only_this_errand"), when]
            else:
                sentences.append(why_no_estimate(inquiry))
        else:
            sentences += present_words(inquiry)
        return inquiry.polar_reply(True if is_sure else None, *sentences, about=about)
    if snapshot.course is None and snapshot.wait:
        return inquiry.reply(inquiry.say("no_plan_now"), *present_words(inquiry), about=about)
    if not subject.things and (waiting := queue_words(inquiry)):
        # The robot may well go there for an errand that it has not planned yet.
        sentence = inquiry.say("not_on_this_errand", action=subject.words)
        return inquiry.reply(sentence, waiting, about=about)
    sentence = inquiry.say("will_not", action=subject.words)
    return inquiry.polar_reply(False, sentence, _instead(inquiry, subject), about=about)


def _instead(inquiry: Inquiry, subject: Subject) -> str:
    """What the asker should know, of something that is not in the plan."""
    snapshot = inquiry.snapshot
    if inquiry.position in subject.places and not subject.things:
        return inquiry.say("i_am_at", place=inquiry.name(inquiry.position))
    if not subject.things:
        return ""
    for step in reversed(snapshot.course.actions if snapshot.course else ()):
        if subject.things[0] in inquiry.roles.things_of(step):
            return inquiry.say("will", action=inquiry.step(step))
    done = snapshot.history.steps(subject.matches, Period(), 1)
    return errand_words(inquiry, subject) or (
        inquiry.done(done[0]) if done else inquiry.say("not_asked")
    )


def queue_words(inquiry: Inquiry) -> str:
    count = sum(errand.status == "queued" for errand in inquiry.snapshot.errands)
    if not count:
        return ""
    key = "queue_one" if count == 1 else "queue_many"
    return inquiry.say(key, count=inquiry.language.number(count))
