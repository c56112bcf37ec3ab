"""What a watcher sends from their page, and the robot's reply."""

from flask import abort, request
from werkzeug.exceptions import BadRequest

from trust_planner.console.errand import errand_in, world_of
from trust_planner.console.questions import answer_question, answer_why_not
from trust_planner.console.site import Site
from trust_planner.console.steps import choice_at, other_choices
from trust_planner.errors import InputError
from trust_planner.language.language import Language
from trust_planner.people.plans import FollowedPlan
from trust_planner.people.store import Store


class StaleTapError(Exception):
    """The page that was tapped no longer shows what is so."""


def reply_to_tap(site: Site, person: str, language: Language) -> str:
    match request.form["tap"]:
        case "ask":
            return answer_question(site, person, request.form["question"])
        case "surprise":
            return _react(site, person, None, language)
        case "expected":
            return _react(site, person, request.form["action"], language)
        case "knew":
            _record_whether_they_knew(site, person)
            return language.sentence("page_thanks")
        case "forget":
            site.do(lambda responder: responder.set_unrecorded(person, True))
            site.forget(person)
            return language.sentence("page_forgotten")
        case "record":
            site.do(lambda responder: responder.set_unrecorded(person, False))
            return language.sentence("page_recorded_again")
    raise BadRequest


def _react(site: Site, person: str, expected: str | None, language: Language) -> str:
    """The reply is about what they chose, or after a surprise about what they likely expected."""
    step = request.form.get("step", 0, type=int)
    with site.reading() as store:
        plan = _plan_in_sight(site, store, person, request.form.get("plan", ""), step)
        scenario = site.scenario(plan.route.ref)
        if scenario is None:
            raise InputError("that plan's scenario was made in Python, or its files are gone.")
        view = site.view(scenario, person)
        belief = store.log.belief(person, scenario.learning).belief
    others = []
    if (choice := choice_at(plan, step)) and (at_step := plan.at_step(step)):
        expectations = site.do(lambda responder: responder.expectations(*choice))
        if expected is not None and expected not in filter(view.may_name, expectations.actions):
            raise StaleTapError
        others = other_choices(expectations, at_step[1], view, belief)
    elif expected is not None:
        raise StaleTapError
    tap = site.do(lambda responder: responder.react(person, plan.id, step, expected))
    other = expected or next(iter(others), "")
    if not other:
        return language.sentence("page_thanks")
    opening = "page_you_expected" if expected else "may_expect"
    echo = language.sentence(opening, action=view.scenario.say(other))
    if plan.done != plan.route.transitions[: len(plan.done)]:  # it has left that plan
        return f"{echo} {language.sentence('page_thanks')}"
    answer = answer_why_not(site, person, plan, step, other)
    site.do(lambda responder: responder.told_in_reply(tap, answer.features))
    return f"{echo} {answer.answer}"


def _plan_in_sight(site: Site, store: Store, person: str, plan_id: str, step: int) -> FollowedPlan:
    """A link reaches its person's own plans, and the steps so far of the robot's errand."""
    plan = store.plans.find(plan_id)
    if plan is None or step < 1 or plan.at_step(step) is None:
        raise StaleTapError
    shown = set()
    if errand := errand_in(site, store, person):
        activity = errand.activity
        shown = {(done.plan_id, done.number) for done in activity.trail}
        shown.add((activity.plan_id, activity.steps_done + 1))
    is_own = person in plan.people and step <= len(plan.done) + 1
    if not (is_own or (plan_id, step) in shown):
        raise StaleTapError
    return plan


def _record_whether_they_knew(site: Site, person: str) -> None:
    form = request.form
    with site.reading() as store:
        ref = world_of(site, errand_in(site, store, person))
        scenario = site.scenario(ref)
        features = site.view(scenario, person).descriptions if scenario else {}
    if not ref or form["answer"] not in ("yes", "no"):
        abort(400)
    if form["feature"] not in features:
        raise StaleTapError
    answer = form["feature"], form["answer"] == "yes", f"tap/knew/{form['turn']}"
    site.do(lambda responder: responder.knew(person, ref, *answer))
