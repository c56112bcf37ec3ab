"""A scenario's plan, played step by step."""

from collections.abc import Sequence
from typing import Any

from trust_planner.console.responder import Responder
from trust_planner.console.site import drawable_mapping
from trust_planner.console.studies.design import Option, Question, Study
from trust_planner.console.studies.material import Material, Page
from trust_planner.errors import InputError, suggest
from trust_planner.execution.rules import check_saved_plan
from trust_planner.interop.plan_files import read_plan
from trust_planner.people.answer_table import StudyAnswer
from trust_planner.planning.planner import Planner
from trust_planner.reports.route_map import RouteMap, route_map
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
    planner = Planner(scenario)
    return {name: PlanMaterial(study, planner, keys) for name, keys in study.conditions.items()}


class PlanMaterial:
    def __init__(self, study: Study, planner: Planner, keys: dict[str, Any]) -> None:
        self._study = study
        self._planner = planner
        scenario = planner.scenario
        strategy = keys.get("strategy", "given")
        if "plan" in keys:
            path = study.path(keys["plan"])
            actions = read_plan(path)
            check_saved_plan(scenario, actions, str(path))
            plan = planner.score(actions, strategy=strategy)
        else:
            plan = planner.plan(strategy=strategy)
        if not plan.steps:
            raise InputError(f"{study.file.path}: the plan has no steps to show.")
        speaks = keys.get("speak", strategy == "spoken")
        self._actions = plan.actions
        self._told = [step.reason_features if speaks else () for step in plan.steps]
        self._mapping = drawable_mapping(scenario)
        self._labels = study.file.data.get("labels")
        places = self._mapping.places if self._mapping else {}
        for name in self._labels or ():
            if name not in places:
                message = f"the mapping has no place '{name}'. {suggest(name, places)}"
                raise study.file.error(["labels", name], message)
        self._states = scenario.walk(plan.actions)
        self._pages = [
            Page(
                "step",
                f"Step {number}: {scenario.say(step.action)}",
                shown=step.action,
                questions=self._questions_after(number),
                said=[step.reason] if self._told[number - 1] else [],
                map=self._map(number),
            )
            for number, step in enumerate(plan.steps, 1)
        ]
        self.outline: object = self._actions, self._told
        self.start = self._map(0)
        self.last_words: Sequence[str] = plan.corrections

    def pages(self, person: str) -> list[Page]:
        return self._pages

    def record(self, responder: Responder, answers: Sequence[StudyAnswer]) -> None:
        """All at once, since a plan that waited for a slow participant would close as idle."""
        person = answers[0].person
        scenario = self._planner.scenario
        if responder.history(person, scenario):
            return  # the console stopped between this and the last page's answers
        plan_id = responder.follow(person, self._planner, self._actions)
        pages = sorted({answer.page for answer in answers if answer.part == "step"})
        for step, page in enumerate(pages, 1):
            for feature in self._told[step - 1]:
                responder.feedback(person, "told", scenario, feature=feature, plan_id=plan_id)
            responder.observe(plan_id, step)
            page_answers = [answer for answer in answers if answer.page == page]
            self._record_answers(responder, page_answers, self._study.after_each, plan_id, step)
        last = [answer for answer in answers if answer.part == "end"]
        self._record_answers(responder, last, self._study.at_end, plan_id, 0)

    def _record_answers(
        self,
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
                if self._told[step]:
                    continue  # the event would go after words that came after the answer
                fields = {"step": step + 1, "action": answer.answer}
            elif question.kind == "surprise":
                share = (int(answer.answer) - 1) / (len(question.options) - 1)
                fields = {"step": step, "surprise": share}
            elif question.kind != "knows":
                continue
            responder.feedback(answer.person, question.kind, plan_id=plan_id, **fields)

    def _questions_after(self, done: int) -> list[Question]:
        asked = [self._asked(question, done) for question in self._study.after_each]
        return [question for question in asked if question]

    def _asked(self, question: Question, done: int) -> Question | None:
        """The next step is asked about only where there is a choice."""
        if question.kind != "expected":
            return question
        if done == len(self._actions):
            return None
        actions = self._planner.expectations(self._states[done]).actions
        say = self._planner.scenario.say
        right = self._actions[done]
        options = tuple(Option(action, say(action), float(action == right)) for action in actions)
        return question._replace(options=options) if len(options) > 1 else None

    def _map(self, done: int) -> RouteMap | None:
        actions = self._actions
        scenario = self._planner.scenario
        if not self._mapping:
            return None
        return route_map(
            self._mapping, actions[:done], actions[done:], scenario, self._labels, show_ahead=False
        )
