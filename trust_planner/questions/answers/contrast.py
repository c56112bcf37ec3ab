"""`why_not` and `why_order`: the robot's plan beside the best one that does what was expected."""

import json
from dataclasses import replace
from itertools import combinations, dropwhile, takewhile

from trust_planner.questions.answer import Answer, OpenQuestion
from trust_planner.questions.answers.estimates import estimate
from trust_planner.questions.answers.future import errand_about, errand_words
from trust_planner.questions.answers.inquiry import Inquiry, NotUnderstoodError
from trust_planner.questions.answers.obstacles import cannot_words
from trust_planner.questions.answers.present import present_words
from trust_planner.questions.answers.subjects import Subject, step_words, subject_of
from trust_planner.questions.changed_task import TaskChange
from trust_planner.questions.foils import Foil, FoilRequest
from trust_planner.questions.patterns import StepPattern
from trust_planner.questions.reading import Mention
from trust_planner.questions.snapshot import Course, PastPlan, Period
from trust_planner.scenario.pddl.syntax import atom_of

_LONGEST_LEG = 40  # steps
_CHOSEN_FOR = {"optimal": "chose_cheapest", "spoken": "chose_expected"}


def why_not(inquiry: Inquiry) -> Answer:
    wanted, others = _foil_mentions(inquiry)
    subject = subject_of(inquiry, "nearest", wanted)
    answer = _why_not(inquiry, subject)
    is_there = subject.is_way and not subject.is_vehicle and inquiry.position in subject.places
    if is_there and answer.verdict == "dearer" and not inquiry.has("past"):
        # The foil leaves and comes back, which alone would read as if the robot kept away.
        here = inquiry.say("i_am_at", place=inquiry.name(inquiry.position))
        answer = replace(answer, answer=f"{here} {answer.answer}")
    beside = (subject_of(inquiry, "next", [mention]).about() for mention in others)
    about = dict.fromkeys([*answer.about, *(name for names in beside for name in names)])
    return replace(answer, about=tuple(about))


def whole_plan_without(inquiry: Inquiry, course: Course, subject: Subject) -> Answer:
    """Why a plan, from its start to its goal, has no such step."""
    index = course.index_of(subject.matches)
    if index is None:
        return _compare(inquiry, course, subject, is_about_leg=False)
    step = course.actions[index]
    key = "not_yet" if inquiry.has("past") else "does"
    sentences = [inquiry.say(key, action=step_words(inquiry, subject, step))]
    if inquiry.reading.words:  # a bare name is about the plan, and not about now
        sentences.append(estimate(inquiry, course, index + 1))
    return inquiry.reply(*sentences, about=subject.about(step), verdict="does", step=index + 1)


def instead_of_first(inquiry: Inquiry, course: Course, step: str) -> Answer:
    """Why the plan begins as it does, and not with this step."""
    roles = inquiry.roles
    is_move = roles.is_move(step)
    pattern = _exactly(inquiry, step)
    if is_move:  # from here, and by these means
        name, *arguments = atom_of(step)
        origin = tuple(argument for argument in arguments if argument not in pattern.names)
        pattern = StepPattern((name,), pattern.names, origin)
    subject = Subject(inquiry.scenario, pattern, inquiry.step(step), is_way=is_move)
    is_about_leg = is_move and course.scenario.site.is_move(course.actions[0])
    index = course.index_of(subject.matches)
    if index is None or (is_about_leg and index not in inquiry.leg_around(course, 0)):
        return _compare(inquiry, course, subject, is_about_leg)
    later = inquiry.say("order_is", first=inquiry.step(course.actions[0]), second=subject.words)
    return inquiry.reply(later, verdict="does", step=index + 1)


