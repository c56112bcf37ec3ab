"""Grid worlds, as in the paper."""

from dataclasses import dataclass

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.files import YamlFile
from trust_planner.policies.explanation import amount
from trust_planner.policies.model import Array, deterministic_model
from trust_planner.policies.policy import Policy, Scene
from trust_planner.policies.sources.keys import NUMBER, POSITIVE, TEXT, mapping, validated

MAX_CELLS = 4_000_000
MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
_SYMMETRIES = np.array(
    [
        [*first, *second]
        for vertical, level in (((0, 1), (2, 3)), ((2, 3), (0, 1)))
        for first in (vertical, vertical[::-1])
        for second in (level, level[::-1])
    ],
    np.int8,
)
_SURFACE = mapping(
    {"name": TEXT, "reward": NUMBER, "terminal": {"type": "boolean"}, "color": TEXT}, "reward"
)
_ROWS = {"type": "string", "description": "Write `name: |`, then one indented line for each row."}
_SCHEMA = mapping(
    {
        "discount": {"type": "number", "minimum": 0, "exclusiveMaximum": 1},
        "temperature": POSITIVE,
        "surfaces": {"type": "object", "additionalProperties": _SURFACE, "minProperties": 1},
        "worlds": {"type": "object", "additionalProperties": _ROWS, "minProperties": 1},
    },
    "surfaces",
    "worlds",
)


@dataclass(frozen=True)
class Surface:
    name: str
    reward: float
    terminal: bool = False
    color: str = ""


class GridScene(Scene):
    """`worlds` holds each cell's place in `surfaces`. States run world by world, row by row."""

    def __init__(self, surfaces: list[Surface], worlds: dict[str, Array]) -> None:
        super().__init__(list(MOVES))
        self.surfaces = surfaces
        self.worlds = worlds
        self.offsets = np.cumsum([0, *(cells.size for cells in worlds.values())])

    def locate(self, state: int) -> tuple[str, int, int]:
        number = int(np.searchsorted(self.offsets, state, side="right")) - 1
        world = list(self.worlds)[number]
        row, column = divmod(int(state - self.offsets[number]), self.worlds[world].shape[1])
        return world, row, column

    def name(self, state: int) -> str:
        return "{}:{},{}".format(*self.locate(state))

    def doing(self, state: int, action: int) -> str:
        world, row, column = self.locate(state)
        here = self.surfaces[self.worlds[world][row, column]].name
        move = self.action_names[action]
        onto = self._entered(state, action)
        outcome = f"onto {onto.name}" if onto else "into the edge, and stays"
        return f"On {here} at {self.name(state)} the robot goes {move}, {outcome}"

    def instead(self, state: int, action: int, loss: float) -> str:
        onto = self._entered(state, action)
        outcome = f"enter {onto.name}" if onto else "bump into the edge"
        return f"Going {self.action_names[action]} would {outcome} and lose {amount(loss)}"

    def _entered(self, state: int, action: int) -> Surface | None:
        world, row, column = self.locate(state)
        down, right = MOVES[self.action_names[action]]
        cells = self.worlds[world]
        inside = 0 <= row + down < cells.shape[0] and 0 <= column + right < cells.shape[1]
        return self.surfaces[cells[row + down, column + right]] if inside else None


def read(file: YamlFile, deadline: Deadline) -> Policy:
    keys = validated(file, _SCHEMA)
    for symbol in keys["surfaces"]:
        if len(symbol) != 1 or symbol.isspace():
            raise file.error(["surfaces", symbol], f"'{symbol}' must be one visible character.")
    if sum(len("".join(text.split())) for text in keys["worlds"].values()) > MAX_CELLS:
        raise file.error(["worlds"], f"the worlds are past the limit of {MAX_CELLS:,} cells.")
    surfaces = [Surface(**{"name": key, **value}) for key, value in keys["surfaces"].items()]
    worlds = {name: _cells(file, name) for name in keys["worlds"]}
    return grid_policy(surfaces, worlds, keys.get("discount", 0.99), keys.get("temperature", 1.0))


def grid_policy(
    surfaces: list[Surface], worlds: dict[str, Array], discount: float, temperature: float = 1.0
) -> Policy:
    """A move earns the reward of the surface entered. A bump into the edge stays, and earns 0."""
    scene = GridScene(surfaces, worlds)
    kinds = np.concatenate([cells.ravel() for cells in worlds.values()])
    successors = np.concatenate(
        [
            _successors(cells.shape) + np.int32(offset)
            for cells, offset in zip(worlds.values(), scene.offsets, strict=False)
        ]
    )
    bumps = successors == np.arange(len(kinds))[:, None]
    entered = np.where(bumps, len(surfaces), kinds[successors])
    rewards = np.array([*(surface.reward for surface in surfaces), 0], np.float64)[entered]
    rewards[np.array([surface.terminal for surface in surfaces])[kinds]] = np.nan
    return Policy(
        scene=scene,
        model=deterministic_model(successors, rewards, float(discount)),
        # Sorted, the neighbours' surfaces are equal just where the counts of each surface are.
        features=np.sort(entered, axis=1),
        symmetries=_SYMMETRIES,
        temperature=float(temperature),
        select="criticality",
    )


def _successors(shape: tuple[int, ...]) -> Array:
    height, width = shape
    padded = np.pad(np.arange(height * width, dtype=np.int32).reshape(shape), 1, mode="edge")
    moved = [
        padded[1 + down : 1 + down + height, 1 + right : 1 + right + width]
        for down, right in MOVES.values()
    ]
    return np.stack(moved, axis=-1).reshape(-1, len(MOVES))


def _cells(file: YamlFile, world: str) -> Array:
    place = ["worlds", world]
    text = file.data["worlds"][world]
    rows = ["".join(line.split()) for line in text.splitlines() if line.strip()]
    if not rows:
        raise file.error(place, f"the world '{world}' has no rows.")
    # Without the bar, YAML folds the rows into one line, which would pass for a long thin world.
    if len(rows) == 1 and len(text.split()) > 1 and max(map(len, text.split())) > 1:
        raise file.error(place, f"the rows of '{world}' run together. {_ROWS['description']}")
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise file.error(
                place, f"row {number} of '{world}' has {len(row)} cells, but row 0 {len(rows[0])}."
            )
    codes = np.array(rows).view(np.uint32).reshape(len(rows), -1)
    symbols = [ord(symbol) for symbol in file.data["surfaces"]]
    lookup = np.full(max(int(codes.max()), *symbols) + 1, -1, np.int32)
    lookup[symbols] = np.arange(len(symbols))
    cells: Array = lookup[codes]
    if cells.min() < 0:
        number, column = np.argwhere(cells < 0)[0]
        raise file.error(
            place,
            f"'{rows[number][column]}' at {world}:{number},{column} is not a surface. "
            f"Add it, or use one of: {' '.join(file.data['surfaces'])[:200]}",
        )
    return cells
