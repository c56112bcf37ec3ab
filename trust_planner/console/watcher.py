"""The watcher's page: what the robot does and says, taps, one question, and what it believes."""

import time
from dataclasses import replace
from typing import Any, NamedTuple

from flask import Blueprint, Response, abort, jsonify, request

from trust_planner.belief.belief import Belief
from trust_planner.console.errand import ErrandView, errand_in, world_of
from trust_planner.console.pages import in_words, page
from trust_planner.console.questions import answer_question, answer_why_not
from trust_planner.console.records import own_records
from trust_planner.console.site import Site
from trust_planner.errors import InputError, NoPlanError
from trust_planner.language.language import Language
from trust_planner.people.plans import FollowedPlan
from trust_planner.people.store import Store
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.privacy import View
from trust_planner.scenario.scenario import Scenario

QUESTION_GAP = 300
"""Seconds from one answer to the next question."""
_WORTH_ASKING = 0.1  # how far from certain a chance must be
_MOST_CHOICES = 4


class _StaleTapError(Exception):
    """The page that was tapped no longer shows what is so."""


class StepCard(NamedTuple):
    plan_id: str
    number: int
    words: str
    others: list[tuple[str, str]]
    """Each action that they may have expected, and its words."""
    names: list[tuple[str, str]]
    """What sets those apart from the step, and its words."""


def watcher_pages(site: Site) -> Blueprint:
    pages = Blueprint("watcher", __name__, url_prefix="/watch/<token>")

    @pages.get("")
    def show(token: str) -> Response:
        person = site.links.name("watcher", token)
        with site.reading() as store:
            return site.polls.answer(
                site.cached(("page", person), lambda: _page(site, store, person))
            )

    @pages.post("")
    def tap(token: str) -> tuple[str, int]:
        person = site.links.name("watcher", token)
        with site.reading() as store:
            language = _language(site.scenario(world_of(site, errand_in(site, store))))
        try:
            reply = _reply(site, person, language)
            status = 200
        except _StaleTapError:
            reply = language.sentence("page_reload")
            status = 400
        except (InputError, NoPlanError) as error:
            reply = language.sentence("page_failed", cause=str(error))
            status = 400
        with site.reading() as store:
            return _page(site, store, person, reply), status

    @pages.get("/records.json")
    def records(token: str) -> Response:
        person = site.links.name("watcher", token)
        with site.reading() as store:
            scenario = site.scenario(world_of(site, errand_in(site, store)))
            view = site.view(scenario, person) if scenario else None
            return jsonify(own_records(store, person, view))

    return pages


def best_question(knows: dict[str, float]) -> str:
    """The feature whose answer holds the most information, or "" if all are nearly certain.

    Every answer is wrong with the same chance, so that is the one nearest to an even chance.
    """
    uncertainties = {name: min(chance, 1 - chance) for name, chance in knows.items()}
    best = max(uncertainties, key=uncertainties.__getitem__, default="")
    return best if uncertainties.get(best, 0) >= _WORTH_ASKING else ""


def _language(scenario: Scenario | None) -> Language:
    return scenario.language if scenario else Language()


def _reply(site: Site, person: str, language: Language) -> str:
    form = request.form
    tap = form["tap"]
    plan_id = form.get("plan", "")
    if tap == "forget":
        site.forget(person)
        return language.sentence("page_forgotten")
    if tap == "why":
        return answer_why_not(site, person, plan_id, form["about"])
    if tap == "ask":
        return answer_question(site, person, form["question"])
    if tap in ("surprise", "expected"):
        step = form.get("step", 0, type=int)
        action = form["action"] if tap == "expected" else None
        view = _view_of_plan(site, person, plan_id)
        try:
            reason = site.do(lambda responder: responder.react(person, view, plan_id, step, action))
        except InputError:
            if view.hidden_objects:  # the error may suggest an action that names one
                raise _StaleTapError from None
            raise
        return reason or language.sentence("page_thanks")
    with site.reading() as store:
        ref = world_of(site, errand_in(site, store))
        scenario = site.scenario(ref)
        features = site.view(scenario, person).descriptions if scenario else {}
    if tap != "knew" or not ref or form["answer"] not in ("yes", "no"):
        abort(400)
    if form["feature"] not in features:
        raise _StaleTapError
    answer = form["feature"], form["answer"] == "yes", f"tap/knew/{form['turn']}"
    site.do(lambda responder: responder.knew(person, ref, *answer))
    return language.sentence("page_thanks")


