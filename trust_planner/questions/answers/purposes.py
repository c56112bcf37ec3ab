"""`why`: the causal links from a step to the goal, and the best plan without that step."""

from contextlib import suppress
from dataclasses import replace

from trust_planner.errors import TrustPlannerError
from trust_planner.questions.answer import Answer
from trust_planner.questions.answers.inquiry import Inquiry
from trust_planner.questions.answers.present import present_words
from trust_planner.questions.answers.subjects import Subject, subject_of
from trust_planner.questions.changed_task import TaskChange
from trust_planner.questions.foils import Foil, FoilRequest
from trust_planner.questions.patterns import StepPattern
from trust_planner.questions.snapshot import Course, PastPlan, Period
from trust_planner.scenario.grounding.bindings import binding_of, fill
from trust_planner.scenario.grounding.numbers import split_state
from trust_planner.scenario.pddl.syntax import Atom, atom_of, literals


def why_step(inquiry: Inquiry) -> Answer:
    subject = subject_of(inquiry)
    course = inquiry.snapshot.course
    index = course.index_of(subject.matches) if course else None
    is_here = inquiry.has("here") and inquiry.position in subject.places
    if index is None or is_here or inquiry.has("past"):
        past = _last_time(inquiry, subject)
        if past:
            return _explained(inquiry, past.course, past.done - 1, subject, is_past=True)
    if course and index is not None and not is_here:
        return _explained(inquiry, course, index, subject, is_past=False)
    if is_here:
        return inquiry.reply(*present_words(inquiry), about=subject.about())
    key = "did_not" if inquiry.has("past") else "will_not"
    return inquiry.reply(inquiry.say(key, action=subject.words), about=subject.about())


def why_this_way(inquiry: Inquiry) -> Answer:
    """About the step under way; on a leg, about the first step for which there is a choice."""
    course = inquiry.snapshot.course
    is_past = inquiry.has("past") or (course is None and inquiry.snapshot.wait is None)
    history = inquiry.snapshot.history
    index = 0
    for last in history.steps(bool, Period(), 1) if is_past else ():
        if past := history.plan_until(last):
            course = past.course
            index = past.done - 1
    if course is None or (is_past and not inquiry.has("past")):
        return inquiry.reply(*present_words(inquiry))
    is_past = course is not inquiry.snapshot.course
    roles = inquiry.roles
    if roles.is_move(course.actions[index]):
        leg = inquiry.leg_around(course, index)
        forks = [at for at in leg if _passes_a_supposed_way(inquiry, course, at)]
        forks += [at for at in leg if _has_choice(inquiry, course, at)]
        index = forks[0] if forks else index
    subject = subject_of_step(inquiry, course, index)
    return replace(_explained(inquiry, course, index, subject, is_past), about=())


def subject_of_step(inquiry: Inquiry, course: Course, index: int) -> Subject:
    """That very step; for a move, that way between two places."""
    roles = inquiry.roles
    step = course.actions[index]
    name = atom_of(step)[0]
    words = inquiry.words(step)
    if not roles.is_move(step):
        return Subject(
            inquiry.scenario, StepPattern((name,), tuple(roles.things_of(step)[:1])), words
        )
    origin = tuple(filter(None, [roles.position(course.states[index])]))
    origin = origin if set(origin) <= set(atom_of(step)) else ()
    pattern = StepPattern((name,), (roles.place_of(step),), origin)
    return Subject(inquiry.scenario, pattern, words, is_way=True)


def _passes_a_supposed_way(inquiry: Inquiry, course: Course, index: int) -> bool:
    """One that people who lack some feature think leads on from there, as across open floor."""
    origin = inquiry.roles.position(course.states[index])
    edits = (edit for feature in course.scenario.features for edit in feature.unaware)
    added = (edit.subject for edit in edits if edit.kind == "add_fact")
    return any(len(fact) == 3 and fact[1] == origin for fact in added)


def _has_choice(inquiry: Inquiry, course: Course, index: int) -> bool:
    roles = inquiry.roles
    destination = roles.place_of(course.actions[index])
    origin = roles.position(course.states[index])
    return destination in roles.steps_from(origin, without=destination)


