"""`what_if`: the best plan in which no step has that name, or one does."""

from dataclasses import replace

from trust_planner.questions.answer import Answer
from trust_planner.questions.answers.contrast import step_in, verdict_on
from trust_planner.questions.answers.inquiry import Inquiry, NotUnderstoodError
from trust_planner.questions.answers.present import present_words
from trust_planner.questions.answers.purposes import subject_of_step
from trust_planner.questions.answers.state import battery_level
from trust_planner.questions.answers.subjects import Subject, step_words, subject_of
from trust_planner.questions.changed_task import TaskChange
from trust_planner.questions.foils import Foil, FoilRequest
from trust_planner.questions.patterns import StepPattern
from trust_planner.questions.snapshot import Course


def without(inquiry: Inquiry) -> Answer:
    mentions = inquiry.reading.mentions
    if inquiry.has("between"):
        return _without(inquiry, _way_between(inquiry))
    are_apart = len({mention.kind for mention in mentions}) < len(mentions) or inquiry.has("and")
    if len(mentions) > 1 and are_apart:
        return _without(inquiry, [subject_of(inquiry, "next", [each]) for each in mentions])
    return _without(inquiry, [subject_of(inquiry, "next")])


def way_blocked(inquiry: Inquiry) -> Answer:
    """The next move's."""
    course = inquiry.snapshot.course
    index = course.index_of(inquiry.roles.is_move) if course else None
    if course is None or index is None:
        return _without_plan(inquiry, ())
    subject = subject_of_step(inquiry, course, index)
    words = inquiry.phrase("do_this_way", action=subject.words)
    return replace(_without(inquiry, [replace(subject, words=words)]), about=())


def with_step(inquiry: Inquiry) -> Answer:
    subject = subject_of(inquiry, "nearest")
    course = inquiry.snapshot.course
    if course is None:
        return _without_plan(inquiry, subject.about())
    index = course.index_of(subject.matches)
    if index is not None:
        step = course.actions[index]
        sentence = inquiry.say("does", action=step_words(inquiry, subject, step))
        return inquiry.reply(sentence, about=subject.about(step), yes=True, extra_cost=0.0)
    change = TaskChange(needed=(subject.pattern,))
    request = FoilRequest(
        start=course.start, actions=course.actions, change=change, needs_reason=True
    )
    foil = course.search(request)
    answer = verdict_on(inquiry, course, foil, subject.words, step_in(inquiry, foil, subject))
    return replace(answer, about=subject.about(), yes=foil.actions is not None, verdict="")


def battery(inquiry: Inquiry) -> Answer:
    snapshot = inquiry.snapshot
    level = battery_level(inquiry, snapshot.course.states if snapshot.course else [snapshot.state])
    key = "if_battery" if snapshot.course else "battery"
    return inquiry.reply(inquiry.say("plans_within_battery"), inquiry.say(key, level=level))


def _without(inquiry: Inquiry, subjects: list[Subject]) -> Answer:
    about = tuple(dict.fromkeys(name for subject in subjects for name in subject.about()))
    course = inquiry.snapshot.course
    if course is None:
        return _without_plan(inquiry, about)
    change = TaskChange(banned=tuple(subject.pattern for subject in subjects))
    foil = course.search(FoilRequest(start=course.start, actions=course.actions, change=change))
    action = inquiry.language.listed(list(dict.fromkeys(each.words for each in subjects)), "or")
    if foil.extra_cost is None:
        sentences = [inquiry.say("if_no_way", action=action)]
    elif not any(subject.matches(step) for subject in subjects for step in course.actions):
        sentences = [inquiry.say("if_same", action=action)]
    else:
        instead = _instead(inquiry, course, foil, subjects[0])
        sentences = [
            inquiry.say("if_instead", action=action, instead=instead),
            inquiry.say("if_no_dearer"),
        ]
        if foil.extra_cost > 0:
            sentences[1] = inquiry.say("if_dearer", more=inquiry.more(foil.extra_cost))
    return inquiry.reply(
        *sentences,
        about=about,
        yes=foil.actions is not None,
        extra_cost=foil.extra_cost,
        foil=() if inquiry.view.is_public else foil.actions or (),
        exact=foil.exact,
    )


def _without_plan(inquiry: Inquiry, about: tuple[str, ...]) -> Answer:
    return inquiry.reply(
        inquiry.say("if_no_plan"), *present_words(inquiry), about=about, answered=False
    )


def _instead(inquiry: Inquiry, course: Course, foil: Foil, banned: Subject) -> str:
    """What the foil does that the plan does not. Hidden names may have decided between foils."""
    roles = inquiry.roles
    visited = {roles.place_of(step) for step in course.actions} | {inquiry.position}
    new = [step for step in foil.actions or () if step not in course.actions]
    new.sort(key=lambda step: (roles.place_of(step) in visited, not roles.is_by_vehicle(step)))
    if not new or inquiry.view.is_public:
        return inquiry.phrase("do_otherwise")
    if roles.is_move(new[0]) and not roles.is_by_vehicle(new[0]):
        return inquiry.phrase("do_go_by", place=inquiry.name(roles.place_of(new[0])))
    return step_words(inquiry, banned, new[0])


def _way_between(inquiry: Inquiry) -> list[Subject]:
    """In both directions, between the two places of those names that are neighbours."""
    roles = inquiry.roles
    mentions = inquiry.reading.of_kind("place")
    if len(mentions) != 2:
        raise NotUnderstoodError
    one, other = (mention.names for mention in mentions)
    pairs = [(a, b) for a in one for b in other if roles.steps_from(a).get(b) == 1]
    if not pairs:
        raise NotUnderstoodError
    near = roles.steps_from(inquiry.position)
    ends = min(pairs, key=lambda pair: near.get(pair[0], len(near)))
    words = inquiry.phrase("do_go_between", one=inquiry.name(ends[0]), other=inquiry.name(ends[1]))
    patterns = (StepPattern(names=(end,), places=(start,)) for start, end in (ends, ends[::-1]))
    return [Subject(inquiry.scenario, pattern, words, places=ends) for pattern in patterns]
