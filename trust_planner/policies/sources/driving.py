"""The policy for a floor map: the cheapest drive to a goal, for a round robot that strays.

A move goes to one of eight neighbouring cells. It costs its length, and the collision penalty
times the chance of touching something. There is no discount, so far cells differ as near ones do.
"""

import heapq
import math
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy import ndimage
from scipy.special import ndtr

from trust_planner.policies.behaviour import criticality_of
from trust_planner.policies.model import Array

HEADINGS = (
    "east",
    "north-east",
    "north",
    "north-west",
    "west",
    "south-west",
    "south",
    "south-east",
)
STEPS = np.array([(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)])
"""Each heading's change of row and column. Rows run north."""
_STRAYING_LENGTH = 0.1  # metres of driving for each independent chance of a collision
_STRETCH = 2.0  # metres along an obstacle that count as one place
_SAFE_CLEARANCE = 4  # in standard deviations of slip; beyond it a collision is negligible
OPEN, BESIDE, NARROW = range(3)


@dataclass(frozen=True)
class DriveParameters:
    """Metres, all but `keepout_cost`: the extra cost of a metre in a mask's darkest grade."""

    robot_radius: float = 0.22
    slip: float = 0.15
    collision_penalty: float = 20.0
    keepout_cost: float = 5.0


@dataclass(frozen=True, eq=False)
class Drives:
    """The first two arrays are grids of cells; the others have a row for each state."""

    states: Array
    """Each cell's state, or -1 where the robot cannot be or cannot reach a goal."""
    widths: Array
    """How many metres the robot's centre can move across the passage that the cell is in."""
    successors: Array
    q: Array
    actions: Array
    visits: Array
    """The share of drives that pass through, when one starts from every cell."""
    kinds: Array
    """OPEN, BESIDE or NARROW."""
    places: Array


def plan_drives(
    margins: Array, grades: Array, goals: Array, size: float, robot: DriveParameters
) -> Drives:
    """`margins` is each cell's room between robot and wall, which on the rim is not above 0."""
    drivable = margins > 0
    risks = ndtr(-margins[drivable] / max(robot.slip, 1e-9))
    move_costs = np.full(margins.shape, np.inf)  # in the end, of a straight move into each cell
    move_costs[drivable] = 1 + grades[drivable] * robot.keepout_cost
    move_costs[drivable] += risks * robot.collision_penalty / max(_STRAYING_LENGTH, size)
    move_costs *= size
    costs, order = _costs_to_go(move_costs, np.ravel_multi_index(tuple(goals.T), margins.shape))
    reached = np.isfinite(costs)
    states = np.where(reached, np.cumsum(reached).reshape(reached.shape) - 1, -1).astype(np.int32)
    successors, q = _moves(move_costs, costs, states, size + robot.collision_penalty)
    actions = criticality_of(q)[1]
    visits = _visits(states.ravel()[order], successors, actions)
    widths = _widths(reached) * size
    narrow = reached & (widths <= max(2 * _SAFE_CLEARANCE * robot.slip, 2 * size))
    beside = narrow | (margins <= _SAFE_CLEARANCE * robot.slip + size)
    kinds = (narrow.astype(np.int8) + beside)[reached]
    places = _places(reached, narrow, beside, size, robot)
    return Drives(states, widths, successors, q, actions, visits, kinds, places)


def _places(
    reached: Array, narrow: Array, beside: Array, size: float, robot: DriveParameters
) -> Array:
    """A number for each gap with its approaches, each stretch of wall, and each open floor."""
    reach = min(max(1, round((robot.robot_radius + robot.slip) / size)), max(reached.shape))
    gaps = ndimage.maximum_filter(narrow, 2 * reach + 1) & reached
    places: Array = ndimage.label(gaps, np.ones((3, 3)))[0]
    rows, columns = (
        index // math.ceil(_STRETCH / size) for index in np.indices(gaps.shape, sparse=True)
    )
    stretches = -1 - rows * gaps.shape[1] - columns
    floors = ndimage.label(reached & ~beside)[0] + places.max()
    return np.asarray(np.where(gaps, places, np.where(beside, stretches, floors))[reached])


