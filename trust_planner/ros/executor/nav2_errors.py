"""What Nav2's error codes mean. It aborts a goal for many reasons, and few are about the world."""

from enum import Enum, auto


class Cause(Enum):
    OBSTACLE = auto()
    """The way is blocked."""
    NO_HEADWAY = auto()
    """Either the way is blocked, or the robot cannot move at all."""
    TRANSIENT = auto()
    """A fault that passes by itself."""
    PERMANENT = auto()
    """A fault that needs a person."""


# From 100 the codes are the controller's, 200 the planner's, 700 the recoveries' and 9000 the
# navigator's. Those from 300 are the planner's again, for a goal with several poses.
_CODES = {
    0: (Cause.TRANSIENT, "no cause given, as when it is paused or not localised"),
    1: (Cause.TRANSIENT, "one of its servers rejected a goal"),
    2: (Cause.TRANSIENT, "one of its servers did not answer"),
    102: (Cause.TRANSIENT, "a TF fault"),
    104: (Cause.OBSTACLE, "the controller's patience ran out"),
    105: (Cause.NO_HEADWAY, "no progress"),
    106: (Cause.OBSTACLE, "no valid control"),
    107: (Cause.TRANSIENT, "the controller timed out"),
    108: (Cause.TRANSIENT, "the controller timed out"),
    202: (Cause.TRANSIENT, "a TF fault"),
    203: (Cause.PERMANENT, "the robot is outside the map"),
    204: (Cause.PERMANENT, "the goal is outside the map"),
    205: (Cause.PERMANENT, "the robot stands in an obstacle on the map"),
    206: (Cause.OBSTACLE, "the goal is occupied"),
    207: (Cause.TRANSIENT, "the planner timed out"),
    208: (Cause.OBSTACLE, "no valid path"),
    702: (Cause.TRANSIENT, "a TF fault"),
    712: (Cause.TRANSIENT, "a TF fault"),
    9002: (Cause.TRANSIENT, "a TF fault"),
    9003: (Cause.TRANSIENT, "the navigator timed out"),
}
# Kilted's NavigateThroughPoses counts the navigator's codes from 9100.
_CODES |= {code + 100: _CODES[code] for code in (*range(202, 209), 9002, 9003)}


def explain_abort(code: int | None, message: str) -> tuple[Cause, str]:
    """`code` is None on Humble, whose results have none."""
    if code is None:
        return Cause.NO_HEADWAY, "Nav2 aborted the goal."
    cause, meaning = _CODES.get(code, (Cause.PERMANENT, "see its log"))
    return cause, f"Nav2 aborted the goal with error code {code}: {meaning}. {message}".strip()
