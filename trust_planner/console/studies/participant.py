"""A participant's pages. Their address is their key, and the store says which page is next."""

import secrets
from collections.abc import Sequence

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue

from trust_planner.console.pages import page
from trust_planner.console.site import Site
from trust_planner.console.studies.design import ASKED, Study
from trust_planner.console.studies.material import Page
from trust_planner.console.studies.session import FINISHED, RunningStudy, next_page
from trust_planner.errors import InputError
from trust_planner.people.overview import PARTICIPANT

_WITHDRAWN = Page("withdrawn", "You have withdrawn", "All your answers are erased.")


def participant_pages(site: Site, studies: Sequence[Study]) -> Blueprint:
    pages = Blueprint("participant", __name__)
    running: dict[str, RunningStudy] = {}
    for study in studies:
        if study.name in running:
            raise InputError(f"two studies are called '{study.name}'. Rename one's file.")
        running[study.name] = RunningStudy(study)
        with site.reading() as store:
            running[study.name].check_design(store.answers.consents(study.name))

    def named(name: str) -> RunningStudy:
        return running.get(name) or abort(404, "This study is not running.")

    def participant(token: str) -> tuple[str, RunningStudy]:
        person = site.links.name("participant", token)
        return person, named(person.removeprefix(PARTICIPANT).rpartition(":")[0])

    @pages.get("/study/<token>")
    def begin(token: str) -> ResponseReturnValue:
        """Nothing is stored before they agree."""
        name = named(site.links.name("study", token)).study.name
        person = f"{PARTICIPANT}{name}:{secrets.token_hex(6)}"
        return redirect(f"/participant/{site.links.token('participant', person)}", 303)

    @pages.get("/participant/<token>")
    def show(token: str, problem: str = "") -> str:
        person, running_study = participant(token)
        with site.reading() as store:
            answers = store.answers.of_person(person)
            has_withdrawn = not answers and store.forgotten_at(person)[0]
        number = next_page(answers)
        all_pages = running_study.pages(answers)
        shown = _WITHDRAWN if has_withdrawn else all_pages[number]
        with site.drawing:
            picture = shown.picture() if shown.picture else None
        is_finished = shown.part == FINISHED
        return page(
            "study",
            running_study.study.title,
            shown=shown,
            picture=picture,
            number=number,
            count=len(all_pages) - 2 if number and not is_finished else 0,
            code=answers[-1].answer if is_finished else "",
            problem=problem,
            given=request.form,
            study=running_study.study,
            dialogue=[row for row in answers if row.part == ASKED and row.page == number],
        )

    @pages.post("/participant/<token>")
    def answer(token: str) -> ResponseReturnValue:
        person, running_study = participant(token)
        form = request.form
        number = form.get("page", -1, type=int)
        try:
            if "withdraw" in form:
                site.forget(person)
            elif "ask" in form:
                text = form.get("question", "")
                site.do(lambda responder: running_study.ask(responder, person, number, text))
            else:
                site.do(lambda responder: running_study.submit(responder, person, number, form))
        except InputError as error:
            return show(token, str(error)), 400
        return redirect(request.path, 303)

    return pages