def _view_of_plan(site: Site, person: str, plan_id: str) -> View:
    with site.reading() as store:
        scenario = site.scenario(store.plans.get(plan_id).route.ref)
        if scenario is None:
            raise InputError("that plan's scenario was made in Python, or its files are gone.")
        return site.view(scenario, person)


def _page(site: Site, store: Store, person: str, reply: str = "") -> str:
    errand = errand_in(site, store)
    scenario = site.scenario(world_of(site, errand))
    shown: dict[str, Any] = {"now": None, "before": None, "said": [], "question": ""}
    if scenario:
        belief = store.log.belief(person, scenario.learning).belief
        view = site.view(scenario, person)
        words = view.descriptions
        knows = {name: chance for name, chance in belief.knows.items() if name in words}
        chances = [(words[name], chance) for name, chance in knows.items()]
        answered = store.overview.last_stamp(person, "knows")
        is_time_to_ask = abs(time.time() - answered / 1e9) > QUESTION_GAP
        feature = best_question(knows)
        if is_time_to_ask and feature:
            shown |= {"question": words[feature], "feature": feature, "turn": answered}
        if errand and errand.scenario:
            errand = replace(errand, scenario=site.view(errand.scenario, person).scenario)
            shown |= _steps(site, errand, view, belief)
            shown["said"] = _said(site, store, errand, person, words)
    else:
        chances = []  # without the scenario, nothing says which features are private
    groups: dict[str, list[str]] = {"probably": [], "perhaps": [], "probably not": []}
    for text, chance in chances:
        groups[in_words(chance)].append(text)
    language = _language(scenario)
    return page(
        "watcher",
        language.sentence("page_title"),
        language=language,
        person=person,
        is_known=bool(store.log.domains(person)),
        records=f"{request.path}/records.json",
        errand=errand,
        groups=groups,
        reply=reply,
        **shown,
    )


def _steps(site: Site, errand: ErrandView, view: View, belief: Belief) -> dict[str, Any]:
    scenario = view.scenario

    def card(plan: FollowedPlan, number: int) -> StepCard | None:
        at_step = plan.at_step(number)
        if not at_step:
            return None
        state, action = at_step
        others = []
        if expectations := site.expectations(plan.route.ref, state):
            table = expectations.table
            is_covered = set(table.features) <= set(belief.features)
            shares = belief.mean(table) if is_covered else table.values.mean(0)
            ranked = sorted(zip(-shares, expectations.actions, strict=True))
            others = [other for _, other in ranked if other != action and view.may_name(other)]
            del others[_MOST_CHOICES:]
        differences = (
            [name for name in atom_of(other) if name not in atom_of(action)] for other in others
        )
        names = dict.fromkeys(difference[-1] for difference in differences if difference)
        return StepCard(
            plan.id,
            number,
            scenario.say(action),
            [(other, scenario.say(other)) for other in others],
            [(name, _phrase(scenario, name)) for name in names],
        )

    plan = errand.plan
    last = plan if plan.done else errand.earlier
    return {
        "now": card(plan, len(plan.done) + 1) if errand.ahead else None,
        "before": card(last, len(last.done)) if last and last.done else None,
    }


def _phrase(scenario: Scenario, name: str) -> str:
    return name if name in scenario.models.schemas else scenario.phrase_of(name)


def _said(
    site: Site, store: Store, errand: ErrandView, person: str, words: dict[str, str]
) -> list[str]:
    """The last words to this person: the executor's own, or else the features that were told."""
    plans = [plan.id for plan in (errand.earlier, errand.plan) if plan]
    if errand.report and store.log.domains(person):  # else another program has forgotten them
        reports = (
            report for report in site.heard if person in report.people and report.plan_id in plans
        )
        return [report.text for report in reports if report.kind == "said"][-2:]
    told = (name for plan_id in plans for name in store.overview.told_in(person, plan_id))
    return [words[name] for name in dict.fromkeys(told) if name in words][-2:]
