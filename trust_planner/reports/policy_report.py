"""A verdict and its examples as one HTML page."""

from base64 import b64encode
from functools import partial

from trust_planner.deadline import Deadline, Progress
from trust_planner.policies.explanation import Explanation
from trust_planner.policies.load import Source
from trust_planner.reports.page import render_page
from trust_planner.reports.policy_clips import drawing_obstacle, example_gif
from trust_planner.reports.policy_colours import GOOD
from trust_planner.reports.policy_pictures import curve_png, example_png, overview_png, returns_png
from trust_planner.reports.policy_text import heading, small_print, summary, title
from trust_planner.reports.policy_verdict import opening, outcome_rows

MAX_PICTURES = 50
"""Later examples are given in words alone."""
MAX_CLIPS = 12


def policy_report(
    source: Source, explanation: Explanation, progress: Progress | None = None
) -> str:
    deadline = Deadline(progress=progress)
    pictures = []
    clips = []
    for number, example in enumerate(explanation[:MAX_PICTURES], 1):
        deadline.report(f"drawing example {number}")
        pictures.append(example_png(source, example, caption=False))
        gif = example_gif(source, example) if number <= MAX_CLIPS else None
        clips.append(gif and f"data:image/gif;base64,{b64encode(gif).decode()}")
    verdicts = [
        (explanation.policy, explanation.verdict),
        (explanation.other_policy, explanation.other_verdict),
    ]
    rows = outcome_rows(explanation.verdict) if explanation.verdict else []
    return render_page(
        "policy.html",
        title=title(explanation),
        explanation=explanation,
        opening=opening(explanation),
        verdicts=[(name, verdict) for name, verdict in verdicts if verdict],
        outcome_rows=outcome_rows,
        failure_rows={row.name: row for row in rows},
        good=GOOD,
        notes=list(filter(None, [*explanation.notes, drawing_obstacle(source)])),
        summary=summary(explanation),
        returns=returns_png(explanation),
        overview=overview_png(source, explanation),
        pictures=pictures,
        clips=clips,
        curve=curve_png(explanation),
        heading=partial(heading, explanation),
        small_print=partial(small_print, explanation),
    )
