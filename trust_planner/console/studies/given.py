"""The design that participants were given, as the store has it. Results never go by a later one."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from trust_planner.console.studies.design import Option, Question, Study, study_in
from trust_planner.console.studies.session import RunningStudy
from trust_planner.errors import TrustPlannerError
from trust_planner.files import YamlFile
from trust_planner.people.answer_table import StoredDesign, StudyAnswer


@dataclass(frozen=True)
class GivenStudy:
    """A study's answers, each with the version of the study in which it was given."""

    study: Study
    """The latest version."""
    answers: list[tuple[StudyAnswer, Study]]
    design: dict[str, Any]
    """The keys of that version. Empty where they are not known."""
    notes: list[str]


def given_study(on_file: Study, records: Sequence[StudyAnswer | StoredDesign]) -> GivenStudy:
    """`records` are in the order in which they were stored."""
    answers = [record for record in records if isinstance(record, StudyAnswer)]
    versions = {
        record: study_in(YamlFile(on_file.file.path, json.loads(record.text), None))
        for record in records
        if isinstance(record, StoredDesign)
    }
    if not answers:
        return GivenStudy(on_file, [], on_file.file.data, [])
    if not versions:
        return _without_stored_design(on_file, answers)
    # Answers from before designs were stored go with the first, which the console checked them by.
    version = next(iter(versions.values()))
    paired = []
    for record in records:
        if isinstance(record, StoredDesign):
            version = versions[record]
        else:
            paired.append((record, version))
    notes = []
    if version.as_json() != on_file.as_json():
        notes.append(
            f"{on_file.file.path} has changed since the last answer. These results go by the "
            "design that participants were given, which the store holds."
        )
    return GivenStudy(version, paired, version.file.data, notes)


def _without_stored_design(on_file: Study, answers: Sequence[StudyAnswer]) -> GivenStudy:
    """Version 0.2 stored only a fingerprint of the design, which leaves out most of its words."""
    fingerprint = None
    with suppress(TrustPlannerError):  # its scenario or policy may be gone
        fingerprint = RunningStudy(on_file).fingerprint
    if all(answer.design == fingerprint for answer in answers):
        study = on_file
        design = on_file.file.data
        note = (
            "The store holds no wording of the questions. The file has the conditions and choices "
            "that participants were given; its other words are taken on trust."
        )
    else:
        study = replace(
            on_file,
            after_each=_as_answered(on_file.after_each, answers, ("step", "example")),
            at_end=_as_answered(on_file.at_end, answers, ("end",)),
        )
        design = {}
        note = (
            f"{on_file.file.path}, or a plan or example that follows from it, has changed since "
            "participants took part, and the store holds no copy of their design. These results "
            "go by the stored answers alone: `yes` is the first choice that they were given."
        )
    return GivenStudy(study, [(answer, study) for answer in answers], design, [note])


def _as_answered(
    on_file: Sequence[Question], answers: Sequence[StudyAnswer], parts: Sequence[str]
) -> tuple[Question, ...]:
    """The questions as far as their answers show them. Only a choice needs the file to tell it
    from free text."""
    choices = [question.name for question in on_file if question.kind == "choice"]
    by_question: dict[str, list[StudyAnswer]] = {}
    for answer in answers:
        if answer.question and answer.part in parts:
            by_question.setdefault(answer.question, []).append(answer)
    questions = []
    for name, given in by_question.items():
        values = sorted({answer.answer for answer in given})
        if given[0].score is None:
            kind = "choice" if name in choices else "text"
        elif set(values) <= {"yes", "no"}:
            kind = "knows"
            values = ["yes", "no"]
        elif all(value.isdecimal() for value in values):
            kind = "scale"
            values = []
        else:
            kind = "expected"
        questions.append(Question(name, kind, "", tuple(Option(value, value) for value in values)))
    return tuple(questions)
