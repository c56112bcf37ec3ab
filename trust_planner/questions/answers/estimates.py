"""How long the steps ahead will take: as they have lately, or else by their costs."""

from trust_planner.questions.answers.inquiry import Inquiry
from trust_planner.questions.snapshot import Course

_AT_ONCE = 2.0  # seconds


def estimate(inquiry: Inquiry, course: Course, steps: int) -> str:
    """A sentence on when so many of the steps ahead will be done, or on why that is unknown."""
    return known_estimate(inquiry, course, steps) or why_no_estimate(inquiry)


def why_no_estimate(inquiry: Inquiry) -> str:
    """Empty if the robot is under way and nobody asked when."""
    if _is_held_up(inquiry):
        return inquiry.say("estimate_waiting")
    is_asked = inquiry.has("when", "how_long", "how_far")
    return inquiry.say("estimate_none") if is_asked else ""


def known_estimate(inquiry: Inquiry, course: Course, steps: int) -> str:
    """A sentence on when so many of the steps ahead will be done. Empty if nothing tells."""
    if _is_held_up(inquiry):
        return ""
    language = inquiry.language
    seconds = _seconds(inquiry, course, steps)
    is_in_metres = language.cost_unit == "metres"
    if is_in_metres and (seconds is None or inquiry.has("how_far")):
        costs = zip(course.actions[:steps], course.costs, strict=False)
        metres = sum(cost for step, cost in costs if inquiry.roles.is_move(step))
        if not metres:
            return inquiry.say("estimate_at_once")
        return inquiry.say("estimate_metres", amount=language.cost(metres))
    if seconds is None:
        return ""
    if seconds < _AT_ONCE:
        return inquiry.say("estimate_at_once")
    return inquiry.say("estimate_time", when=language.from_now(seconds))


def estimate_of_length(inquiry: Inquiry, course: Course, index: int) -> str:
    """A sentence on how long one step will last, or what is left of it."""
    seconds = _step_seconds(inquiry, course, index)
    if seconds is None:
        return inquiry.say("estimate_none") if inquiry.has("when", "how_long") else ""
    if index == 0:
        seconds -= inquiry.snapshot.step_seconds
    duration = inquiry.language.duration(max(_AT_ONCE, seconds))
    return inquiry.say("estimate_length", duration=duration)


def _is_held_up(inquiry: Inquiry) -> bool:
    wait = inquiry.snapshot.wait
    return wait is not None and wait.cause != "no_headway"


def _seconds(inquiry: Inquiry, course: Course, steps: int) -> float | None:
    durations = []
    for index in range(steps):
        seconds = _step_seconds(inquiry, course, index)
        if seconds is None:
            return None
        durations.append(seconds)
    return sum(durations) - min(inquiry.snapshot.step_seconds, durations[0])


def _step_seconds(inquiry: Inquiry, course: Course, index: int) -> float | None:
    history = inquiry.snapshot.history
    step = course.actions[index]
    seconds = history.usual_seconds(step, or_similar=False)
    if seconds is not None:
        return seconds
    if inquiry.language.cost_unit == "seconds":
        return course.costs[index]
    declared = course.scenario.duration(course.states[index], step)
    return declared or history.usual_seconds(step, or_similar=True)