@njit(cache=True, inline="always")
def _passable(move_costs: Array, row: int, column: int, up: int, right: int) -> bool:
    """A diagonal move may not cut a corner."""
    ahead = (
        move_costs[row + up, column + right]
        + move_costs[row + up, column]
        + move_costs[row, column + right]
    )
    return bool(ahead < np.inf)


@njit("Tuple((f8[:, ::1], i8[::1]))(f8[:, ::1], i8[::1])", cache=True, nogil=True)
def _costs_to_go(move_costs: Array, goals: Array) -> tuple[Array, Array]:
    """Value iteration in Dijkstra's order, which needs one pass. Returns that order too."""
    width = move_costs.shape[1]
    costs = np.full(move_costs.shape, np.inf)
    order = np.empty(move_costs.size, np.int64)
    settled = 0
    heap = [(0.0, goal) for goal in np.unique(goals)]
    for goal in goals:
        costs[goal // width, goal % width] = 0.0
    while heap:
        cost, cell = heapq.heappop(heap)
        row, column = divmod(cell, width)
        if cost > costs[row, column]:
            continue
        order[settled] = cell
        settled += 1
        for heading in range(8):
            up = STEPS[heading, 0]
            right = STEPS[heading, 1]
            further = cost + move_costs[row, column] * np.sqrt(up * up + right * right)
            if further < costs[row + up, column + right] and _passable(
                move_costs, row, column, up, right
            ):
                costs[row + up, column + right] = further
                heapq.heappush(heap, (further, cell + up * width + right))
    return costs, order[:settled].copy()


@njit(
    "Tuple((i4[:, ::1], f8[:, ::1]))(f8[:, ::1], f8[:, ::1], i4[:, ::1], f8)",
    cache=True,
    nogil=True,
)
def _moves(move_costs: Array, costs: Array, states: Array, crash: float) -> tuple[Array, Array]:
    """Each move's next state and Q. A blocked move stays put, and costs `crash`."""
    shape = (states.max() + 1, 8)
    successors = np.zeros(shape, np.int32)
    q = np.full(shape, np.nan)
    for row in range(states.shape[0]):
        for column in range(states.shape[1]):
            state = states[row, column]
            if state < 0 or costs[row, column] == 0:
                continue
            for heading in range(8):
                up = STEPS[heading, 0]
                right = STEPS[heading, 1]
                move_cost = move_costs[row + up, column + right] * np.sqrt(up * up + right * right)
                if not _passable(move_costs, row, column, up, right):
                    up = 0
                    right = 0
                    move_cost = crash
                successors[state, heading] = states[row + up, column + right]
                q[state, heading] = -move_cost - costs[row + up, column + right]
    return successors, q


@njit("f8[::1](i4[::1], i4[:, ::1], i8[::1])", cache=True, nogil=True)
def _visits(nearest_first: Array, successors: Array, actions: Array) -> Array:
    visits = np.full(len(actions), 1 / len(actions))
    for state in nearest_first[::-1]:
        if actions[state] >= 0:
            visits[successors[state, actions[state]]] += visits[state]
    return visits


@njit("f4[:, ::1](b1[:, ::1])", cache=True, nogil=True)
def _widths(free: Array) -> Array:
    """The shortest run of free cells through each cell, along the four axes, in cells."""
    widths = np.full(free.shape, np.inf, np.float32)
    for heading in range(4):
        up = STEPS[heading, 0]
        right = STEPS[heading, 1]
        for row in range(free.shape[0]):
            for column in range(free.shape[1]):
                if not free[row, column] or free[row - up, column - right]:
                    continue
                run = 1
                while free[row + run * up, column + run * right]:
                    run += 1
                width = run * np.sqrt(up * up + right * right)
                for step in range(run):
                    cell = (row + step * up, column + step * right)
                    widths[cell] = min(widths[cell], width)
    return widths