def why_order(inquiry: Inquiry) -> Answer:
    answer = _why_order(inquiry)
    is_polar = inquiry.has("future") and not inquiry.has("why", "can", "better", "must", "not")
    if not (is_polar and answer.verdict):
        return answer
    yes = answer.verdict == "does"  # to "will you go to the lab before the ward?"
    opening = inquiry.polar_reply(yes)
    return replace(answer, answer=f"{opening.answer} {answer.answer}".strip(), yes=opening.yes)


def _why_order(inquiry: Inquiry) -> Answer:
    """The other order is the one that the question denies, or else the opposite of its own."""
    mentions: list[list[Mention]] = [[mention] for mention in inquiry.reading.mentions] or [[]]
    if len(mentions) > 2:
        raise NotUnderstoodError
    if len(mentions) == 2 and not inquiry.has("before", "after", "instead", "and"):
        kinds = {mention.kind for mention in inquiry.reading.mentions}
        mentions = mentions if len(kinds) == 1 else [inquiry.reading.mentions]
    subjects = [subject_of(inquiry, "any", each) for each in mentions]
    course = _ordered_course(inquiry, subjects)
    found = [_turn_of(inquiry, course, subject) if course else None for subject in subjects]
    indices = [index for index in found if index is not None]
    if course is None or len(indices) < len(subjects):
        return not_in_plan(inquiry, subjects, subjects[found.index(None)])
    steps = [course.actions[index] for index in indices]
    about = [name for each, step in zip(subjects, steps, strict=True) for name in each.about(step)]
    earlier, later = _other_order(inquiry, course, indices)
    fields = {"about": tuple(about)}
    first = inquiry.step(course.actions[min(earlier, default=indices[0])])
    if not (earlier and later):
        return inquiry.reply(*_alone_words(inquiry, first), **fields, verdict="does")
    second = inquiry.step(course.actions[min(later)])
    if min(earlier) < min(later):
        sentence = inquiry.say("order_is", first=first, second=second)
        return inquiry.reply(sentence, **fields, verdict="does", step=min(earlier) + 1)
    foil = _reordered(inquiry, course, earlier, later)
    if len(earlier) > 1:
        words = inquiry.phrase("do_later", action=second)
    elif len(later) > 1 or len(subjects) == 1:
        words = inquiry.phrase("do_first", action=first)
    else:
        words = inquiry.phrase("do_before", first=first, second=second)
    return replace(verdict_on(inquiry, course, foil, words, words), about=tuple(about))


def why_this_order(inquiry: Inquiry) -> Answer:
    """With nothing named, the other order is that of the first two tasks of one kind, swapped."""
    course = _ordered_course(inquiry, [])
    if course is None:
        return inquiry.reply(*present_words(inquiry))
    tasks = inquiry.tasks(course)
    names = {index: atom_of(course.actions[index])[0] for index in tasks}
    pairs = [pair for pair in combinations(tasks, 2) if names[pair[0]] == names[pair[1]]]
    pairs.sort(key=lambda pair: names[pair[0]] not in inquiry.roles.deliveries)
    if not pairs:
        return inquiry.reply(*_alone_words(inquiry, inquiry.step(course.actions[-1])))
    one, other = pairs[0]
    foil = _reordered(inquiry, course, [other], [one])
    first, second = (inquiry.step(course.actions[index]) for index in (other, one))
    words = inquiry.phrase("do_before", first=first, second=second)
    return verdict_on(inquiry, course, foil, words, words)


def verdict_on(inquiry: Inquiry, course: Course, foil: Foil, asked: str, possible: str) -> Answer:
    """`asked` and `possible` are infinitives: what the question has, and what the foil does."""
    extra = foil.extra_cost
    if extra is None:
        verdict = "cannot"
        sentences = cannot_words(inquiry, course.scenario, asked, foil.features, foil.blockers)
    elif extra > 0:
        verdict = "dearer"
        dearer = inquiry.say("could_but", action=possible, more=inquiry.more(extra))
        sentences = [dearer, inquiry.descriptions(foil.features, course.scenario)]
    else:
        verdict = "as_good"
        as_good = inquiry.say("could_cheaper" if extra < 0 else "could_too", action=possible)
        sentences = [as_good, inquiry.say(_CHOSEN_FOR.get(course.strategy, "chose_natural"))]
    return inquiry.reply(
        *sentences,
        verdict=verdict,
        features=foil.features,
        extra_cost=extra,
        foil=() if inquiry.view.is_public else foil.actions or (),
        exact=foil.exact,
    )


