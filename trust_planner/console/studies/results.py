"""A study's results: each condition's means with intervals, and every answer as CSV."""

import csv
import io
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from scipy import stats

from trust_planner.console.studies.design import ASKED, Question, Study
from trust_planner.console.studies.given import GivenStudy
from trust_planner.console.studies.material import BEFORE, STEP
from trust_planner.errors import InputError
from trust_planner.people.answer_table import StudyAnswer
from trust_planner.people.export import as_cell

_SHARE = (0.0, 1.0)
_CSV_FIELDS = ("condition", "page", "part", "shown", "question", "answer", "score")


class ConditionMean(NamedTuple):
    """The mean over participants, with its 95% interval where there is one."""

    measure: str
    condition: str
    participants: int
    mean: float
    low: float | None
    high: float | None
    asked: str
    """The question in the words that these participants read."""


class _PlacedAnswer(NamedTuple):
    answer: StudyAnswer
    study: Study
    step: int
    """The number of the step or the example that it is about, or 0."""


class _Measure(NamedTuple):
    name: str
    asked: str
    limits: tuple[float, float]


def head_counts(given: GivenStudy) -> dict[str, dict[str, int]]:
    counts = {name: {"begun": 0, "finished": 0} for name in given.study.conditions}
    for answer, _ in given.answers:
        if answer.part in ("consent", "finished"):
            count = counts.setdefault(answer.condition, {"begun": 0, "finished": 0})
            count["begun" if answer.part == "consent" else "finished"] += 1
    return counts


def estimates(given: GivenStudy, by_step: bool) -> list[ConditionMean]:
    """Of those who finished. One person's answers go together, so each person counts once.

    A question that was reworded during the study has a result for each wording.
    """
    finished = _finished([answer for answer, _ in given.answers])
    scores: dict[_Measure, dict[str, dict[str, list[float]]]] = defaultdict(dict)
    for answer, study, step in sorted(_with_steps(given), key=partial(_order, by_step=by_step)):
        if not answer.question or answer.person not in finished:
            continue
        when = " (at the end)" if answer.part == "end" else ""
        if by_step and step:
            when = f" ({'example' if answer.part == 'example' else 'step'} {step})"
        for measure, score in _scores(_question_of(study, answer), answer):
            by_condition = scores[measure._replace(name=measure.name + when)]
            by_person = by_condition.setdefault(answer.condition, {})
            by_person.setdefault(answer.person, []).append(score)
    results = []
    for measure, by_condition in scores.items():
        for condition in sorted(by_condition, key=list(head_counts(given)).index):
            means = [fmean(values) for values in by_condition[condition].values()]
            low, high = _interval(means, measure.limits)
            name = _numbered(measure, list(scores))
            results.append(
                ConditionMean(name, condition, len(means), fmean(means), low, high, measure.asked)
            )
    return results


def answers_csv(given: GivenStudy) -> str:
    """A row for each answer, consent and completion code, of those who did not finish too."""
    finished = _finished([answer for answer, _ in given.answers])
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(("participant", "finished", *_CSV_FIELDS, "time", "step"))
    for answer, study, step in _with_steps(given):
        if answer.question or answer.part in ("consent", "finished"):
            time = datetime.fromtimestamp(answer.stamp / 1e9, timezone.utc).isoformat()
            words = {option.value: option.words for option in _question_of(study, answer).options}
            as_chosen = answer._replace(answer=words.get(answer.answer, answer.answer))
            values = [getattr(as_chosen, name) for name in _CSV_FIELDS]
            row = [answer.person, int(answer.person in finished), *values, time, step or ""]
            writer.writerow(map(as_cell, row))
    return text.getvalue()


def check_csv_is_replaceable(path: Path, answers: Sequence[StudyAnswer], store: Path) -> None:
    """An earlier export may be brought up to date, but not replaced by that of another store."""
    try:
        held = path.read_bytes() if path.is_file() else b""
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    has_rows = len(held.splitlines()) > 1
    is_export = b"participant" in held.partition(b"\n")[0]
    shares_a_participant = any(answer.person.encode() in held for answer in answers)
    if (has_rows and is_export and not shares_a_participant) or (
        held and not is_export and not answers
    ):
        raise InputError(
            f"{path}: was left as it is, since {store} holds none of its answers. "
            "Name the study's store with --store, or another file with --csv."
        )


def _with_steps(given: GivenStudy) -> Iterator[_PlacedAnswer]:
    passed = Counter[str]()
    for answer, study in given.answers:
        if answer.part in (STEP, "example") and not answer.question:
            passed[answer.person] += 1
        # These two are stored before their step's page has been passed.
        ahead = {BEFORE: 1, ASKED: 1, STEP: 0, "example": 0}.get(answer.part)
        yield _PlacedAnswer(answer, study, 0 if ahead is None else passed[answer.person] + ahead)


def _order(placed: _PlacedAnswer, by_step: bool) -> tuple[int, int, int]:
    """As the file has the questions, and each from its first step to its last."""
    answer, study, step = placed
    questions = study.at_end if answer.part == "end" else study.after_each
    names = [question.name for question in questions]
    place = names.index(answer.question) if answer.question in names else len(names)
    return answer.part == "end", place, step if by_step else 0


def _finished(answers: Sequence[StudyAnswer]) -> set[str]:
    return {answer.person for answer in answers if answer.part == "finished"}


def _question_of(study: Study, answer: StudyAnswer) -> Question:
    questions = study.at_end if answer.part == "end" else study.after_each
    quiz = Question(answer.question, "quiz", "")
    return next((question for question in questions if question.name == answer.question), quiz)


def _scores(question: Question, answer: StudyAnswer) -> Iterator[tuple[_Measure, float]]:
    """Each measure that an answer adds to, and its score there."""
    name = question.name
    if question.kind == "choice":
        for option in question.options:
            measure = _Measure(f"{name}: share of '{option.words}'", question.ask, _SHARE)
            yield measure, float(option.value == answer.answer)
    elif answer.score is None:
        return
    elif question.kind == "knows":
        first_choice = question.options[0].words
        yield _Measure(f"{name}: share of '{first_choice}'", question.ask, _SHARE), answer.score
    elif question.kind not in ("scale", "surprise"):
        yield _Measure(f"{name}: share right", question.ask, _SHARE), answer.score
    elif points := len(question.options):
        lowest, highest = question.ends
        asked = f"{question.ask} (1: {lowest}, {points}: {highest})"
        yield _Measure(f"{name}: 1 to {points}", asked, (1, points)), answer.score
    else:
        yield _Measure(f"{name}: from 1 up", question.ask, (1, math.inf)), answer.score


def _numbered(measure: _Measure, measures: Sequence[_Measure]) -> str:
    wordings = [other for other in measures if other.name == measure.name]
    if len(wordings) == 1:
        return measure.name
    return f"{measure.name}, wording {wordings.index(measure) + 1}"


def _interval(means: list[float], limits: tuple[float, float]) -> tuple[float | None, float | None]:
    """Wilson's where each person is a yes or a no, and otherwise Student's."""
    count = len(means)
    if limits == _SHARE and set(means) <= {0, 1}:
        low, high = stats.binomtest(round(sum(means)), count).proportion_ci(method="wilson")
        return float(low), float(high)
    if len(set(means)) < 2:  # no spread to go by
        return None, None
    mean = fmean(means)
    half_width = float(stats.t.ppf(0.975, count - 1)) * stdev(means) / math.sqrt(count)
    return max(limits[0], mean - half_width), min(limits[1], mean + half_width)
