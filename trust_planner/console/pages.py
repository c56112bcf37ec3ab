"""Turning a console's template into an answer."""

from typing import Any

from flask import Response, request

from trust_planner.console.guards import CONTENT_POLICY
from trust_planner.reports.page import render_page


def page(template: str, title: str, **context: Any) -> str:
    return render_page(f"console/{template}.html", title=title, policy=CONTENT_POLICY, **context)


def unless_unchanged(html: str) -> Response:
    """An open page asks every second, and mostly gets no more than a header."""
    response = Response(html)
    response.add_etag()
    response.make_conditional(request)
    return response


def in_words(chance: float) -> str:
    """How likely someone is to know a feature."""
    return "probably" if chance >= 0.7 else "perhaps" if chance > 0.3 else "probably not"