def _last_time(inquiry: Inquiry, subject: Subject) -> PastPlan | None:
    """In the present tense, only a step of the last hour can be meant."""
    history = inquiry.snapshot.history
    period = inquiry.period("ever" if inquiry.has("past") else "hour")
    steps = history.steps(subject.matches, period, 1)
    return history.plan_until(steps[0]) if steps else None


def _explained(
    inquiry: Inquiry, course: Course, index: int, subject: Subject, is_past: bool
) -> Answer:
    step = course.actions[index]
    tense = "_past" if is_past else ""
    action = inquiry.words(step)
    served = _step_served(inquiry, course, index)
    if atom_of(step)[0] in inquiry.roles.charging:
        purpose = inquiry.say(f"why_charge{tense}", action=action)
    elif served is not None:
        later = course.actions[served]
        is_there = inquiry.roles.place_of(later) == inquiry.roles.place_of(step)
        words = inquiry.words(later) if is_there else inquiry.step(later)
        purpose = inquiry.say(f"why_for{tense}", action=action, purpose=words)
    else:
        purpose = inquiry.say(f"why_goal{tense}", action=action)
    answer = inquiry.reply(purpose, about=subject.about(step))
    # The purpose is an answer by itself, so a search that fails does not spoil it.
    with suppress(TrustPlannerError):
        foil, stop = _best_without(inquiry, course, index, subject, is_past)
        # Several features together describe some other way, which the asker has not named.
        is_plain = len(foil.features) == 1 and inquiry.view.may_tell(foil.features)
        features = foil.features if is_plain else ()
        told = inquiry.descriptions(features) or _without_words(inquiry, foil, stop)
        text = f"{purpose} {told}"
        return replace(
            answer, answer=text, features=features, extra_cost=foil.extra_cost, exact=foil.exact
        )
    return replace(answer, exact=False)


def _best_without(
    inquiry: Inquiry, course: Course, index: int, subject: Subject, is_past: bool
) -> tuple[Foil, str]:
    """And the stop, if that is about one leg. A past step is judged from the start of its leg."""
    roles = inquiry.roles
    leg = inquiry.leg_around(course, index)
    is_on_the_way = subject.is_way and (
        index < leg.stop - 1 or subject.is_vehicle or not subject.places
    )
    is_about_leg = is_on_the_way and bool(course.scenario.site.moves)
    rest = course.after(leg.start if is_past or is_about_leg else 0)
    request = FoilRequest(
        start=rest.start,
        actions=rest.actions,
        change=TaskChange(banned=(subject.pattern,)),
        is_about_leg=is_about_leg,
        needs_reason=is_on_the_way,
    )
    return rest.search(request), roles.place_of(course.actions[leg[-1]]) if is_about_leg else ""


def _without_words(inquiry: Inquiry, foil: Foil, stop: str) -> str:
    if foil.extra_cost is None:
        return (
            inquiry.say("without_no_way_to", stop=inquiry.name(stop))
            if stop
            else inquiry.say("without_no_way")
        )
    if foil.extra_cost > 0:
        return inquiry.say("without_dearer", more=inquiry.more(foil.extra_cost))
    return inquiry.say("without_cheaper" if foil.extra_cost < 0 else "without_as_good")


def _step_served(inquiry: Inquiry, course: Course, index: int) -> int | None:
    """Along the causal links, the next step that is no move. None if the goal comes first."""
    goal = {literal.atom for literal in literals(course.scenario.problem.goal) if literal.positive}
    facts = [split_state(state)[0] for state in course.states]
    while True:
        gained = facts[index + 1] - facts[index]
        if goal.intersection(gained, *facts[index + 1 :]) and not inquiry.roles.is_move(
            course.actions[index]
        ):
            return None
        for later in range(index + 1, len(course.actions)):
            gained &= facts[later]
            if gained & _needs(course, later):
                break
        else:
            return None
        if not inquiry.roles.is_move(course.actions[later]):
            return later
        index = later


def _needs(course: Course, index: int) -> set[Atom]:
    name, *arguments = atom_of(course.actions[index])
    action = course.scenario.domain.actions[name]
    binding = binding_of(action.parameters, tuple(arguments))
    needs = (literal for need in action.preconditions for literal in literals(need))
    return {fill(literal.atom, binding) for literal in needs if literal.positive}
