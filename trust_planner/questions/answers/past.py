"""`did`: the steps that the journal has."""

from trust_planner.questions.answer import Answer
from trust_planner.questions.answers.estimates import estimate
from trust_planner.questions.answers.future import errand_words, queue_words
from trust_planner.questions.answers.inquiry import Inquiry, NotUnderstoodError, UnansweredError
from trust_planner.questions.answers.present import present_words
from trust_planner.questions.answers.subjects import Subject, place_words, subject_of
from trust_planner.questions.reading import QUESTION_WORDS
from trust_planner.questions.snapshot import DoneStep, Matches, Period
from trust_planner.scenario.pddl.syntax import atom_of

_MOST_LISTED = 3
_STEP_WORDS = ("deliver", "fetch", "get", "carry", "charge", "mine", "here", "me", "back")


def whether(inquiry: Inquiry) -> Answer:
    """Also when, and where."""
    if not _names_steps(inquiry):
        return summary(inquiry)
    subject = subject_of(inquiry)
    period = inquiry.period("ever")
    step = _last(inquiry, subject.matches, period)
    if step is None:
        return _not_done(inquiry, subject, period)
    if undone := _not_all_done(inquiry, subject):
        return undone
    sentences = [inquiry.done(step)]
    if step.time is None and inquiry.has("when"):
        sentences.append(inquiry.say("time_unknown"))
    course = inquiry.snapshot.course
    is_planned = course is not None and course.index_of(subject.matches) is not None
    if subject.things and (is_planned or _is_queued(inquiry, subject)):
        sentences.append(inquiry.say("again_to_come"))
    return inquiry.polar_reply(True, *sentences, about=subject.about(step.action))


def summary(inquiry: Inquiry) -> Answer:
    history = inquiry.snapshot.history
    is_last = inquiry.has("last", "before", "when")
    period = inquiry.period("ever" if is_last else "today")
    subject = subject_of(inquiry) if _names_steps(inquiry) else None
    matches = subject.matches if subject else _is_task(inquiry)
    steps = history.steps(matches, period, 1 if is_last else _MOST_LISTED)
    about = subject.about() if subject else ()
    if not steps and subject:
        return _not_done(inquiry, subject, period)
    if not steps:
        moved = _last(inquiry, bool, period)
        nothing = inquiry.say("did_nothing", period=inquiry.during(period))
        return inquiry.polar_reply(False, nothing, inquiry.done(moved) if moved else "")
    if undone := _not_all_done(inquiry, subject):
        return undone
    total = 1 if is_last else history.count(matches, period)
    if total == 1:
        return inquiry.polar_reply(True, inquiry.done(steps[0]), about=about)
    actions = [inquiry.step(step.action) for step in reversed(steps)]
    if total > len(steps):
        key = "did_many_such" if subject else "did_many"
    else:
        key = "did_these"
        actions = [inquiry.in_the_past(action) for action in actions]
    listed = inquiry.language.listed(actions)
    number = inquiry.language.number(total)
    sentence = inquiry.say(key, period=inquiry.during(period), count=number, actions=listed)
    return inquiry.polar_reply(True, sentence, about=about)


def first(inquiry: Inquiry) -> Answer:
    """Today's first task."""
    if inquiry.has("ever"):  # the journal does not go back for ever
        raise NotUnderstoodError
    history = inquiry.snapshot.history
    period = inquiry.period("today")
    matches = subject_of(inquiry).matches if _names_steps(inquiry) else _is_task(inquiry)
    total = history.count(matches, period)
    if not total:
        return summary(inquiry)
    step = history.steps(matches, period, total)[-1]
    action = inquiry.in_the_past(inquiry.phrase("do_first", action=inquiry.step(step.action)))
    return inquiry.reply(inquiry.say("did_these", period=inquiry.during(period), actions=action))


