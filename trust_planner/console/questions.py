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
from trust_planner.questions.ask import ANSWER_SECONDS, ask, checked_question, why_not
from trust_planner.questions.snapshot import Course, PlanHistory, Snapshot
from trust_planner.scenario.privacy import View


def answer_question(site: Site, person: str, question: str) -> str:
    """By the executor if it is there, and else from the plan that the store follows."""
    question = checked_question(question)
    if site.robot and site.robot.is_ready():
        return site.robot.ask(question, person, False).answer
    with site.reading() as store:
        errand = errand_in(site, store)
    if errand is None:
        raise InputError("no robot is there to ask, and the store has no plan of one.")
    plan = errand.plan
    course, view = _course(site, person, plan, ANSWER_SECONDS)
    rest = replace(course, start=plan.state, actions=tuple(errand.ahead))
    snapshot = Snapshot(
        scenario=course.scenario,
        state=plan.state,
        course=rest if rest.actions else None,
        history=PlanHistory(course, errand.done, is_real=True),
        search=course.search,
    )
    post = course.scenario.site.posts.get(person)
    conversation = site.conversations.of(person, bool(view.hidden_objects))
    answer = ask(question, snapshot, view, conversation, post.sees if post else ())
    site.do(lambda responder: responder.record_answer(person, plan.route.ref, answer))
    return answer.answer


def answer_why_not(site: Site, person: str, plan_id: str, about: str) -> str:
    """As the node's `~/why_not`, in the words that this person may read."""
    with site.reading() as store:
        plan = store.plans.get(plan_id)
    course, view = _course(site, person, plan, WHY_NOT_SECONDS)
    answer = why_not(course, about, view)
    site.do(lambda responder: responder.record_answer(person, plan.route.ref, answer))
    return answer.answer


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
