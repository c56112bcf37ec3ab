"""A scenario's plans, played step by step."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from trust_planner.console.responder import Responder
from trust_planner.console.studies.design import Option, Question, Study
from trust_planner.console.studies.material import BEFORE, STEP, Material, Page
from trust_planner.console.studies.shown_errands import ShownErrand, planners_of, shown_errands
from trust_planner.console.studies.step_pictures import StepPictures
from trust_planner.errors import InputError, suggest
from trust_planner.people.answer_table import StudyAnswer
from trust_planner.planning.planner import Planner
from trust_planner.scenario.load import load_scenario


def plan_materials(study: Study) -> dict[str, Material]:
    scenario = load_scenario(study.path(study.text("scenario")))
    features = scenario.prior.features
    for part in ("after_each", "at_end"):
        for question in getattr(study, part):
            if question.feature and question.feature not in features:
                hint = suggest(question.feature, features)
                raise study.file.error(
                    [part, question.name], f"unknown feature '{question.feature}'. {hint}"
                )
    planners = planners_of(study, scenario)
    pictures = StepPictures(study, scenario)
    return {
        name: PlanMaterial(study, planners, pictures, keys)
        for name, keys in study.conditions.items()
    }


class PlanMaterial:
    """Each step has a page, and one before it if the robot speaks or is to be guessed."""

    def __init__(
        self, study: Study, planners: list[Planner], pictures: StepPictures, keys: dict[str, Any]
    ) -> None:
        self._study = study
        self._pictures = pictures
        self._can_be_asked = bool(keys.get("answers"))
        self._errands = list(shown_errands(study, planners, keys))
        self._steps = [(errand, index) for errand in self._errands for index in errand.seen]
        if not self._steps:
            raise InputError(f"{study.file.path}: the plan has no steps to show.")
        self._pages = [
            page
            for number, (errand, index) in enumerate(self._steps, 1)
            for page in self._pages_of(errand, index, number)
        ]
        actions = [errand.plan.actions[index] for errand, index in self._steps]
        told = [errand.told(index) for errand, index in self._steps]
        self.outline: object = actions, told
        if len(self._pages) > len(actions) or self._can_be_asked:
            self.outline = actions, told, len(self._pages), self._can_be_asked
        self.start = pictures.map(*self._steps[0])
        last = self._errands[-1]
        self.last_words: Sequence[str] = () if last.post else last.plan.corrections

    def pages(self, person: str) -> list[Page]:
        return self._pages

    def record(self, responder: Responder, answers: Sequence[StudyAnswer]) -> None:
        """All at once, since a plan that waited for a slow participant would close as idle."""
        person = answers[0].person
        if responder.history(person, self._errands[0].planner.scenario):
            return  # the console stopped between this and the last page's answers
        by_step = iter(_by_step(answers))
        plan_id = ""
        for errand in self._errands:
            scenario = errand.planner.scenario
            plan = errand.plan if errand.post else errand.plan.actions
            plan_id = responder.follow(person, errand.planner, plan)
            for index in range(len(errand.plan.steps)):
                step = index + 1
                if index not in errand.seen:
                    responder.observe(plan_id, step, unseen=True)
                    continue
                for feature in errand.told(index):
                    responder.feedback(person, "told", scenario, feature=feature, plan_id=plan_id)
                responder.observe(plan_id, step, people=[person])
                _record_answers(responder, next(by_step), self._study.after_each, plan_id, step)
        last = [answer for answer in answers if answer.part == "end"]
        _record_answers(responder, last, self._study.at_end, plan_id, 0)

    def _pages_of(self, errand: ShownErrand, index: int, number: int) -> Iterator[Page]:
        step = errand.plan.steps[index]
        pictures = self._pictures
        after_each = self._study.after_each
        guesses = [question for question in after_each if question.kind == "expected"]
        choices = errand.choices(index) if guesses else ()
        choices = choices if len(choices) > 1 else ()
        options = tuple(
            Option(action, words, float(action == step.action))
            for action, words in zip(choices, pictures.choice_words(choices), strict=True)
        )
        if choices or errand.told(index):
            yield Page(
                BEFORE,
                f"Before step {number}",
                text=self._situation(errand, index),
                shown=step.action,
                questions=[question._replace(options=options) for question in guesses if options],
                said=[step.reason] if errand.told(index) else [],
                map=pictures.map(errand, index, choices),
            )
        yield Page(
            STEP,
            f"Step {number}: {pictures.words(step.action)}",
            text="" if choices or errand.told(index) else self._situation(errand, index),
            shown=step.action,
            questions=[question for question in after_each if question.kind != "expected"],
            map=pictures.map(errand, index + 1),
            ask=partial(self._answer, errand, index + 1) if self._can_be_asked else None,
        )

    def _situation(self, errand: ShownErrand, index: int) -> str:
        """Someone at a post knows where the robot is going next, and no more."""
        if not errand.post:
            return ""
        sentences = ["The robot comes into sight."] if index - 1 not in errand.seen else []
        if stop := self._pictures.stop_of(errand, index):
            sentences.append(f"It is on its way to {self._pictures.whereabouts(stop)}.")
        return " ".join(sentences)

    def _answer(self, errand: ShownErrand, done: int, question: str) -> str:
        is_visitor = not self._pictures.is_for_staff
        return errand.planner.ask(errand.plan, question, after_step=done, visitor=is_visitor).answer


def _by_step(answers: Sequence[StudyAnswer]) -> list[list[StudyAnswer]]:
    """For each step that was seen, the answers on its pages."""
    steps: list[list[StudyAnswer]] = []
    is_open = False
    for answer in answers:
        if answer.part not in (BEFORE, STEP):
            continue
        if not answer.question:
            if not is_open:
                steps.append([])
            is_open = answer.part == BEFORE
        else:
            steps[-1].append(answer)
    return steps


def _record_answers(
    responder: Responder,
    answers: Sequence[StudyAnswer],
    questions: Sequence[Question],
    plan_id: str,
    step: int,
) -> None:
    asked = {question.name: question for question in questions}
    for answer in answers:
        if not answer.question:
            continue
        question = asked[answer.question]
        fields: dict[str, Any] = {"feature": question.feature, "answer": answer.answer}
        if question.kind == "expected":
            fields = {"step": step, "action": answer.answer}
        elif question.kind == "surprise":
            share = (int(answer.answer) - 1) / (len(question.options) - 1)
            fields = {"step": step, "surprise": share}
        elif question.kind != "knows":
            continue
        responder.feedback(answer.person, question.kind, plan_id=plan_id, **fields)