def setting_out(inquiry: Inquiry) -> Answer:
    step = _last(inquiry, bool, Period())
    if step is None:
        return summary(inquiry)
    seconds = inquiry.snapshot.history.seconds_until(step)
    if step.time is None or seconds is None:
        raise UnansweredError(inquiry.say("time_unknown"))
    return inquiry.reply(inquiry.done_at(inquiry.phrase("do_set_out"), step.time - seconds))


def departure(inquiry: Inquiry) -> Answer:
    """When it last left a place."""
    roles = inquiry.roles
    (mention,) = inquiry.reading.mentions

    def origins(step: str) -> list[str]:
        named = [name for name in atom_of(step)[1:] if name in mention.names]
        return named if roles.is_move(step) and roles.place_of(step) not in mention.names else []

    step = _last(inquiry, lambda step: bool(origins(step)), Period())
    if step is None:
        leave = inquiry.phrase("do_leave", place=place_words(inquiry, mention))
        return inquiry.polar_reply(False, inquiry.say("did_not", action=leave), about=mention.names)
    origin = origins(step.action)[0]
    leave = inquiry.phrase("do_leave", place=inquiry.name(origin))
    time = None if step.time is None else step.time - (step.seconds or 0)
    unknown = inquiry.say("time_unknown") if time is None and inquiry.has("when") else ""
    return inquiry.polar_reply(True, inquiry.done_at(leave, time), unknown, about=(origin,))


def places(inquiry: Inquiry) -> Answer:
    """Where it has had something to do, or else where it has passed."""
    history = inquiry.snapshot.history
    period = inquiry.period("ever")
    steps = history.steps(_is_task(inquiry), period, 3 * _MOST_LISTED)
    visited = [inquiry.roles.place_of(step.action) for step in steps]
    if not any(visited):
        steps = history.steps(inquiry.roles.is_move, period, _MOST_LISTED)
        visited = [inquiry.roles.place_of(step.action) for step in steps]
    names = list(dict.fromkeys(map(inquiry.name, filter(None, visited))))[:_MOST_LISTED]
    if inquiry.has("from"):
        earlier = [place for place in visited if place and place != inquiry.position]
        names = [inquiry.name(earlier[0])] if earlier else names
    if not names:
        return inquiry.reply(inquiry.say("been_nowhere", period=inquiry.during(period)))
    return inquiry.reply(inquiry.say("been_to", places=inquiry.language.listed(names[::-1])))


def count(inquiry: Inquiry) -> Answer:
    history = inquiry.snapshot.history
    period = inquiry.period("today")
    during = inquiry.during(period)
    if not _names_steps(inquiry):
        if not inquiry.has("errand"):
            return summary(inquiry)
        errands = history.count_errands(period)
        key = "errand_done" if errands == 1 else "errands_done"
        number = inquiry.language.number(errands)
        return inquiry.reply(inquiry.say(key, period=during, count=number))
    subject = subject_of(inquiry)
    times = history.count(subject.matches, period)
    key = {0: "did_not_during", 1: "did_once"}.get(times, "did_times")
    number = inquiry.language.number(times)
    action = inquiry.in_the_past(subject.words) if times else subject.words
    sentence = inquiry.say(key, action=action, period=during, count=number)
    return inquiry.reply(sentence, about=subject.about())


def duration(inquiry: Inquiry) -> Answer:
    """Of a step such as charging; for a thing or a place, from when the robot set out."""
    history = inquiry.snapshot.history
    subject = subject_of(inquiry) if _names_steps(inquiry) else None
    if subject:
        step = _last(inquiry, subject.matches, Period())
        if step is None:
            return _not_done(inquiry, subject, Period())
    else:
        step = _last(inquiry, _is_task(inquiry), Period()) or _last(inquiry, bool, Period())
        if step is None:
            return inquiry.reply(inquiry.say("did_nothing", period=inquiry.during(Period())))
    is_one_step = subject is not None and (
        subject.is_vehicle or not (subject.things or subject.places)
    )
    seconds = step.seconds if is_one_step else history.seconds_until(step)
    key = "took" if is_one_step else "took_in_all"
    sentences = []
    if seconds is None:
        past = history.plan_until(step)
        if past is None or inquiry.language.cost_unit != "seconds":
            raise UnansweredError(f"{inquiry.done(step)} {inquiry.say('duration_unknown')}")
        seconds = sum(past.course.costs[past.done - 1 if is_one_step else 0 : past.done])
        sentences.append(inquiry.say("is_estimate"))
    amount = inquiry.language.duration(max(1, seconds))
    sentences.insert(0, inquiry.say(key, action=inquiry.step(step.action), duration=amount))
    return inquiry.reply(*sentences, about=subject.about(step.action) if subject else ())


