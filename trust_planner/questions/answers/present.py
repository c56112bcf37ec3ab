"""`doing` and `stopped`: the step under way, the next stop, and what the robot waits for."""

from dataclasses import replace

from trust_planner.questions.answer import Answer
from trust_planner.questions.answers.inquiry import Inquiry
from trust_planner.questions.answers.subjects import subject_of
from trust_planner.questions.answers.troubles import trouble_words
from trust_planner.scenario.pddl.syntax import literals

_NEEDING_HELP = ("immobile", "no_headway", "no_way")


def activity(inquiry: Inquiry) -> Answer:
    floor = inquiry.floor(inquiry.next_stop())
    return inquiry.reply(*present_words(inquiry), floor, _still_to_handle(inquiry))


def busy(inquiry: Inquiry) -> Answer:
    return inquiry.polar_reply(_is_busy(inquiry), *present_words(inquiry))


def idle(inquiry: Inquiry) -> Answer:
    return inquiry.polar_reply(not _is_busy(inquiry), *present_words(inquiry))


def charging(inquiry: Inquiry) -> Answer:
    subject = subject_of(inquiry)
    course = inquiry.snapshot.course
    is_charging = course is not None and subject.matches(course.actions[0])
    return inquiry.polar_reply(is_charging, *present_words(inquiry), about=subject.about())


def wait(inquiry: Inquiry) -> Answer:
    about = subject_of(inquiry, "next").about() if inquiry.reading.mentions else ()
    return replace(_wait(inquiry), about=about)


def _wait(inquiry: Inquiry) -> Answer:
    snapshot = inquiry.snapshot
    # "Are you stuck?" and "have you stopped?" differ for an idle robot, so no yes or no is said.
    yes = None if inquiry.has("why", "what", "where", "how_long") else bool(snapshot.wait)
    if snapshot.wait:
        duration = inquiry.language.duration(snapshot.wait.seconds)
        is_timed = inquiry.has("how_long") and snapshot.wait.seconds >= 1
        so_long = inquiry.say("waiting_since", duration=duration) if is_timed else ""
        return inquiry.reply(so_long, *wait_words(inquiry), yes=yes)
    troubles = snapshot.history.troubles(inquiry.period("hour")) if inquiry.has("past") else []
    if stop := next((trouble for trouble in troubles if trouble.kind != "news"), None):
        return inquiry.reply(trouble_words(inquiry, stop), *present_words(inquiry))
    course = snapshot.course
    if course is None:
        return inquiry.reply(*present_words(inquiry), yes=yes)
    if inquiry.roles.is_move(course.actions[0]):
        return inquiry.reply(inquiry.say("not_held_up"), *present_words(inquiry), yes=yes)
    standing = inquiry.say("standing_to", action=inquiry.step(course.actions[0]))
    return inquiry.reply(standing, inquiry.say("not_held_up"), yes=yes)


def needs_help(inquiry: Inquiry) -> Answer:
    waiting = inquiry.snapshot.wait
    if waiting and waiting.cause in _NEEDING_HELP:
        return inquiry.polar_reply(True, *wait_words(inquiry))
    return inquiry.polar_reply(False, inquiry.say("need_no_help"), *present_words(inquiry))


def is_fine(inquiry: Inquiry) -> Answer:
    waiting = inquiry.snapshot.wait
    if waiting and waiting.cause not in ("planning", "cancelled", "paused"):
        return inquiry.polar_reply(False, *wait_words(inquiry))
    return inquiry.polar_reply(True, inquiry.say("not_held_up"), *present_words(inquiry))


def present_words(inquiry: Inquiry) -> list[str]:
    course = inquiry.snapshot.course
    if course is None:
        return wait_words(inquiry) or _idle_words(inquiry)
    task = course.actions[inquiry.tasks(course)[0]]
    if not inquiry.roles.is_move(course.actions[0]):
        doing = inquiry.say("doing_task", action=inquiry.step(task))
    elif inquiry.roles.is_move(task):
        doing = inquiry.say("on_my_way", stop=inquiry.name(inquiry.next_stop()))
    elif inquiry.step(task) == inquiry.words(task) and inquiry.roles.place_of(task):
        doing = inquiry.say("on_my_way_for", action=inquiry.words(task))  # which names the stop
    else:
        stop = inquiry.name(inquiry.next_stop())
        doing = inquiry.say("on_my_way_to", stop=stop, action=inquiry.words(task))
    return [doing, *wait_words(inquiry)]


def wait_words(inquiry: Inquiry) -> list[str]:
    waiting = inquiry.snapshot.wait
    if waiting is None:
        return []
    return [inquiry.say(f"wait_{waiting.cause}"), waiting.explanation, waiting.request]


def _idle_words(inquiry: Inquiry) -> list[str]:
    errands = inquiry.snapshot.errands
    if waiting := [errand for errand in errands if errand.status == "queued"]:
        return [inquiry.say("errands_on_hold"), waiting[0].turn]
    has_failed = bool(errands) and errands[-1].status == "failed"
    return [inquiry.say("no_errand"), inquiry.say("gave_up_last") if has_failed else ""]


def _is_busy(inquiry: Inquiry) -> bool:
    snapshot = inquiry.snapshot
    statuses = {errand.status for errand in snapshot.errands}
    return bool(snapshot.course) or not statuses.isdisjoint(["active", "queued"])


def _still_to_handle(inquiry: Inquiry) -> str:
    """The goal's other things, for whoever asks about the errand and not the way."""
    course = inquiry.snapshot.course
    if course is None or inquiry.has("where") or inquiry.snapshot.wait:
        return ""
    wanted = {name for goal in literals(course.scenario.problem.goal) for name in goal.atom[1:]}
    first, *later = (inquiry.roles.things_of(course.actions[at]) for at in inquiry.tasks(course))
    others = {thing for things in later for thing in things if thing in wanted} - set(first)
    return inquiry.say("errand_also", things=inquiry.names(others)) if others else ""
