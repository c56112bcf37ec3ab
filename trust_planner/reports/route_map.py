"""A plan's route over a mapping's places, laid out for the template `route_map.html`."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from collections.abc import Mapping as Names
from typing import NamedTuple

from trust_planner.errors import InputError
from trust_planner.execution.geometry import Point
from trust_planner.execution.mapping import Drive, Mapping
from trust_planner.scenario.scenario import Scenario

_SIZE = 320
_MARGIN = 40
_NAMED_PLACES = 10
_LETTER_WIDTH = 7.6
_LINE_HEIGHT = 15
_LABEL_OFFSETS = (-15, 26, -30, 41, 56)  # above a place, then below it, and then further away


class RouteMap(NamedTuple):
    """Lines are SVG points, in a picture of this width and height."""

    width: float
    height: float
    walls: list[str]
    ways: list[str]
    done: list[str]
    ahead: list[str]
    places: list[tuple[float, float, str]]
    labels: list[tuple[float, float, str]]
    """Where the middle of each text's baseline goes."""
    start: tuple[float, float] | None
    robot: tuple[float, float] | None
    where: str
    floor: str


def is_crowded(mapping: Mapping) -> bool:
    """Whether a floor has too many places to name them all."""
    by_floor = Counter(mapping.floors.get(name) for name in mapping.places)
    return max(by_floor.values(), default=0) > _NAMED_PLACES


def route_map(
    mapping: Mapping,
    scenario: Scenario,
    here: str,
    done: Sequence[str],
    ahead: Sequence[str] = (),
    labels: Names[str, str] | None = None,
    hidden: Set[str] = frozenset(),
) -> RouteMap:
    """The robot's floor. Of many places, only `here` and those of `labels` are named.

    The `hidden` places are left out, with the ways to and from them.
    """

    def drives(actions: Sequence[str]) -> list[Drive]:
        motions = [mapping.motion(action).does for action in actions]
        return [motion for motion in motions if isinstance(motion, Drive)]

    floor = mapping.floors.get(here or next(iter(mapping.places)))
    places = {
        name: point
        for name, point in mapping.places.items()
        if mapping.floors.get(name) == floor and name not in hidden
    }
    if not places:
        raise InputError("no place of this floor may be shown.")

    def is_shown(start: str, end: str) -> bool:
        return start in places and end not in hidden

    vias = (via for way, via in mapping.routes.items() if is_shown(*way))
    walls = mapping.floor_plan.walls.get(floor or "", [])
    points = [*places.values(), *(point for line in (*vias, *walls) for point in line)]
    xs = [point.x for point in points]
    ys = [point.y for point in points]
    left = min(xs)
    top = max(ys)
    scale = _SIZE / (max(max(xs) - left, top - min(ys)) or 1)

    def on_page(point: Point) -> tuple[float, float]:
        x = scale * (point.x - left)
        y = scale * (top - point.y)
        return round(_MARGIN + x, 1), round(_MARGIN + y, 1)

    def polyline(path: Iterable[Point]) -> str:
        return " ".join("{},{}".format(*on_page(point)) for point in path)

    def lines(ends: Iterable[tuple[str, str]]) -> list[str]:
        paths = (
            [mapping.places[start], *mapping.path(start, end)]
            for start, end in ends
            if is_shown(start, end)
        )
        return list(map(polyline, paths))

    named = {here} & scenario.phrases.keys() if is_crowded(mapping) else places
    texts = {name: scenario.label_of(name) for name in named} | dict(labels or {})
    start = next((drive.origin for drive in drives(done)), "")
    right, bottom = on_page(Point(max(xs), min(ys)))
    marks = [(*on_page(point), texts.get(name, "")) for name, point in places.items()]
    return RouteMap(
        width=right + _MARGIN,
        height=bottom + _MARGIN / 2,
        walls=list(map(polyline, walls)),
        ways=lines(mapping.routes),
        done=lines((drive.origin, drive.to) for drive in drives(done)),
        ahead=lines((drive.origin, drive.to) for drive in drives(ahead)),
        places=marks,
        labels=_placed_labels(marks, right + _MARGIN),
        start=on_page(places[start]) if start in places else None,
        robot=on_page(places[here]) if here in places else None,
        where=scenario.phrase_of(here),
        floor=floor or "",
    )


def _placed_labels(
    marks: list[tuple[float, float, str]], width: float
) -> list[tuple[float, float, str]]:
    """Each where it covers no other label and no named place, if it can. Short ones go first."""
    named = sorted((mark for mark in marks if mark[2]), key=lambda mark: len(mark[2]))
    taken = [(x, y + _LINE_HEIGHT / 3, _LETTER_WIDTH) for x, y, _ in named]
    placed = []
    for x, y, text in named:
        half = _LETTER_WIDTH * len(text) / 2
        middle = min(max(x, half), width - half)
        baselines = [y + offset for offset in _LABEL_OFFSETS]
        free = (line for line in baselines if not _overlaps(middle, line, half, taken))
        baseline = next(free, baselines[0])
        taken.append((middle, baseline, half))
        placed.append((middle, baseline, text))
    return placed


def _overlaps(x: float, y: float, half: float, boxes: list[tuple[float, float, float]]) -> bool:
    """A box is the middle of its baseline, and half its width."""
    return any(
        abs(x - other_x) < half + other_half and abs(y - other_y) < _LINE_HEIGHT
        for other_x, other_y, other_half in boxes
    )
