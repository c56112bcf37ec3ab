"""Critical states as one HTML page."""

from trust_planner.deadline import Deadline, Progress
from trust_planner.policies.explanation import Explanation, amount
from trust_planner.policies.load import Source
from trust_planner.reports.page import render_page
from trust_planner.reports.policy_pictures import curve_png, example_png, overview_png
from trust_planner.reports.policy_text import summary

MAX_PICTURES = 50
"""Later examples are given in words alone."""


def policy_report(
    source: Source, explanation: Explanation, progress: Progress | None = None
) -> str:
    deadline, pictures = Deadline(progress=progress), []
    for number, example in enumerate(explanation[:MAX_PICTURES], 1):
        deadline.report(f"drawing example {number}")
        pictures.append(example_png(source, example, caption=False))
    return render_page(
        "policy.html",
        title=f"Critical states of {explanation.policy}",
        explanation=explanation,
        summary=summary(explanation),
        overview=overview_png(source, explanation),
        pictures=pictures,
        curve=curve_png(explanation),
        amount=amount,
    )
