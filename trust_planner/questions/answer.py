"""What a question gets."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

KINDS = (
    "doing",
    "state",
    "stopped",
    "did",
    "trouble",
    "will",
    "why",
    "why_not",
    "why_order",
    "can",
    "what_if",
    "unknown",
)


class OpenQuestion(NamedTuple):
    """One to keep for the operator. The fields are those of OpenQuestion.msg."""

    id: str
    topic: str
    text: str
    change: str = ""


@dataclass(frozen=True, kw_only=True)
class Answer:
    kind: str
    answer: str
    """What to say."""
    about: tuple[str, ...] = ()
    """The PDDL names that it matched."""
    answered: bool = True
    """False if it could not or would not."""
    yes: bool | None = None
    """For a yes-or-no question; and for `what_if`, whether the goal can still be reached."""
    features: tuple[str, ...] = ()
    """Those that the asker probably lacks, and that the answer tells."""
    extra_cost: float | None = None
    """What the best plan of the changed task costs above the robot's own."""
    verdict: str = ""
    """For `why_not` and `why_order`: does, cannot, dearer or as_good."""
    step: int = 0
    """For `does`, which of the steps that are left it is, from 1."""
    foil: tuple[str, ...] = ()
    exact: bool = True
    """False if the foil is not proven the cheapest, or the search for a reason was cut short."""
    open_question: OpenQuestion | None = field(default=None, repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "open_question"}
        return fields | {name: list(fields[name]) for name in ("about", "features", "foil")}
