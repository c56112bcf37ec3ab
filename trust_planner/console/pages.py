"""Turning a console's template into an answer."""

import time
from typing import Any

from flask import Response, request

from trust_planner.console.guards import CONTENT_POLICY
from trust_planner.reports.page import render_page

POLLS_A_SECOND = 20
_LONGEST_WAIT = 25.0
LIKELIHOODS = ("probably", "perhaps", "probably not")


def page(template: str, title: str, **context: Any) -> str:
    """It is in English, unless it is given a `language`."""
    return render_page(f"console/{template}.html", title=title, policy=CONTENT_POLICY, **context)


class Polls:
    """Spreads the polls of all open pages in time, so that their total rate has a limit."""

    def __init__(self) -> None:
        self._last_turn = 0.0

    def answer(self, html: str) -> Response:
        """Only a header if the page is unchanged. `Poll-After` has the seconds to its next turn."""
        now = time.monotonic()
        wait = min(max(1.0, self._last_turn + 1 / POLLS_A_SECOND - now), _LONGEST_WAIT)
        self._last_turn = now + wait
        response = Response(html, headers={"Poll-After": f"{wait:.2f}"})
        response.add_etag()
        response.make_conditional(request)
        return response


def in_words(chance: float) -> str:
    """How likely someone is to know a feature."""
    if chance >= 0.7:
        return "probably"
    return "perhaps" if chance > 0.3 else "probably not"
