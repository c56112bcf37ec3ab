"""A Nav2 map with goals, and perhaps a keep-out mask."""

import math
from dataclasses import fields, replace
from typing import Any

import numpy as np
from scipy import ndimage

from trust_planner.deadline import Deadline
from trust_planner.files import YamlFile, read_yaml
from trust_planner.policies.explanation import Pose, amount
from trust_planner.policies.model import (
    MAX_FACTORED_STATES,
    TOO_LARGE_TO_EVALUATE,
    Array,
    deterministic_model,
)
from trust_planner.policies.policy import Policy, Scene
from trust_planner.policies.sources.driving import (
    BESIDE,
    HEADINGS,
    NARROW,
    OPEN,
    DriveParameters,
    Drives,
    plan_drives,
)
from trust_planner.policies.sources.keys import NUMBER, TEXT, mapping, named_file, validated
from trust_planner.policies.sources.occupancy import (
    FREE,
    MAP_KEYS,
    OCCUPIED,
    UNKNOWN,
    UNSEEN_GREY,
    OccupancyMap,
    read_map,
)

MAX_FLOOR_PIXELS = 25_000_000
"""Of the box around the free part of the map."""
MAX_CELLS = 4_100_000
OPEN_FLOOR_SHARE = 0.001
"""A wrong step in the open costs only that step. Summed over a hall, it would hide every door."""
_GOAL = {"type": "array", "items": NUMBER, "minItems": 2, "maxItems": 3, "description": "[x, y]"}
_AMOUNT = {"type": "number", "minimum": 0, "maximum": 1e6}
_KEYS = {
    "map": TEXT,
    "goals": {"type": "array", "items": _GOAL, "minItems": 1},
    "keepout": TEXT,
    "frame": TEXT,
    "cell_size": _AMOUNT,
    "grey_is_free": {"type": "boolean"},
    **{field.name: _AMOUNT for field in fields(DriveParameters)},
}


class FloorScene(Scene):
    """A state is a square of `stride` pixels, and stands on its pixel with the most room."""

    def __init__(
        self, floor: OccupancyMap, mask: Array, stride: int, squares: Array, drives: Drives,
        robot: DriveParameters, keys: dict[str, Any],
    ) -> None:  # fmt: skip
        super().__init__(HEADINGS)
        self.floor = floor
        self.mask = mask
        self.stride = stride
        self.robot = robot
        self.states = drives.states
        self.successors = drives.successors
        self.actions = drives.actions
        self.goals = [(float(goal[0]), float(goal[1])) for goal in keys["goals"]]
        self._frame = keys.get("frame", "map")
        self._cells = np.flatnonzero(drives.states >= 0)
        self._roomiest = squares.argmax(axis=2)
        self._widths = drives.widths
        self._kinds = drives.kinds
        self._visits = drives.visits
        self._margins = squares.max(axis=2)

    def position(self, state: int) -> tuple[float, float]:
        row, column = divmod(int(self._cells[state]), self.states.shape[1])
        up, right = divmod(int(self._roomiest[row, column]), self.stride)
        return self.floor.centre((row - 1) * self.stride + up, (column - 1) * self.stride + right)

    def route(self, state: int, length: float) -> list[tuple[float, float]]:
        """Where the policy leads from a state, for about this many metres."""
        states = [state]
        for _ in range(math.ceil(length / (self.stride * self.floor.resolution))):
            if self.actions[states[-1]] >= 0:
                states.append(self.successors[states[-1], self.actions[states[-1]]])
        return [self.position(state) for state in states]

    def name(self, state: int) -> str:
        return "({:.2f}, {:.2f})".format(*self.position(state))

    def pose(self, state: int, action: int) -> Pose:
        return Pose(
            *self.position(state), math.remainder(action * math.pi / 4, math.tau), self._frame
        )

    def doing(self, state: int, action: int) -> str:
        place = "On open floor"
        if self._kinds[state] == NARROW:
            room = self._widths.flat[self._cells[state]] - self.stride * self.floor.resolution
            width = room + 2 * self.robot.robot_radius
            place = f"In a gap about {width:.1f} m wide"
        elif self._kinds[state] == BESIDE:
            place = "Beside an obstacle"
        share = f"{self._visits[state]:.0%}" if self._visits[state] >= 0.01 else "under 1%"
        return (
            f"{place} at {self.name(state)}, which {share} of drives pass, "
            f"the robot heads {HEADINGS[action]}"
        )

    def instead(self, state: int, action: int, loss: float) -> str:
        target = self.successors[state, action]
        before, after = self._margins.flat[self._cells[[state, target]]]
        outcome = "be a detour"
        if target == state:
            outcome = "hit an obstacle or leave the allowed floor"
        elif self._kinds[target] != OPEN and after < before:
            outcome = f"leave only {100 * after:.0f} cm to spare"
        return f"Heading {HEADINGS[action]} would {outcome}, as bad as {amount(loss)} m of driving"


