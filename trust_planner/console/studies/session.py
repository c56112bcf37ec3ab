"""A study that is running: assignment to conditions, each participant's pages, and answers."""

import hashlib
import secrets
import time
from collections import Counter
from collections.abc import Mapping, Sequence

from trust_planner.console.responder import Responder
from trust_planner.console.studies.design import ASKED, Question, Study
from trust_planner.console.studies.material import Material, Page
from trust_planner.errors import InputError
from trust_planner.people.answer_table import StudyAnswer

FINISHED = "finished"
MAX_PARTICIPANTS = 10_000
MAX_TEXT_LENGTH = 4000
MAX_ASKED = 200
"""Questions of one participant to the robot."""


class RunningStudy:
    def __init__(self, study: Study) -> None:
        self.study = study
        self._materials = _materials(study)
        questions = [
            [
                (question.name, question.kind, question.options, question.feature)
                for question in part
            ]
            for part in (study.after_each, study.at_end)
        ]
        outlines = sorted((name, material.outline) for name, material in self._materials.items())
        outline = outlines, questions, bool(study.text("instructions"))
        self.fingerprint = hashlib.sha256(repr(outline).encode()).hexdigest()[:12]

    def check_design(self, consents: Sequence[StudyAnswer]) -> None:
        if any(consent.design != self.fingerprint for consent in consents):
            raise InputError(
                f"{self.study.file.path}: its conditions, plans, examples or questions differ from "
                "those that its participants so far were given. Undo the change, rename the "
                "file, or use another store."
            )

    def pages(self, answers: Sequence[StudyAnswer]) -> list[Page]:
        """From the consent to the debriefing, for the participant with these answers."""
        study = self.study
        pages = [Page("consent", "Before you begin", study.text("consent"))]
        if not answers:
            return pages
        material = self._materials[answers[0].condition]
        if text := study.text("instructions"):
            pages.append(Page("instructions", "What you will see", text, map=material.start))
        pages += material.pages(answers[0].person)
        if study.at_end:
            pages.append(Page("end", "Last questions", questions=study.at_end))
        return [
            *pages,
            Page(FINISHED, "Thank you", study.text("debrief"), said=material.last_words),
        ]

    def submit(
        self, responder: Responder, person: str, number: int, form: Mapping[str, str]
    ) -> None:
        """Store a page's answers. A page that is not their next, as after Back, is ignored."""
        store = responder.store
        with store.reading():
            stored = store.answers.of_person(person)
            if not stored and store.forgotten_at(person)[0]:
                return
        pages = self.pages(stored)
        if number != next_page(stored) or pages[number].part == FINISHED:
            return
        page = pages[number]
        condition = stored[0].condition if stored else self._assigned(responder)
        about = person, self.study.name, self.fingerprint, condition
        passed = StudyAnswer(*about, number, page.part, page.shown, "", "", None, time.time_ns())
        rows = [passed]
        for index, question in enumerate(page.questions):
            answer, score = _answer(question, form.get(f"answer-{index}", ""))
            rows.append(passed._replace(question=question.name, answer=answer, score=score))
        if stored and number == len(pages) - 2:
            self._materials[condition].record(responder, [*stored, *rows])
            code = self.study.text("completion_code") or secrets.token_hex(4).upper()
            rows.append(passed._replace(page=number + 1, part=FINISHED, shown="", answer=code))
        with store.transaction():
            store.answers.keep_design(self.study.name, self.fingerprint, self.study.as_json())
            store.answers.add(rows)

    def ask(self, responder: Responder, person: str, number: int, text: str) -> None:
        """Store a participant's question on their present page, with the robot's answer."""
        store = responder.store
        with store.reading():
            stored = store.answers.of_person(person)
        answer_to = self.pages(stored)[next_page(stored)].ask
        if not (answer_to and text.strip()) or number != next_page(stored):
            return
        count = sum(answer.part == ASKED for answer in stored)
        if count >= MAX_ASKED:
            raise InputError(f"The robot takes up to {MAX_ASKED} questions.")
        row = stored[0]._replace(
            page=number,
            part=ASKED,
            shown=answer_to(text),
            question=f"{ASKED} {count + 1}",
            answer=text.strip(),
            stamp=time.time_ns(),
        )
        with store.transaction():
            store.answers.add([row])

    def _assigned(self, responder: Responder) -> str:
        """At random among the conditions with the fewest participants, so that groups stay even."""
        with responder.store.reading():
            consents = responder.store.answers.consents(self.study.name)
        if len(consents) >= MAX_PARTICIPANTS:
            raise InputError(f"This study has its limit of {MAX_PARTICIPANTS:,} participants.")
        sizes = Counter(consent.condition for consent in consents)
        fewest = min(sizes[name] for name in self._materials)
        return secrets.choice([name for name in self._materials if sizes[name] == fewest])


def next_page(answers: Sequence[StudyAnswer]) -> int:
    if not answers:
        return 0
    last = answers[-1]
    return last.page if last.part in (FINISHED, ASKED) else last.page + 1


def _answer(question: Question, given: str) -> tuple[str, float | None]:
    if not question.options:
        if len(given) > MAX_TEXT_LENGTH:
            raise InputError(f"Please shorten your answer to “{question.ask}”")
        return given.strip(), None
    options = {str(index): option for index, option in enumerate(question.options)}
    if given not in options:
        raise InputError(f"Please answer “{question.ask}”")
    return options[given].value, options[given].score


def _materials(study: Study) -> dict[str, Material]:
    if study.text("scenario"):
        from trust_planner.console.studies.plan_material import plan_materials

        return plan_materials(study)
    from trust_planner.console.studies.policy_material import policy_materials  # slow to import

    return policy_materials(study)
