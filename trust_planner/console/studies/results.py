"""A study's results: each condition's means with intervals, and every answer as CSV."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from statistics import fmean, stdev
from typing import NamedTuple

from scipy import stats

from trust_planner.console.studies.design import Study
from trust_planner.people.answer_table import StudyAnswer
from trust_planner.people.export import as_cell

_SHARE = 0, 1
_PARTS = {"step": "after_each", "example": "after_each", "end": "at_end"}


class Estimate(NamedTuple):
    """The mean over participants, with its 95% interval where there is one."""

    measure: str
    condition: str
    participants: int
    mean: float
    low: float | None
    high: float | None


def head_counts(study: Study, answers: Sequence[StudyAnswer]) -> dict[str, dict[str, int]]:
    counts = {name: {"begun": 0, "finished": 0} for name in study.conditions}
    for it in (it for it in answers if it.part in ("consent", "finished")):
        own = counts.setdefault(it.condition, {"begun": 0, "finished": 0})
        own["begun" if it.part == "consent" else "finished"] += 1
    return counts


def estimates(study: Study, answers: Sequence[StudyAnswer], by_step: bool) -> list[Estimate]:
    """Of those who finished. One person's answers go together, so each person counts once."""
    finished = {it.person for it in answers if it.part == "finished"}
    first = 2 if study.text("instructions") else 1
    scores: dict[str, dict[str, dict[str, list[float]]]] = defaultdict(dict)
    limits: dict[str, tuple[int, int]] = {}
    for it in (it for it in answers if it.question and it.person in finished):
        when = " (at the end)" if it.part == "end" else ""
        if by_step and _PARTS.get(it.part) == "after_each":
            when = f" ({it.part} {it.page - first + 1})"
        for name, score, limits[name + when] in _scores(study, it):
            people = scores[name + when].setdefault(it.condition, {})
            people.setdefault(it.person, []).append(score)
    order = list(head_counts(study, answers))
    return [
        Estimate(measure, name, len(means), fmean(means), *_interval(means, limits[measure]))
        for measure, groups in scores.items()
        for name in sorted(groups, key=order.index)
        for means in [[fmean(own) for own in groups[name].values()]]
    ]


def answers_csv(answers: Sequence[StudyAnswer]) -> str:
    """A row for each answer, consent and completion code, of those who did not finish too."""
    finished = {it.person for it in answers if it.part == "finished"}
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    fields = "condition", "page", "part", "shown", "question", "answer", "score"
    writer.writerow(("participant", "finished", *fields, "time"))
    for it in (it for it in answers if it.question or it.part in ("consent", "finished")):
        time = datetime.fromtimestamp(it.stamp / 1e9, timezone.utc).isoformat()
        own = (getattr(it, name) for name in fields)
        writer.writerow(map(as_cell, (it.person, int(it.person in finished), *own, time)))
    return text.getvalue()


def _scores(study: Study, answer: StudyAnswer) -> Iterator[tuple[str, float, tuple[int, int]]]:
    """Each measure that an answer adds to, its score there, and the least and most there is."""
    asked = getattr(study, _PARTS.get(answer.part, ""), ())
    question = next((it for it in asked if it.name == answer.question), None)
    name = answer.question
    kind = question.kind if question else "quiz"
    if question and kind == "choice":
        for it in question.options:
            yield f"{name}: share of '{it.words}'", float(it.value == answer.answer), _SHARE
    elif answer.score is None:
        return
    elif question and kind == "knows":
        yield f"{name}: share of '{question.options[0].words}'", answer.score, _SHARE
    elif question and question.ends:
        yield f"{name}: 1 to {len(question.options)}", answer.score, (1, len(question.options))
    else:
        yield f"{name}: share right", answer.score, _SHARE


def _interval(means: list[float], limits: tuple[int, int]) -> tuple[float | None, float | None]:
    """Wilson's where each person is a yes or a no, and otherwise Student's."""
    count = len(means)
    mean = fmean(means)
    if limits == _SHARE and set(means) <= {0, 1}:
        low, high = stats.binomtest(round(sum(means)), count).proportion_ci(method="wilson")
        return float(low), float(high)
    if len(set(means)) < 2:  # no spread to go by
        return None, None
    half = float(stats.t.ppf(0.975, count - 1)) * stdev(means) / math.sqrt(count)
    return max(limits[0], mean - half), min(limits[1], mean + half)
