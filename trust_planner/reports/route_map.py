"""A plan's route over a mapping's places, laid out for the template `route_map.html`."""

from collections.abc import Iterable, Sequence
from collections.abc import Mapping as Names
from typing import NamedTuple

from trust_planner.execution.geometry import Point
from trust_planner.execution.mapping import Drive, Mapping
from trust_planner.scenario.scenario import Scenario

_SIZE = 320
_MARGIN = 40
_NAMED_PLACES = 10


class RouteMap(NamedTuple):
    """Lines are SVG points, in a picture of this width and height."""

    width: float
    height: float
    ways: list[str]
    done: list[str]
    ahead: list[str]
    places: list[tuple[float, float, str]]
    start: tuple[float, float] | None
    robot: tuple[float, float] | None
    where: str
    floor: str


def route_map(
    mapping: Mapping,
    scenario: Scenario,
    here: str,
    done: Sequence[str],
    ahead: Sequence[str] = (),
    labels: Names[str, str] | None = None,
) -> RouteMap:
    """The robot's floor. Of many places, only `here` and those of `labels` are named."""

    def drives(actions: Sequence[str]) -> list[Drive]:
        motions = [mapping.motion(action).does for action in actions]
        return [motion for motion in motions if isinstance(motion, Drive)]

    floor = mapping.floors.get(here or next(iter(mapping.places)))
    places = {
        name: point for name, point in mapping.places.items() if mapping.floors.get(name) == floor
    }
    vias = (via for (origin, _), via in mapping.routes.items() if origin in places)
    points = [*places.values(), *(point for via in vias for point in via)]
    xs = [point.x for point in points]
    ys = [point.y for point in points]
    left = min(xs)
    top = max(ys)
    scale = _SIZE / (max(max(xs) - left, top - min(ys)) or 1)

    def on_page(point: Point) -> tuple[float, float]:
        x = scale * (point.x - left)
        y = scale * (top - point.y)
        return round(_MARGIN + x, 1), round(_MARGIN + y, 1)

    def lines(ends: Iterable[tuple[str, str]]) -> list[str]:
        paths = (
            [mapping.places[start], *mapping.path(start, end)]
            for start, end in ends
            if start in places
        )
        return [" ".join("{},{}".format(*on_page(point)) for point in path) for path in paths]

    is_small = len(places) <= _NAMED_PLACES
    named = places if is_small else {here} & scenario.phrases.keys()
    texts = {name: scenario.label_of(name) for name in named} | dict(labels or {})
    start = next((drive.origin for drive in drives(done)), "")
    right, bottom = on_page(Point(max(xs), min(ys)))
    return RouteMap(
        width=right + _MARGIN,
        height=bottom + _MARGIN / 2,
        ways=lines(mapping.routes),
        done=lines((drive.origin, drive.to) for drive in drives(done)),
        ahead=lines((drive.origin, drive.to) for drive in drives(ahead)),
        places=[(*on_page(point), texts.get(name, "")) for name, point in places.items()],
        start=on_page(places[start]) if start in places else None,
        robot=on_page(places[here]) if here in places else None,
        where=scenario.phrase_of(here),
        floor=floor or "",
    )
