"""The library's errors as the codes of ErrorCode.msg, and back."""

from trust_planner import msg
from trust_planner.errors import (
    BudgetError,
    BusyError,
    CancelledError,
    InactiveError,
    InputError,
    NoPlanError,
    OutOfMemoryError,
    ScenarioFilesError,
    TrustPlannerError,
)
from trust_planner.people.database import StoreError

MAX_MESSAGE_LENGTH = 4000

_CODES: dict[type[TrustPlannerError], int] = {
    InputError: msg.ErrorCode.BAD_REQUEST,
    NoPlanError: msg.ErrorCode.NO_PLAN,
    BudgetError: msg.ErrorCode.TIME_LIMIT,
    OutOfMemoryError: msg.ErrorCode.MEMORY_LIMIT,
    BusyError: msg.ErrorCode.BUSY,
    InactiveError: msg.ErrorCode.INACTIVE,
    CancelledError: msg.ErrorCode.CANCELLED,
    StoreError: msg.ErrorCode.STORAGE,
    ScenarioFilesError: msg.ErrorCode.SCENARIO,
    TrustPlannerError: msg.ErrorCode.FAILED,
}
_ERRORS = {code: error_type for error_type, code in _CODES.items()}

TRANSIENT_ERRORS = (BusyError, InactiveError, CancelledError, StoreError, ScenarioFilesError)
"""After these, the same request may well succeed later."""


def code_of(error: TrustPlannerError) -> int:
    """That of the most specific of its classes that has one."""
    return next(_CODES[kind] for kind in type(error).__mro__ if kind in _CODES)


def error_from(code: int, message: str) -> TrustPlannerError:
    return _ERRORS.get(code, TrustPlannerError)(message)
