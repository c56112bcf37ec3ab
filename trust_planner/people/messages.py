"""What the robot and people report, as it arrives, and the checks that need no scenario."""

import secrets
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from trust_planner.errors import InputError, suggest
from trust_planner.ids import normal_id

DEFAULT_PERSON = "default"
KINDS = ("knows", "expected", "surprise", "told")
MAX_NAME_LENGTH = 256
MAX_ACTION_LENGTH = 4096
MAX_WATCHERS = 1_000

_ANSWERS = {"yes": True, "true": True, "no": False, "false": False, "": None}


@dataclass(frozen=True, kw_only=True)
class Observation:
    """The robot has done a step of an open plan. Zero values are as in ObservedAction.msg."""

    plan_id: str
    step: int
    action: str = ""
    people: tuple[str, ...] = ()
    unseen: bool = False
    stamp: int = 0

    def checked(self) -> "Observation":
        """This message with its defaults filled in, or InputError."""
        _check_step(self.plan_id, self.step, self.action)
        if len(self.people) > MAX_WATCHERS:
            raise InputError(f"more people watched a step than the limit of {MAX_WATCHERS:,}.")
        return replace(self, people=person_ids(self.people))


@dataclass(frozen=True, kw_only=True)
class Feedback:
    """What is in a person's mind. Zero values are as in HumanFeedback.msg."""

    kind: str
    person: str = ""
    scenario: str = ""
    feature: str = ""
    answer: bool | None = None
    plan_id: str = ""
    step: int = 0
    action: str = ""
    surprise: float = 0.0
    id: str = ""
    stamp: int = 0
    answers_feedback: bool = False
    """For `told`: it answers feedback about `step`, and must stay after that in time."""

    def checked(self) -> "Feedback":
        """This message with its defaults filled in, or InputError."""
        for field in ("kind", "person", "scenario", "feature", "plan_id", "id"):
            check_name(getattr(self, field), field)
        kind = self.kind.strip().lower()
        if kind not in KINDS:
            raise InputError(f"feedback needs a kind, not '{self.kind}'. {suggest(kind, KINDS)}")
        if not 0 <= self.surprise <= 1:
            raise InputError(f"surprise must be a number from 0 to 1, not {self.surprise}.")
        if kind in ("expected", "surprise"):
            _check_step(self.plan_id, self.step, self.action)
        elif not self.feature:
            raise InputError(f"'{kind}' feedback needs a feature.")
        if kind == "expected" and not self.action.strip():
            raise InputError("'expected' feedback needs the action that was expected.")
        if kind == "knows" and self.answer is None:
            raise InputError("'knows' feedback needs an answer: yes or no.")
        # A new id begins with the time, so that events of one stamp keep their order of arrival.
        event_id = self.id or f"{time.time_ns()}-{secrets.token_hex(4)}"
        person = normal_id(self.person) if self.plan_id else person_id(self.person)
        return replace(self, kind=kind, person=person, id=event_id)


def asked_and_told(features: Sequence[str], **about: Any) -> list[Feedback]:
    """A question shows that someone lacks these features, and its answer tells them."""
    asked = [Feedback(kind="knows", feature=name, answer=False, **about) for name in features]
    return asked + [Feedback(kind="told", feature=name, **about) for name in features]


def answer_of(text: str) -> bool | None:
    """Read a yes or no. YAML turns a bare `yes` into True, so that spelling counts too."""
    word = text.strip().lower()
    if word not in _ANSWERS:
        raise InputError(f"an answer is yes or no, not '{text[:40]}'.")
    return _ANSWERS[word]


def person_id(person: str) -> str:
    check_name(person, "person")
    return normal_id(person) or DEFAULT_PERSON


def person_ids(people: Iterable[str]) -> tuple[str, ...]:
    """Each once, in the order given."""
    return tuple(dict.fromkeys(map(person_id, people)))


def check_name(text: str, field: str) -> None:
    # The text is not quoted: it may be a person's id, and errors are logged.
    if len(text) > MAX_NAME_LENGTH or not text.isprintable():
        raise InputError(f"{field} must be printable text of at most {MAX_NAME_LENGTH} characters.")


def _check_step(plan_id: str, step: int, action: str) -> None:
    check_name(plan_id, "plan_id")
    if not plan_id or step < 1:
        raise InputError("a message about a step needs a plan_id, and a step from 1.")
    if len(action) > MAX_ACTION_LENGTH:
        raise InputError(f"an action is longer than the limit of {MAX_ACTION_LENGTH} characters.")
