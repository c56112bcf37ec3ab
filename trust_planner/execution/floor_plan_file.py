"""The file of a building's walls and doors, which `import` writes and pictures show."""

import json
from collections.abc import Collection
from pathlib import Path

from trust_planner.errors import InputError
from trust_planner.execution.geometry import Point, Segment
from trust_planner.execution.mapping import FloorPlan
from trust_planner.files import read_text

MAX_METRES = 1e9


def floor_plan_text(plan: FloorPlan) -> str:
    def rows(by_floor: dict[str, list[Segment]]) -> dict[str, list[list[float]]]:
        return {
            floor: [[start.x, start.y, end.x, end.y] for start, end in lines]
            for floor, lines in by_floor.items()
        }

    data = {"labelled": plan.labelled, "doors": rows(plan.doors), "walls": rows(plan.walls)}
    return json.dumps(data, ensure_ascii=False) + "\n"


def read_floor_plan(path: Path, floors: Collection[str]) -> FloorPlan:
    """Of these floors alone."""
    text = read_text(path)
    try:
        data = json.loads(text)
        walls, doors = (
            {floor: list(map(_line, rows)) for floor, rows in data[key].items() if floor in floors}
            for key in ("walls", "doors")
        )
        return FloorPlan(walls, doors, tuple(map(str, data["labelled"])))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        remedy = "Write it anew with `trust-planner import --update`."
        raise InputError(f"{path}: is no floor plan. {remedy}") from None


def _line(row: list[float]) -> Segment:
    x1, y1, x2, y2 = map(float, row)
    if not all(abs(number) < MAX_METRES for number in (x1, y1, x2, y2)):
        raise ValueError
    return Segment(Point(x1, y1), Point(x2, y2))