def read(file: YamlFile, deadline: Deadline) -> Policy:
    map_file = file
    if "image" in file.data:  # the map server's own file, with our keys given beside it
        map_server_keys = {*read_yaml(file.path).data, *MAP_KEYS} - set(_KEYS)
        added_keys = {key: value for key, value in file.data.items() if key not in map_server_keys}
        file = replace(file, data={"map": file.path.name, **added_keys})
    if "goals" not in file.data:
        raise file.error([], "a map needs a goal. Give `--goal X Y`, or `goals: [[x, y]]`.")
    keys = validated(file, mapping(_KEYS, "map", "goals"))
    given = [field.name for field in fields(DriveParameters) if field.name in keys]
    robot = DriveParameters(**{name: float(keys[name]) for name in given})
    floor = read_map(read_yaml(named_file(file, "map")) if map_file is file else map_file)
    keepout = read_map(read_yaml(named_file(file, "keepout"))) if "keepout" in keys else None
    notes = ["The policy is trust_planner's own for this map, not Nav2's."]
    for grid in filter(None, (floor, keepout)):
        if grid.yaw:
            notes.append(
                f"The origin of {grid.files[0].name} has a yaw of {grid.yaw:g}. "
                "It is ignored, as Nav2's costmaps ignore it."
            )
    if floor.unseen.any() and not keys.get("grey_is_free"):
        floor.cells[floor.unseen] = UNKNOWN
        notes.append(
            f"Grey {UNSEEN_GREY} counts as unknown, though `free_thresh` reads it as free."
        )
    floor = _free_part(floor, file)
    mask = keepout.resampled(floor) if keepout else np.zeros_like(floor.cells)
    deadline.check("measuring clearances")
    allowed = (floor.cells >= FREE) & (floor.cells < OCCUPIED) & (mask < OCCUPIED)
    clearances = ndimage.distance_transform_edt(np.pad(allowed, 1))[1:-1, 1:-1]
    margins = ((clearances - 0.5) * floor.resolution - robot.robot_radius).astype(np.float32)
    del clearances
    stride = _stride(file, floor, robot)
    goals = np.array(
        [_goal(file, number, floor, mask, margins) for number in range(len(keys["goals"]))]
    )
    squares = _squares(margins, stride)
    if np.count_nonzero(squares.max(axis=2) > 0) > MAX_CELLS:
        raise file.error(["map"], f"is past the limit of {MAX_CELLS:,} cells. Raise `cell_size`.")
    grades = _squares(np.maximum(floor.cells, mask).clip(0), stride).max(axis=2) / OCCUPIED
    deadline.check("planning drives")
    size = stride * floor.resolution
    drives = plan_drives(squares.max(axis=2), grades, goals // stride + 1, size, robot)
    if (drives.actions < 0).all():
        raise file.error(["goals"], "the robot has no room to drive around the goal. Move it.")
    cut_off = np.count_nonzero(squares.max(axis=2) > 0) - len(drives.q)
    if cut_off * size**2 >= 1:
        notes.append(f"No goal can be reached from {amount(cut_off * size**2)} m² of the floor.")
    model = None
    if len(drives.q) <= MAX_FACTORED_STATES:
        values = np.nan_to_num(np.fmax.reduce(drives.q, axis=1))
        model = deterministic_model(drives.successors, drives.q - values[drives.successors], 1.0)
        model.known_q = drives.q
    else:
        notes.append(TOO_LARGE_TO_EVALUATE)
    return Policy(
        scene=FloorScene(floor, mask, stride, squares, drives, robot, keys),
        q=drives.q,
        model=model,
        probabilities=drives.actions[:, None] == np.arange(len(HEADINGS)),
        features=drives.places,
        select="criticality",
        visits=drives.visits * np.where(drives.kinds == OPEN, OPEN_FLOOR_SHARE, 1),
        files=(*floor.files, *(keepout.files if keepout else ())),
        notes=notes,
    )


def _free_part(floor: OccupancyMap, file: YamlFile) -> OccupancyMap:
    """SLAM pads its maps with much unknown space. A rim is kept, so that the walls show."""
    known = (floor.cells >= FREE) & (floor.cells < OCCUPIED)
    if not known.any():
        hint = "set `grey_is_free: true`" if floor.unseen.any() else "check `negate` and thresholds"
        raise file.error(["map"], f"the map has no free cell: {hint}.")
    rows, columns = (np.flatnonzero(known.any(axis=axis)) for axis in (1, 0))
    if (np.ptp(rows) + 1) * (np.ptp(columns) + 1) > MAX_FLOOR_PIXELS:
        raise file.error(
            ["map"], f"its free part is past the limit of {MAX_FLOOR_PIXELS:,} pixels. Shrink it."
        )
    return floor.cropped(
        *(slice(max(int(indices[0]) - 6, 0), int(indices[-1]) + 7) for indices in (rows, columns))
    )


def _stride(file: YamlFile, floor: OccupancyMap, robot: DriveParameters) -> int:
    """Pixels to a cell's side. A step between two cells must never span a wall."""
    wanted = file.data.get("cell_size", robot.robot_radius / 2)
    stride = max(1, int(wanted / floor.resolution + 1e-9))
    most = max(1, int(((2 * robot.robot_radius / floor.resolution + 1) / math.sqrt(2) + 1) / 2))
    if stride > most:
        raise file.error(
            ["cell_size"],
            f"cells over {most * floor.resolution:g} m would let this robot step through walls.",
        )
    return min(stride, max(floor.cells.shape))


def _squares(pixels: Array, stride: int) -> Array:
    """Rows by columns of cells by the pixels of each, with a rim of cells of zeros."""
    padded = np.pad(pixels, [(stride, stride + -length % stride) for length in pixels.shape])
    height, width = (length // stride for length in padded.shape)
    return padded.reshape(height, stride, width, stride).swapaxes(1, 2).reshape(height, width, -1)


def _goal(
    file: YamlFile, number: int, floor: OccupancyMap, mask: Array, margins: Array
) -> tuple[int, int]:
    x, y = file.data["goals"][number][:2]
    row, column = map(int, floor.pixel(*np.clip([x, y], -1e9, 1e9)))
    height, width = floor.cells.shape
    if not (0 <= row < height and 0 <= column < width):
        trouble = "lies outside the mapped floor"
    elif floor.cells[row, column] == OCCUPIED:
        trouble = "lies inside a wall"
    elif floor.cells[row, column] == UNKNOWN:
        trouble = "lies in unknown space"
        if floor.unseen[row, column]:
            trouble += " (if that grey is floor, set `grey_is_free: true`)"
    elif mask[row, column] == OCCUPIED:
        trouble = "lies in a keep-out zone"
    elif margins[row, column] <= 0:
        trouble = "is nearer to an obstacle than `robot_radius`"
    else:
        return row, column
    fitting = np.argwhere(margins > 0)
    remedy = "The robot fits nowhere on this map: check `robot_radius`."
    if len(fitting):
        nearest = fitting[np.hypot(*(fitting - (row, column)).T).argmin()]
        remedy = "The nearest place where the robot fits is ({:.3f}, {:.3f}).".format(
            *floor.centre(*nearest)
        )
    raise file.error(["goals", number], f"the goal ({x:g}, {y:g}) {trouble}. {remedy}")
