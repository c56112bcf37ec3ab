"""What a study shows in one condition."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from trust_planner.console.responder import Responder
from trust_planner.console.studies.design import Question
from trust_planner.people.answer_table import StudyAnswer
from trust_planner.reports.route_map import RouteMap

BEFORE = "before"
STEP = "step"


@dataclass(frozen=True)
class Page:
    part: str
    heading: str
    text: str = ""
    shown: str = ""
    """The action or the state, for the results."""
    questions: Sequence[Question] = ()
    said: Sequence[str] = ()
    map: RouteMap | None = None
    picture: Callable[[], bytes] | None = None
    alt: str = ""
    ask: Callable[[str], str] | None = None
    """Gives the robot's answer to a question, where it can be asked."""


class Material(Protocol):
    """One condition's."""

    outline: object
    """Differs if participants would be shown something else."""
    start: RouteMap | None
    last_words: Sequence[str]

    def pages(self, person: str) -> list[Page]: ...

    def record(self, responder: Responder, answers: Sequence[StudyAnswer]) -> None:
        """Put what a participant who has finished saw and said among the store's events."""
