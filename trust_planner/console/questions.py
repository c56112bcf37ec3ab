"""A watcher's questions. Each is answered in its request's own thread, and holds up no other."""

from dataclasses import replace

from trust_planner.console.errand import errand_in
from trust_planner.console.responder import ANSWER_SECONDS as WHY_NOT_SECONDS
from trust_planner.console.site import Site
from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.people.plans import FollowedPlan
from trust_planner.planning.cheapest_plans import course_of
from trust_planner.planning.choices import DEFAULT_MEMORY_LIMIT
from trust_planner.planning.warm_up import warm_up
from trust_planner.questions.answer import Answer
from trust_planner.questions.ask import ANSWER_SECONDS, ask, checked_question, why_not_step
from trust_planner.questions.snapshot import Course, PlanHistory, Snapshot
from trust_planner.scenario.privacy import View


class NoRobotError(Exception):
    """No executor is there to ask, and the store has no plan that a robot is following."""


def answer_question(site: Site, person: str, question: str) -> str:
    """By the executor if it is there, and else from the plan that the store follows."""
    question = checked_question(question)
    if site.robot and site.robot.is_ready():
        return site.robot.ask(question, person, False).answer
    with site.reading() as store:
        errand = errand_in(site, store, person)
    if errand is None or errand.plan is None or not errand.activity.is_present:
        raise NoRobotError
    plan = errand.plan
    course, view = _course(site, person, plan, ANSWER_SECONDS)
    steps_done = errand.activity.steps_done
    state = plan.state if steps_done <= len(plan.done) else course.states[steps_done]
    rest = replace(course, start=state, actions=tuple(errand.ahead))
    done = [step.action for step in errand.activity.trail if step.plan_id == plan.id]
    snapshot = Snapshot(
        scenario=course.scenario,
        state=state,
        course=rest if rest.actions else None,
        history=PlanHistory(course, done, is_real=True),
        search=course.search,
    )
    post = course.scenario.site.posts.get(person)
    conversation = site.conversations.of(person, view.is_public)
    answer = ask(question, snapshot, view, conversation, post.sees if post else ())
    site.do(lambda responder: responder.record_answer(person, plan.route.ref, answer))
    return answer.answer


def answer_why_not(site: Site, person: str, plan: FollowedPlan, step: int, other: str) -> Answer:
    """Why it did not do the other action at that step, in words that this person may read."""
    course, view = _course(site, person, plan, WHY_NOT_SECONDS)
    return why_not_step(course.after(step - 1), other, view)


def _course(site: Site, person: str, plan: FollowedPlan, seconds: float) -> tuple[Course, View]:
    route = plan.route
    with site.reading():
        scenario = site.scenario(route.ref)
        if scenario is None:
            raise InputError("that plan's scenario was made in Python, or its files are gone.")
        view = site.view(scenario, person)
    warm_up()
    actions = [transition.action for transition in route.transitions]
    deadline = Deadline(seconds, memory=DEFAULT_MEMORY_LIMIT)
    return course_of(scenario, route.start, actions, route.strategy, deadline, route.ref.goal), view