def finished(inquiry: Inquiry) -> Answer:
    snapshot = inquiry.snapshot
    statuses = [errand.status for errand in snapshot.errands]
    is_over = snapshot.course is None and snapshot.wait is None and "queued" not in statuses
    is_done = is_over and statuses[-1:] != ["failed"]
    return inquiry.polar_reply(is_done, *present_words(inquiry))


def _not_all_done(inquiry: Inquiry, subject: Subject | None) -> Answer | None:
    """For "have you delivered everything?". None if it asks less than that, or all is done."""
    if not inquiry.reading.is_about_all or inquiry.has(*QUESTION_WORDS):
        return None
    if any(len(mention.names) > 1 and not mention.is_floor for mention in inquiry.reading.mentions):
        raise NotUnderstoodError  # "all the wards" may be those of the errand, or of the site
    snapshot = inquiry.snapshot
    about = subject.about() if subject else ()
    course = snapshot.course
    index = course.index_of(subject.matches if subject else _is_task(inquiry)) if course else None
    if course and index is not None:
        missing = inquiry.say("not_yet", action=inquiry.step(course.actions[index]))
        return inquiry.polar_reply(False, missing, about=about)
    if subject and (subject.things or subject.places):
        errand = errand_words(inquiry, subject)
        return inquiry.reply(errand, about=about) if errand else None
    if waiting := queue_words(inquiry):
        return inquiry.polar_reply(False, waiting, about=about)
    if course is None and snapshot.wait:
        return inquiry.reply(inquiry.say("no_plan_now"), *present_words(inquiry), about=about)
    if any(errand.status in ("failed", "cancelled") for errand in snapshot.errands):
        return inquiry.reply(inquiry.say("nothing_left_but_unfinished"), about=about)
    return None


def _not_done(inquiry: Inquiry, subject: Subject, period: Period) -> Answer:
    course = inquiry.snapshot.course
    index = course.index_of(subject.matches) if course else None
    if course and index is not None and period.name in ("ever", "today"):
        step = course.actions[index]
        sentence = inquiry.say("not_yet", action=inquiry.step(step))
        when = estimate(inquiry, course, index + 1)
        return inquiry.polar_reply(False, sentence, when, about=subject.about(step))
    key = "did_not" if period.name == "ever" else "did_not_during"
    sentence = inquiry.say(key, action=subject.words, period=inquiry.during(period))
    return inquiry.polar_reply(
        False, sentence, errand_words(inquiry, subject), about=subject.about()
    )


def _last(inquiry: Inquiry, matches: Matches, period: Period) -> DoneStep | None:
    return next(iter(inquiry.snapshot.history.steps(matches, period, 1)), None)


def _is_task(inquiry: Inquiry) -> Matches:
    actions = inquiry.scenario.domain.actions.keys() - inquiry.roles.moves
    return lambda step: step[1:-1].split()[0] in actions


def _is_queued(inquiry: Inquiry, subject: Subject) -> bool:
    queued = (errand for errand in inquiry.snapshot.errands if errand.status == "queued")
    return any(subject.things[0] in errand.names for errand in queued)


def _names_steps(inquiry: Inquiry) -> bool:
    if inquiry.has("get", "carry") and not (inquiry.reading.mentions or inquiry.has("mine")):
        return False
    return bool(inquiry.reading.mentions) or inquiry.has(*_STEP_WORDS)
