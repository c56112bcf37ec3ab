"""The watcher's page: where the robot is going, what it has said, and what it believes."""

import time
from dataclasses import replace
from typing import Any

from flask import Blueprint, Response, jsonify, request

from trust_planner.console.errand import ErrandView, errand_in, world_of
from trust_planner.console.pages import LIKELIHOODS, in_words, page
from trust_planner.console.questions import NoRobotError
from trust_planner.console.records import own_records
from trust_planner.console.site import Site
from trust_planner.console.steps import step_cards
from trust_planner.console.taps import StaleTapError, reply_to_tap
from trust_planner.errors import InputError, NoPlanError
from trust_planner.language.language import Language
from trust_planner.people.store import Store
from trust_planner.scenario.scenario import Scenario

QUESTION_GAP = 300
"""Seconds from one answer to the next question."""
_WORTH_ASKING = 0.1  # how far from certain a chance must be
_SENTENCES_SHOWN = 2


def watcher_pages(site: Site) -> Blueprint:
    pages = Blueprint("watcher", __name__, url_prefix="/watch/<token>")

    @pages.get("")
    def show(token: str) -> Response:
        with site.reading() as store:
            person = site.links.watcher(store, token)
            html = site.cached(("page", token), lambda: _page(site, store, person))
            return site.polls.answer(html)

    @pages.post("")
    def tap(token: str) -> tuple[str, int]:
        with site.reading() as store:
            person = site.links.watcher(store, token)
            language = _language(_scenario_for(site, store, person))
        status = 400
        try:
            reply = reply_to_tap(site, person, language)
            status = 200
        except StaleTapError:
            reply = language.sentence("page_reload")
        except NoRobotError:
            reply = language.sentence("page_nobody_to_ask")
        except (InputError, NoPlanError) as error:
            reply = language.sentence("page_failed", cause=str(error))
        with site.reading() as store:
            return _page(site, store, person, reply), status

    @pages.get("/records.json")
    def records(token: str) -> Response:
        with site.reading() as store:
            person = site.links.watcher(store, token)
            scenario = _scenario_for(site, store, person)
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


def _scenario_for(site: Site, store: Store, person: str) -> Scenario | None:
    return site.scenario(world_of(site, errand_in(site, store, person)))


def _language(scenario: Scenario | None) -> Language:
    return scenario.language if scenario else Language()


def _page(site: Site, store: Store, person: str, reply: str = "") -> str:
    errand = errand_in(site, store, person)
    scenario = _scenario_for(site, store, person)
    language = _language(scenario)
    is_unrecorded = store.wishes.of(person).is_unrecorded
    shown: dict[str, Any] = {"steps": [], "said": [], "question": "", "map": None}
    groups: dict[str, list[str]] = {likelihood: [] for likelihood in LIKELIHOODS}
    if scenario:  # without it, nothing says what is private
        belief = store.log.belief(person, scenario.learning).belief
        view = site.view(scenario, person)
        words = view.descriptions
        knows = {name: chance for name, chance in belief.knows.items() if name in words}
        for name, chance in knows.items():
            groups[in_words(chance)].append(words[name])
        answered = store.overview.last_stamp(person, "knows")
        is_time_to_ask = abs(time.time() - answered / 1e9) > QUESTION_GAP
        feature = best_question(knows)
        if is_time_to_ask and feature and not is_unrecorded:
            shown |= {"question": words[feature], "feature": feature, "turn": answered}
        if errand and errand.scenario:
            plan_view = site.view(errand.scenario, person)
            errand = replace(errand, scenario=plan_view.scenario)
            shown["steps"] = step_cards(site, store, errand, plan_view, belief)
            shown["said"] = _said(site, store, errand, person, words)
            shown["map"] = errand.map(plan_view)
    return page(
        "watcher",
        language.sentence("page_title"),
        language=language,
        person=person,
        is_known=bool(store.log.domains(person)),
        is_unrecorded=is_unrecorded,
        records=f"{request.path}/records.json",
        status=_status(errand, language),
        groups=groups,
        reply=reply,
        **shown,
    )


def _status(errand: ErrandView | None, language: Language) -> list[str]:
    """What the robot is doing, where it is, and where it goes. The first is the headline."""
    say = language.sentence
    if errand is None:
        return [say("page_idle")]
    activity = errand.activity
    place = errand.phrase(errand.place) if errand.scenario and errand.place else ""
    if not activity.is_present and activity.state != "finished":
        lines = [say("page_not_running")]
        if place and activity.last_report:
            time_of_day = language.time_of_day(activity.last_report)
            lines.append(say("page_last_known", place=place, time=time_of_day))
        return lines
    since = language.time_of_day(activity.since)
    lines = []
    if activity.state in ("waiting", "paused"):
        lines.append(say("page_waiting", time=since))
    elif activity.state == "failed":
        lines.append(say("page_step_failed"))
    elif activity.state != "working":
        lines.append(say(f"page_{activity.state}"))
    if errand.scenario and errand.next_stop:
        lines.append(say("page_next_stop", place=errand.phrase(errand.next_stop)))
    elif errand.scenario and errand.ahead:
        lines.append(say("page_now", action=errand.say(errand.ahead[0])))
    if place:
        is_on_its_way = activity.is_in_step and errand.leg_ahead
        lines.append(say("page_coming_from" if is_on_its_way else "page_map_where", place=place))
    return lines or [say("page_planning")]


def _said(
    site: Site, store: Store, errand: ErrandView, person: str, words: dict[str, str]
) -> list[tuple[float, str]]:
    """The last words to this person, each after its time. The newest is first.

    They are the executor's own, or else the features that were told.
    """
    if not store.log.domains(person):  # another program may have forgotten them
        return []
    said = [(report.stamp, report.text) for report in site.said if person in report.people]
    if not said:
        activity = errand.activity
        plans = dict.fromkeys([*(step.plan_id for step in activity.trail), activity.plan_id])
        told = (row for plan_id in plans for row in store.overview.told_in(person, plan_id))
        stamps = {words[name]: stamp for stamp, name in told if name in words}
        said = sorted((stamp, text) for text, stamp in stamps.items())
    return [(stamp / 1e9, text) for stamp, text in reversed(said[-_SENTENCES_SHOWN:])]