def step_in(inquiry: Inquiry, foil: Foil, subject: Subject) -> str:
    """Between equally good foils hidden names may decide, so only staff hear the foil's own."""
    step = next(filter(subject.matches, foil.actions or ()), "")
    return inquiry.words(step) if step and not inquiry.view.is_public else subject.words


def last_plan(inquiry: Inquiry) -> PastPlan | None:
    history = inquiry.snapshot.history
    return next((history.plan_until(step) for step in history.steps(bool, Period(), 1)), None)


def _why_not(inquiry: Inquiry, subject: Subject) -> Answer:
    snapshot = inquiry.snapshot
    course = snapshot.course
    is_ahead = course is not None and course.index_of(subject.matches) is not None
    if subject.things and not is_ahead:
        if errand_about(inquiry, subject):
            return not_in_plan(inquiry, [subject], subject)
        for step in snapshot.history.steps(subject.matches, inquiry.period("day"), 1):
            return inquiry.reply(inquiry.done(step), about=subject.about(), verdict="does")
    past = last_plan(inquiry) if inquiry.has("past") and not (subject.things and is_ahead) else None
    if past and not (is_ahead and _is_stop(inquiry, subject)):
        return _why_not_then(inquiry, past, subject)
    if course is None:
        return not_in_plan(inquiry, [subject], subject)
    leg = _leg_for(inquiry, course, subject, list(range(len(course.actions))))
    if leg is None or (_is_stop(inquiry, subject) and not inquiry.has("through")):
        return whole_plan_without(inquiry, course, subject)
    if is_ahead and (subject.is_vehicle or any(subject.matches(course.actions[at]) for at in leg)):
        return whole_plan_without(inquiry, course, subject)
    return _compare(inquiry, course.after(leg.start), subject, is_about_leg=True)


def _why_not_then(inquiry: Inquiry, past: PastPlan, subject: Subject) -> Answer:
    """About the last plan: with `moves`, from the start of the last leg that it had begun."""
    course = past.course
    leg = _leg_for(inquiry, course, subject, list(reversed(range(past.done))))
    first = leg.start if leg and not subject.is_vehicle else 0
    is_done = any(map(subject.matches, course.actions[first : past.done]))
    if is_done or _is_on_last_leg(inquiry, subject):
        (step,) = inquiry.snapshot.history.steps(subject.matches, Period(), 1)
        return inquiry.reply(inquiry.done(step), about=subject.about(step.action), verdict="does")
    ahead = inquiry.snapshot.course
    if any(map(subject.matches, course.actions[past.done : leg.stop if leg else None])) and ahead:
        return whole_plan_without(inquiry, ahead, subject)
    return _compare(inquiry, course.after(leg.start if leg else 0), subject, leg is not None)


def _is_on_last_leg(inquiry: Inquiry, subject: Subject) -> bool:
    """By the steps that were done, since a new plan may have taken over in the middle of a leg."""
    history = inquiry.snapshot.history
    is_move = inquiry.roles.is_move
    recent = (step.action for step in history.steps(bool, Period(), _LONGEST_LEG))
    leg = takewhile(is_move, dropwhile(lambda step: not is_move(step), recent))
    return any(map(subject.matches, leg))


