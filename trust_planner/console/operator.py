"""The operator's pages: the errand, who knows what, the briefing, trends, and people's links."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import urlencode

import segno
from flask import Blueprint, Response, redirect, request
from werkzeug import Response as BaseResponse

from trust_planner.console.errand import errand_in, errand_name, world_of
from trust_planner.console.fleet import other_robots
from trust_planner.console.knowledge import knowledge_in
from trust_planner.console.pages import LIKELIHOODS, in_words, page
from trust_planner.console.site import Site
from trust_planner.console.trends import trends
from trust_planner.console.work_figures import work_figures
from trust_planner.people.messages import person_id
from trust_planner.people.store import Store
from trust_planner.reports.trend_chart import trend_chart
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.route import ScenarioRef

PEOPLE_ON_A_PAGE = 25
QUESTIONS_ON_A_PAGE = 20


def operator_pages(site: Site, studies: Mapping[str, str]) -> Blueprint:
    """`studies` has each one's title by its name."""
    pages = Blueprint("operator", __name__, url_prefix="/operator/<token>")
    home = f"/operator/{site.links.operator}"

    with site.reading() as opened:
        knowledge_in(site, opened)  # so that the first visit is as quick as the others

    @pages.url_value_preprocessor
    def check(_: str | None, values: dict[str, Any] | None) -> None:
        site.links.check_operator((values or {}).pop("token"))

    @pages.get("")
    def show() -> str:
        search = request.args.get("search", "")
        number = request.args.get("page", 1, type=int)
        with site.reading() as store:
            knowledge = knowledge_in(site, store, request.args.get("domain", ""))
            chosen = knowledge.feature(request.args.get("feature", ""))
            likely = request.args.get("likely", "")
            if likely not in LIKELIHOODS:
                likely = "probably not"
            matching = knowledge.matching(search, chosen, likely)
            count = max(1, math.ceil(len(matching) / PEOPLE_ON_A_PAGE))
            number = min(max(number, 1), count)
            listed = matching[(number - 1) * PEOPLE_ON_A_PAGE :][:PEOPLE_ON_A_PAGE]
            return page(
                "operator",
                "The robot and its people",
                home=home,
                **_errand_panel(site, store),
                chosen=chosen,
                likely=likely,
                request_args=request.args.to_dict(),
                knowledge=knowledge,
                domains=store.overview.domains(),
                seen={person: store.overview.last_stamp(person) / 1e9 for person in listed},
                in_words=in_words,
                search=search,
                number=number,
                count=count,
                studies={
                    name: (title, len(store.answers.consents(name)))
                    for name, title in studies.items()
                },
            )

    @pages.get("/errand")
    def errand() -> Response:
        with site.reading() as store:
            return site.polls.answer(page("errand", "The robot", **_errand_panel(site, store)))

    @pages.get("/work")
    def work_done() -> str:
        with site.reading() as store:
            journal = site.journal
            scenario = site.scenario(world_of(site, errand_in(site, store)))
        figures = work_figures(journal.path) if journal else None
        phrase_of = scenario.phrase_of if scenario else str
        return page("work", "The last seven days", figures=figures, phrase_of=phrase_of)

    @pages.get("/trends")
    def over_time() -> str:
        series = trends(site, request.args["domain"])
        with site.drawing:
            charts = [
                trend.points and trend_chart(trend.points, trend.unit, trend.joined)
                for trend in series
            ]
        return page("trends", "Over time", trends=list(zip(series, charts, strict=True)))

    @pages.get("/questions")
    def questions() -> str:
        domain = request.args["domain"]
        with site.reading() as store:
            kept = store.questions.commonest(domain, QUESTIONS_ON_A_PAGE)
            scenario = _scenario_of(site, store, domain)
        work = [site.proposals.of(scenario, each) if scenario else None for each in kept]
        offers = [each.result() if each else "" for each in work]
        rows = list(zip(kept, offers, strict=True))
        return page("questions", "Open questions", home=home, domain=domain, rows=rows)

    @pages.post("/questions")
    def clear_questions() -> BaseResponse:
        domain = request.form["domain"]
        site.do(lambda responder: responder.clear_questions(domain))
        return redirect(f"{home}?{urlencode({'domain': domain})}", 303)

    @pages.get("/briefing")
    def briefing() -> str:
        with site.reading() as store:
            knowledge = knowledge_in(site, store, request.args.get("domain", ""))
        little_known = [
            feature
            for feature in knowledge.features
            if 2 * feature.knowers < max(1, len(knowledge.people))
        ]
        return page(
            "briefing",
            "What to know about this robot",
            nobody=[feature for feature in little_known if not feature.knowers],
            few=[feature for feature in little_known if feature.knowers],
            today=datetime.now(),
        )

    @pages.get("/link")
    def link() -> str:
        if study := request.args.get("study"):
            whom = f"the study {study}"
            address = study_link(site, study)
        else:
            whom = person_id(request.args["person"])
            address = watcher_link(site, whom)
        code = segno.make(address, micro=False).png_data_uri(scale=6)
        shown = {"address": address, "code": code, "study": study, "person": whom}
        return page("link", f"The link for {whom}", home=home, **shown)

    @pages.post("/link")
    def withdraw_link() -> BaseResponse:
        person = person_id(request.form["person"])
        site.do(lambda responder: responder.withdraw_link(person))
        return redirect(f"{home}/link?{urlencode({'person': person})}", 303)

    return pages


def link_lines(site: Site, people: Sequence[str] = (), studies: Sequence[str] = ()) -> str:
    """What the console prints when it starts."""
    lines = [f"The operator's page: {site.address}/operator/{site.links.operator}"]
    lines += [f"The page for {person}: {watcher_link(site, person)}" for person in people]
    return "\n".join(lines + [f"The study {study}: {study_link(site, study)}" for study in studies])


def watcher_link(site: Site, person: str) -> str:
    with site.reading() as store:
        return f"{site.address}/watch/{site.links.watcher_token(store, person_id(person))}"


def study_link(site: Site, name: str) -> str:
    return f"{site.address}/study/{site.links.token('study', name)}"


def _scenario_of(site: Site, store: Store, domain: str) -> Scenario | None:
    """As its files have it, since that is where a feature is pasted."""
    refs = filter(None, (world_of(site, errand_in(site, store)), site.default))
    scenarios = (site.scenario(ScenarioRef(ref.path, ref.problem)) for ref in refs)
    return next((each for each in scenarios if each and each.domain_name == domain), None)


def _errand_panel(site: Site, store: Store) -> dict[str, Any]:
    errand = errand_in(site, store)
    scenario = site.scenario(world_of(site, errand))
    return {
        "errand": errand,
        "fleet": other_robots(site, store),
        "journal": site.journal,
        "name_of": partial(errand_name, scenario=scenario),
        "own_robot": site.own_robot,
        "has_executor": bool(site.activity or site.robots),
        "is_node_stopped": site.is_node_stopped,
    }
