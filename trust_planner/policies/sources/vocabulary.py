"""Well-known Gymnasium environments: names for their values, and their kinds of failure."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from trust_planner.policies.spaces import indexed

Sense = tuple[str, str, float]
"""What a value says when it is below a pivot, what when it is above, and the pivot."""

FAILURE_PHRASES = {
    "crash": "in a crash",
    "collision": "in a collision",
    "fall": "in a fall",
    "flip": "after a flip",
    "fallen pole": "in a fallen pole",
    "fall into a hole": "in a fall into a hole",
    "fall off the cliff": "after a fall off the cliff",
    "leaving the screen": "off the screen",
    "leaving the track": "off the track",
    "lost hand": "in a lost hand",
    "time-out": "in a time-out",
    "early end": "early",
    "early end with a penalty": "early, with a penalty",
    "low score": "with a low score",
    "not upright": "with the robot not upright",
    "missed target": "short of the target",
    "no headway": "with hardly any headway",
}
"""For each kind of failure, what follows "the run ends"."""


@dataclass(frozen=True)
class Vocabulary:
    actions: tuple[str, ...] = ()
    """The choices, or the values of a continuous action."""
    observations: tuple[str, ...] = ()
    senses: tuple[Sense, ...] = ()
    failures: Mapping[str, Any] = field(default_factory=dict)
    """As in the key `failures`."""
    plain_failures: Mapping[str, Any] | None = None
    """The same without a bound on the observation, where `failures` has one."""
    good_ending: str = ""
    """What follows "the run ends" where the environment ends it without a failure."""
    describe: Callable[[int], str] | None = None
    """For an observation that is one number."""

    def for_changed_observations(self) -> "Vocabulary":
        """A wrapper may have changed what the values mean."""
        failures = self.failures if self.plain_failures is None else self.plain_failures
        return replace(self, senses=(), failures=failures)


def vocabulary_of(environment_id: str, actions: int) -> Vocabulary:
    """Wrappers may have changed the actions, so their count must fit."""
    name = re.sub(r"-v\d+$", "", environment_id.rpartition(":")[2])
    family = name.partition("-")[0]
    choices = _KNOWN.get(name, _FAMILIES.get(family, []))
    for words in choices:
        if len(words.actions) == actions:
            return words
    return replace(choices[0], actions=()) if choices else Vocabulary()


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


def _each(parts: tuple[str, ...], quantity: str) -> tuple[str, ...]:
    return tuple(f"{part} {quantity}" for part in parts)


def _xyz(name: str) -> tuple[str, ...]:
    return tuple(f"{name} {axis}" for axis in "xyz")


def _taxi(state: int) -> str:
    row, column, passenger, destination = map(int, np.unravel_index(state, (5, 5, 5, 4)))
    stands = ("red", "green", "yellow", "blue")
    where = "aboard" if passenger == 4 else f"waiting at {stands[passenger]}"
    return (
        f"At row {row}, column {column}, with the passenger {where} "
        f"and bound for {stands[destination]}"
    )


_TIME_OUT = {"time-out": "truncated"}
_FALL = {"fall": "terminated"}
_ENDS_IN_A_LOSS = {"terminated": True, "reward": {"below": 0}}
_ENDS_WITHOUT_REWARD = {"terminated": True, "reward": {"below": 1e-9}}
_MOVING = ("moving left", "moving right", 0.0)

_ACROBOT = Vocabulary(
    actions=_names("twist clockwise, rest, twist anticlockwise"),
    observations=_names(
        "upper arm cosine, upper arm sine, elbow cosine, elbow sine, upper arm speed, elbow speed"
    ),
    failures=_TIME_OUT,
    good_ending="in a swing above the line",
)
_CART_POLE = Vocabulary(
    actions=_names("push left, push right"),
    observations=_names("position, speed, angle, spin"),
    senses=(
        ("left of the centre", "right of the centre", 0.0),
        _MOVING,
        ("leaning left", "leaning right", 0.0),
        ("tipping left", "tipping right", 0.0),
    ),
    failures={
        "fallen pole": {
            "terminated": True,
            "observation": {"position": {"above": -2.4, "below": 2.4}},
        },
        "leaving the track": {
            "terminated": True,
            "observation": {"position": {"outside": [-2.4, 2.4]}},
        },
    },
    plain_failures={"fallen pole or leaving the track": "terminated"},
)
_MOUNTAIN_CAR = Vocabulary(
    actions=_names("push left, coast, push right"),
    observations=_names("position, speed"),
    senses=(("on the left slope", "on the right slope", -0.52), _MOVING),
    failures=_TIME_OUT,
    good_ending="at the flag",
)
_PENDULUM = Vocabulary(
    actions=("torque",),
    observations=_names("height, side, spin"),
    senses=(
        ("hanging low", "raised high", 0.0),
        ("out to the right", "out to the left", 0.0),
        ("swinging clockwise", "swinging anticlockwise", 0.0),
    ),
    failures={"not upright": {"truncated": True, "observation": {"height": {"below": 0.8}}}},
    plain_failures={},
)
_LANDER = Vocabulary(
    actions=_names("do nothing, fire left engine, fire main engine, fire right engine"),
    observations=_names(
        "position, height, sideways speed, vertical speed, tilt, spin, left leg, right leg"
    ),
    senses=(
        ("left of the pad", "right of the pad", 0.0),
        ("near the ground", "high up", 0.5),
        ("drifting left", "drifting right", 0.0),
        ("falling", "rising", 0.0),
        ("tilted right", "tilted left", 0.0),
        ("spinning clockwise", "spinning anticlockwise", 0.0),
        ("", "touching down", 0.0),
        ("", "touching down", 0.0),
    ),
    failures={
        "crash": _ENDS_IN_A_LOSS | {"observation": {"position": {"above": -1, "below": 1}}},
        "leaving the screen": _ENDS_IN_A_LOSS | {"observation": {"position": {"outside": [-1, 1]}}},
        **_TIME_OUT,
    },
    plain_failures={"crash or leaving the screen": _ENDS_IN_A_LOSS, **_TIME_OUT},
    good_ending="in a landing",
)
_CONTINUOUS_LANDER = replace(_LANDER, actions=_names("main engine, side engines"))
_BIPEDAL_WALKER = Vocabulary(
    actions=_names("first hip, first knee, second hip, second knee"),
    observations=(
        *_names("hull angle, hull spin, forward speed, vertical speed"),
        *(
            f"{leg} {value}"
            for leg in ("first", "second")
            for value in _names("hip angle, hip speed, knee angle, knee speed, foot contact")
        ),
        *indexed("lidar", 10),
    ),
    failures={"fall": {"terminated": True, "reward": {"below": -50}}, **_TIME_OUT},
    good_ending="at the end of the course",
)
_CAR_RACING = Vocabulary(
    actions=_names("steer, gas, brake"),
    failures={"leaving the track": {"terminated": True, "reward": {"below": -50}}, **_TIME_OUT},
    good_ending="with a finished lap",
)
_FROZEN_LAKE = Vocabulary(
    actions=_names("left, down, right, up"),
    failures={"fall into a hole": _ENDS_WITHOUT_REWARD, **_TIME_OUT},
    good_ending="at the goal",
)
_CLIFF_WALKING = Vocabulary(
    actions=_names("up, right, down, left"),
    failures={"fall off the cliff": {"reward": {"below": -50}}, **_TIME_OUT},
    good_ending="at the goal",
)
_TAXI = Vocabulary(
    actions=_names("south, north, east, west, pick up, drop off"),
    failures=_TIME_OUT,
    good_ending="in a delivery",
    describe=_taxi,
)
_BLACKJACK = Vocabulary(
    actions=_names("stick, hit"),
    observations=_names("its sum, the dealer's card, usable ace"),
    failures={"lost hand": _ENDS_IN_A_LOSS},
)


def _legged(observations: tuple[str, ...], motors: tuple[str, ...], lowest: float) -> Vocabulary:
    """It has fallen below the `lowest` height, even if an option keeps the episode going."""
    too_low = {"observation": {"height": {"below": lowest}}}
    return Vocabulary(
        actions=_each(motors, "torque"),
        observations=observations,
        failures={"fall": ["terminated", too_low]},
        plain_failures=_FALL,
    )


def _planar(joints: tuple[str, ...]) -> tuple[str, ...]:
    """The observation of a MuJoCo robot that moves in a vertical plane."""
    speeds = _names("forward speed, vertical speed, torso spin")
    return ("height", "torso angle", *_each(joints, "angle"), *speeds, *_each(joints, "speed"))


def _spatial(joints: tuple[str, ...]) -> tuple[str, ...]:
    """The positions and speeds of a MuJoCo robot that moves freely."""
    pose = ("height", "orientation w", *_xyz("orientation"))
    speeds = (*_xyz("speed"), *_xyz("spin"))
    return (*pose, *_each(joints, "angle"), *speeds, *_each(joints, "speed"))


_HOPPER_JOINTS = _names("thigh, leg, foot")
_WALKER_JOINTS = _names("right thigh, right leg, right foot, left thigh, left leg, left foot")
_CHEETAH_JOINTS = _names("back thigh, back shin, back foot, front thigh, front shin, front foot")
_ANT_JOINTS = tuple(
    f"{leg} {joint}"
    for leg in _names("front left, front right, back left, back right")
    for joint in ("hip", "ankle")
)
_HUMANOID_LIMBS = (
    *(
        f"{side} {joint}"
        for side in ("right", "left")
        for joint in _names("hip x, hip z, hip y, knee")
    ),
    *(
        f"{side} {joint}"
        for side in ("right", "left")
        for joint in _names("shoulder 1, shoulder 2, elbow")
    ),
)
_HUMANOID = _legged(
    (
        *_spatial((*_names("abdomen z, abdomen y, abdomen x"), *_HUMANOID_LIMBS)),
        *indexed("inertia", 130),
        *indexed("body speed", 78),
        *indexed("motor force", 17),
        *indexed("contact force", 78),
    ),
    (*_names("abdomen y, abdomen z, abdomen x"), *_HUMANOID_LIMBS),
    lowest=1.0,
)
_PUSHER_JOINTS = _names(
    "shoulder pan, shoulder lift, arm roll, elbow, forearm roll, wrist flex, wrist roll"
)
# Some of these never end early. For those the failure is our own reading of the task.
_MUJOCO = {
    "Hopper": _legged(_planar(_HOPPER_JOINTS), _HOPPER_JOINTS, lowest=0.7),
    "Walker2d": _legged(_planar(_WALKER_JOINTS), _WALKER_JOINTS, lowest=0.8),
    "Ant": _legged(
        (*_spatial(_ANT_JOINTS), *indexed("contact force", 78)),
        (*_ANT_JOINTS[6:], *_ANT_JOINTS[:6]),
        lowest=0.2,
    ),
    "Humanoid": _HUMANOID,
    "HumanoidStandup": replace(
        _HUMANOID,
        failures={"not upright": {"truncated": True, "observation": {"height": {"below": 1.0}}}},
        plain_failures={},
    ),
    "HalfCheetah": Vocabulary(
        actions=_each(_CHEETAH_JOINTS, "torque"),
        observations=_planar(_CHEETAH_JOINTS),
        failures={"flip": {"observation": {"torso angle": {"outside": [-2, 2]}}}},
        plain_failures={},
    ),
    "Swimmer": Vocabulary(
        actions=_names("first joint torque, second joint torque"),
        observations=_names(
            "heading, first joint angle, second joint angle, speed x, speed y, spin, "
            "first joint speed, second joint speed"
        ),
        failures={"no headway": {"truncated": True, "info": {"x_position": {"below": 1}}}},
    ),
    "InvertedPendulum": Vocabulary(
        actions=("push",),
        observations=_names("position, angle, speed, spin"),
        failures={"fallen pole": "terminated"},
    ),
    "InvertedDoublePendulum": Vocabulary(
        actions=("push",),
        observations=_names(
            "position, lower sine, upper sine, lower cosine, upper cosine, speed, lower spin, "
            "upper spin, constraint force"
        ),
        failures={"fallen pole": "terminated"},
    ),
    "Reacher": Vocabulary(
        actions=_names("shoulder torque, elbow torque"),
        observations=_names(
            "shoulder cosine, elbow cosine, shoulder sine, elbow sine, target x, target y, "
            "shoulder speed, elbow speed, offset x, offset y"
        ),
        failures={"missed target": {"truncated": True, "info": {"reward_dist": {"below": -0.05}}}},
    ),
    "Pusher": Vocabulary(
        actions=_each(_PUSHER_JOINTS, "torque"),
        observations=(
            *_each(_PUSHER_JOINTS, "angle"),
            *_each(_PUSHER_JOINTS, "speed"),
            *_xyz("fingertip"),
            *_xyz("object"),
            *_xyz("target"),
        ),
        failures={"missed target": {"truncated": True, "info": {"reward_dist": {"below": -0.1}}}},
    ),
}
_KNOWN: dict[str, list[Vocabulary]] = {
    "Acrobot": [_ACROBOT],
    "BipedalWalker": [_BIPEDAL_WALKER],
    "BipedalWalkerHardcore": [_BIPEDAL_WALKER],
    "Blackjack": [_BLACKJACK],
    "CarRacing": [_CAR_RACING],
    "CartPole": [_CART_POLE],
    "CliffWalking": [_CLIFF_WALKING],
    "CliffWalkingSlippery": [_CLIFF_WALKING],
    "FrozenLake": [_FROZEN_LAKE],
    "FrozenLake8x8": [_FROZEN_LAKE],
    "LunarLander": [_LANDER, _CONTINUOUS_LANDER],
    "LunarLanderContinuous": [_CONTINUOUS_LANDER],
    "MountainCar": [_MOUNTAIN_CAR],
    "MountainCarContinuous": [replace(_MOUNTAIN_CAR, actions=("push",))],
    "Pendulum": [_PENDULUM],
    "Taxi": [_TAXI],
    **{name: [words] for name, words in _MUJOCO.items()},
}
_DRIVING = Vocabulary(
    actions=_names(
        "change to the left lane, keep going, change to the right lane, speed up, slow down"
    ),
    failures={"crash": {"info": "crashed"}},
)
_MINI_GRID = Vocabulary(
    actions=_names("turn left, turn right, go forward, pick up, drop, toggle, done"),
    failures={"early end": _ENDS_WITHOUT_REWARD, **_TIME_OUT},
    good_ending="at the goal",
)
_FAMILIES = {
    "MiniGrid": [_MINI_GRID],
    "highway": [_DRIVING],
    "merge": [_DRIVING],
    "roundabout": [_DRIVING],
}
"""By the part of an id before its first hyphen."""