def _leg_for(
    inquiry: Inquiry, course: Course, subject: Subject, indices: list[int]
) -> range | None:
    """That of the first move among these steps. For a vehicle, the first that has any vehicle."""
    if not (subject.is_way and course.scenario.site.moves):
        return None
    roles = inquiry.roles
    moves = [index for index in indices if roles.is_move(course.actions[index])]
    rides = [index for index in moves if roles.is_by_vehicle(course.actions[index])]
    if subject.is_vehicle:
        moves = rides or moves
    return inquiry.leg_around(course, moves[0]) if moves else None


def _is_stop(inquiry: Inquiry, subject: Subject) -> bool:
    """Whether the robot has something to do at that place."""
    course = inquiry.snapshot.course
    tasks = [course.actions[index] for index in inquiry.tasks(course)] if course else []
    return any(inquiry.roles.place_of(step) in subject.places for step in tasks)


def _compare(inquiry: Inquiry, course: Course, subject: Subject, is_about_leg: bool) -> Answer:
    request = FoilRequest(
        start=course.start,
        actions=course.actions,
        change=TaskChange(needed=(subject.pattern,)),
        is_about_leg=is_about_leg,
        needs_reason=True,
    )
    foil = course.search(request)
    asked = subject.words
    possible = step_in(inquiry, foil, subject)
    if is_about_leg:
        stop = inquiry.roles.place_of(course.actions[inquiry.leg_around(course, 0)[-1]])
        possible = inquiry.phrase("do_on_the_way", action=possible, stop=inquiry.name(stop))
        if not (foil.features or foil.blockers):
            asked = inquiry.phrase("do_on_the_way", action=asked, stop=inquiry.name(stop))
    answer = replace(verdict_on(inquiry, course, foil, asked, possible), about=subject.about())
    if answer.features or answer.verdict == "as_good":
        return answer
    if subject.things:
        is_wanted = any(subject.things[0] in atom_of(step) for step in course.actions)
        unasked = "" if is_wanted else inquiry.say("not_asked")
        return replace(answer, answer=f"{answer.answer} {unasked}".strip())
    change = json.dumps({"goal": course.goal, "request": request.to_text()})
    unexplained = OpenQuestion("", " ".join(["why_not", *subject.about()]), "", change)
    return replace(answer, open_question=unexplained if foil.exact else None)


def _foil_mentions(inquiry: Inquiry) -> tuple[list[Mention], list[Mention]]:
    """Those of the foil, and of what it is set against, as in "why the lift and not the ramp?"."""
    reading = inquiry.reading
    mentions = reading.mentions
    if len(mentions) < 2:
        return mentions, []
    if reading.has("better") and reading.has("instead"):  # "is the ramp faster than the lift?"
        ahead = [mention for mention in mentions if mention.position < reading.concepts["instead"]]
        if len(ahead) == 1:
            return ahead, mentions[1:]
    markers = [reading.concepts[name] for name in ("not", "avoid", "instead") if reading.has(name)]
    marker = min(markers, default=0)
    before = [mention for mention in mentions if mention.position < marker]
    after = [mention for mention in mentions if mention.position >= marker] or before
    rest = [mention for mention in mentions if mention not in after]
    # In "why not the ramp instead of the lift?" the second marker ends the foil.
    end = (
        max(markers)
        if len(markers) > 1 and max(markers) > after[0].position
        else len(reading.words)
    )
    wanted = [mention for mention in after if mention.position < end]
    rest += after[len(wanted) :]
    ways = [mention for mention in wanted if mention.kind != "thing"]
    if len(ways) > 1 and ways[0].position < reading.concepts.get("to", -1) < ways[1].position:
        wanted.remove(ways[1])  # "why not the stairs to the lab?"
        rest.append(ways[1])
    if len({mention.kind for mention in wanted}) < len(wanted):
        raise NotUnderstoodError
    return wanted, rest


