"""Well-known Gymnasium environments: words for them, and which of their endings are bad."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from trust_planner.policies.model import Array

Sense = tuple[str, str, float]
"""What a value says when it is below a pivot, what when it is above, and the pivot."""


@dataclass(frozen=True)
class Vocabulary:
    actions: tuple[str, ...] = ()
    """The choices, or the values of a continuous action."""
    observations: tuple[str, ...] = ()
    senses: tuple[Sense, ...] = ()
    endings: dict[str, str] = field(default_factory=dict)
    """By the names of `rollouts.ending_of`."""
    bad_endings: tuple[str, ...] = ()
    edge: float = 0.0
    """A run that fails with its first value further out than this has left the screen."""
    describe: Callable[[int], str] | None = None
    """For an observation that is one number."""


def _taxi(state: int) -> str:
    row, column, passenger, destination = map(int, np.unravel_index(state, (5, 5, 5, 4)))
    stands = ("red", "green", "yellow", "blue")
    where = "aboard" if passenger == 4 else f"waiting at {stands[passenger]}"
    return (
        f"At row {row}, column {column}, with the passenger {where} "
        f"and bound for {stands[destination]}"
    )


_MOVING = ("moving left", "moving right", 0.0)
_LANDER = {
    "observations": (
        *("position", "height", "sideways speed", "vertical speed"),
        *("tilt", "spin", "left leg", "right leg"),
    ),
    "senses": (
        ("left of the pad", "right of the pad", 0.0),
        ("near the ground", "high up", 0.5),
        ("drifting left", "drifting right", 0.0),
        ("falling", "rising", 0.0),
        ("tilted right", "tilted left", 0.0),
        ("spinning clockwise", "spinning anticlockwise", 0.0),
        ("", "touching down", 0.0),
        ("", "touching down", 0.0),
    ),
    "endings": {"penalty": "a crash", "reward": "a landing"},
    "bad_endings": ("penalty",),
    "edge": 0.95,
}
_CAR = {
    "observations": ("position", "speed"),
    "senses": (("on the left slope", "on the right slope", -0.52), _MOVING),
    "endings": dict.fromkeys(("penalty", "reward"), "arrival at the flag"),
    "bad_endings": ("time",),
}
_DRIVING = Vocabulary(
    ("change to the left lane", "keep going", "change to the right lane", "speed up", "slow down"),
    endings={"failure": "a crash"},
)
_KNOWN: dict[str, list[Vocabulary]] = {
    "Acrobot": [
        Vocabulary(
            ("twist clockwise", "rest", "twist anticlockwise"),
            (
                *("upper arm cosine", "upper arm sine", "elbow cosine", "elbow sine"),
                *("upper arm speed", "elbow speed"),
            ),
            endings={"stop": "a swing above the line"},
            bad_endings=("time",),
        )
    ],
    "CartPole": [
        Vocabulary(
            ("push left", "push right"),
            ("position", "speed", "angle", "spin"),
            (
                ("left of the centre", "right of the centre", 0.0),
                _MOVING,
                ("leaning left", "leaning right", 0.0),
                ("tipping left", "tipping right", 0.0),
            ),
            dict.fromkeys(("reward", "penalty"), "a fallen pole"),
            ("reward", "penalty"),
            edge=2.33,
        )
    ],
    "CliffWalking": [Vocabulary(("up", "right", "down", "left"))],
    "FrozenLake": [
        Vocabulary(
            ("left", "down", "right", "up"),
            endings={"stop": "a fall into a hole", "reward": "arrival at the goal"},
            bad_endings=("stop", "time"),
        )
    ],
    "LunarLander": [
        Vocabulary(actions, **_LANDER)  # type: ignore[arg-type]
        for actions in (
            ("do nothing", "fire left engine", "fire main engine", "fire right engine"),
            ("main engine", "side engines"),
        )
    ],
    "MiniGrid": [
        Vocabulary(("turn left", "turn right", "go forward", "pick up", "drop", "toggle", "done"))
    ],
    "MountainCar": [
        Vocabulary(actions, **_CAR)  # type: ignore[arg-type]
        for actions in (("push left", "coast", "push right"), ("push",))
    ],
    "Pendulum": [
        Vocabulary(
            ("torque",),
            ("height", "side", "spin"),
            (
                ("hanging low", "raised high", 0.0),
                ("out to the right", "out to the left", 0.0),
                ("swinging clockwise", "swinging anticlockwise", 0.0),
            ),
        )
    ],
    "Taxi": [
        Vocabulary(
            ("south", "north", "east", "west", "pick up", "drop off"),
            endings={"reward": "a delivery"},
            bad_endings=("time",),
            describe=_taxi,
        )
    ],
    **{name: [_DRIVING] for name in ("highway", "merge", "roundabout")},
}


def vocabulary_of(environment: str, actions: int, row: Array | None = None) -> Vocabulary:
    """Wrappers may have changed the spaces, so the counts must fit."""
    name = environment.rpartition(":")[2]
    for stem, options in _KNOWN.items():
        for words in options if name.startswith(stem) else ():
            if len(words.actions) == actions:
                if row is None or row.size == (len(words.observations) or 1):
                    return words
                return Vocabulary(words.actions, (), (), words.endings, words.bad_endings)
    return Vocabulary()
