"""The errors that users see. Each message names the cause and, where there is one, the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class TrustPlannerError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(TrustPlannerError):
    """A file, an argument or a request is wrong, or is past a stated limit."""


class BusyError(InputError):
    """A queue is full, or something changed during the request. It may succeed later."""


class InactiveError(InputError):
    """The node is there, but not active."""


class ScenarioFilesError(InputError):
    """The node's files of a scenario do not load, or differ from its client's."""


class NoPlanError(TrustPlannerError):
    """No plan exists, or none was found in time."""


class BudgetError(NoPlanError):
    """The time or the memory allowed for a request ran out."""


class TimeLimitError(BudgetError):
    """The clock has passed the time limit."""


class WorkLimitError(BudgetError):
    """A stage of the work has used up its counted steps, or is about to."""


class OutOfMemoryError(BudgetError):
    """More time would not help."""


class CancelledError(TrustPlannerError):
    """The request was stopped on purpose."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name, or lists the first few."""
    names = sorted(known)
    if near := get_close_matches(name.lower(), names, n=1):
        return f"Did you mean '{near[0]}'?"
    if not names:
        return "There are none."
    return f"Known: {', '.join(names[:8])}{', ...' if len(names) > 8 else ''}."