def not_in_plan(inquiry: Inquiry, subjects: list[Subject], missing: Subject) -> Answer:
    about = tuple(name for subject in subjects for name in subject.about())
    snapshot = inquiry.snapshot
    errand = errand_about(inquiry, missing)
    sentences = [errand_words(inquiry, missing)]
    if errand is None:
        done = snapshot.history.steps(missing.matches, inquiry.period("hour"), 1)
        sentences = [
            inquiry.done(done[0]) if done else inquiry.say("will_not", action=missing.words)
        ]
        sentences.append(inquiry.say("not_asked") if snapshot.course and not done else "")
    if snapshot.course is None and (errand is None or errand.status == "active"):
        sentences += present_words(inquiry)
    return inquiry.reply(*sentences, about=about)


def _ordered_course(inquiry: Inquiry, subjects: list[Subject]) -> Course | None:
    """What is left of the plan, or the whole of the last one if the question needs its past."""
    past = last_plan(inquiry)
    courses = [inquiry.snapshot.course, past.course if past else None]
    if inquiry.has("past"):
        courses.reverse()
    for course in filter(None, courses):
        if all(_turn_of(inquiry, course, subject) is not None for subject in subjects):
            return course
    return inquiry.snapshot.course


def _alone_words(inquiry: Inquiry, action: str) -> list[str]:
    """Where the plan has no other order, any that people see is that of the errands."""
    if any(errand.status == "queued" for errand in inquiry.snapshot.errands):
        return [inquiry.say("order_of_errands"), inquiry.say("will", action=action)]
    return [inquiry.say("order_alone", action=action)]


def _reordered(inquiry: Inquiry, course: Course, earlier: list[int], later: list[int]) -> Foil:
    needed = tuple(_exactly(inquiry, course.actions[index]) for index in earlier)
    postponed = tuple(_exactly(inquiry, course.actions[index]) for index in later)
    change = TaskChange(needed=needed, postponed=postponed)
    request = FoilRequest(
        start=course.start, actions=course.actions, change=change, needs_reason=True
    )
    return course.search(request)


def _turn_of(inquiry: Inquiry, course: Course, subject: Subject) -> int | None:
    """Its first step. For a place, the first thing that the robot does there, if it does any."""
    roles = inquiry.roles
    if subject.is_way and not subject.is_vehicle:
        task = course.index_of(
            lambda step: not roles.is_move(step) and roles.place_of(step) in subject.places
        )
        if task is not None:
            return task
    return course.index_of(subject.matches)


def _other_order(
    inquiry: Inquiry, course: Course, indices: list[int]
) -> tuple[list[int], list[int]]:
    """The steps of which one is to come earlier, and those that are to come after it."""
    is_denied = inquiry.has("not", "better") or not inquiry.has("why")
    is_put_first = inquiry.has("first", "before")
    if len(indices) == 2:
        is_contrast = inquiry.has("first") and not inquiry.has("before")
        if is_contrast and inquiry.has("not"):  # "why the insulin first and not the linen?"
            is_denied = inquiry.reading.concepts["not"] < inquiry.reading.mentions[0].position
        first, second = indices if is_put_first == is_denied else indices[::-1]
        return [first], [second]
    if is_denied and not is_put_first:
        raise NotUnderstoodError
    (index,) = indices
    roles = inquiry.roles
    name = atom_of(course.actions[index])[0]
    own = set(roles.things_of(course.actions[index]))
    tasks = [at for at in inquiry.tasks(course) if at != index]
    rivals = [
        at for at in tasks if atom_of(course.actions[at])[0] == name and name not in roles.moves
    ]
    rivals = rivals or [at for at in tasks if own.isdisjoint(roles.things_of(course.actions[at]))]
    return (rivals, [index]) if is_put_first and not is_denied else ([index], rivals)


def _exactly(inquiry: Inquiry, step: str) -> StepPattern:
    """That step, from wherever the robot comes to it."""
    roles = inquiry.roles
    place = tuple(filter(None, [roles.place_of(step)]))
    if roles.is_move(step):
        return StepPattern(names=place)
    return StepPattern(atom_of(step)[:1], tuple(roles.things_of(step)[:1]), place)
