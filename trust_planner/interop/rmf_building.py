"""The building files of Open-RMF's traffic editor, read into the metres of its navigation graphs.

Points are complex numbers here, so that turning and scaling one is a multiplication.
"""

import cmath
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from trust_planner.errors import InputError, suggest
from trust_planner.files import KeyPath, YamlFile, read_yaml

MAX_COORDINATE = 1e8
LIFT_GAP = 0.05
"""Metres between a cabin and its shaft. A vertex in the shaft is in the lift."""

Transform = Callable[[complex], complex]
Line = tuple[complex, complex]


class Vertex(NamedTuple):
    at: complex
    name: str
    is_charger: bool


class Lane(NamedTuple):
    start: int
    end: int
    graph: int
    is_two_way: bool
    has_speed_limit: bool


@dataclass(frozen=True)
class Level:
    name: str
    elevation: float
    vertices: list[Vertex]
    lanes: list[Lane]
    walls: list[Line]
    doors: list[Line]


@dataclass(frozen=True)
class Lift:
    name: str
    centre: complex
    yaw: float
    width: float
    depth: float
    levels: tuple[str, ...]
    """Those on which it has a door."""

    def holds(self, point: complex) -> bool:
        inside = (point - self.centre) * cmath.rect(1, -self.yaw)
        is_across = abs(inside.real) <= self.width / 2 + LIFT_GAP
        return is_across and abs(inside.imag) <= self.depth / 2 + LIFT_GAP


@dataclass(frozen=True)
class RmfBuilding:
    path: Path
    levels: list[Level]
    """Those that have lanes, from the lowest up."""
    lifts: list[Lift]


def read_building(path: Path) -> RmfBuilding:
    file = read_yaml(path)
    levels = file.data.get("levels") if isinstance(file.data, dict) else None
    if not (isinstance(levels, dict) and levels):
        raise InputError(f"{path}: is no building file of Open-RMF, as it has no `levels`.")
    reader = _Reader(file)
    driven = [reader.level(name) for name in levels if reader.rows(name, "lanes")]
    if not driven:
        raise InputError(f"{path}: has no lanes. Draw some in the traffic editor.")
    with _reading(file, ["lifts"], "Lifts are listed by name."):
        lifts = [reader.lift(name, entry) for name, entry in (file.data.get("lifts") or {}).items()]
    return RmfBuilding(path, sorted(driven, key=lambda level: level.elevation), lifts)


class _Reader:
    def __init__(self, file: YamlFile) -> None:
        self._file = file
        self._levels = file.data["levels"]
        self._reference = str(file.data.get("reference_level_name") or next(iter(self._levels)))
        self._system = file.data.get("coordinate_system", "reference_image")
        self._check_level(["reference_level_name"], self._reference)

    def rows(self, level: str, key: str) -> list[Any]:
        with _reading(self._file, ["levels", level, key], f"A level's {key} are a list."):
            return list(self._levels[level].get(key) or [])

    def level(self, name: str) -> Level:
        to_metres = self._transform(name)
        vertices = self._each(name, "vertices", lambda row: _vertex(row, to_metres))

        def lane(row: Any) -> Lane:
            parameters = _parameters(row, 2)
            return Lane(
                *_ends(row, len(vertices)),
                graph=_whole(parameters.get("graph_idx", 0)),
                is_two_way=_truth(parameters.get("bidirectional", False)),
                has_speed_limit=_number(parameters.get("speed_limit", 0)) > 0,
            )

        def line(row: Any) -> Line:
            start, end = _ends(row, len(vertices))
            return vertices[start].at, vertices[end].at

        with _reading(self._file, ["levels", name, "elevation"], "An elevation is in metres."):
            elevation = _number(self._levels[name].get("elevation", 0))
        walls = self._each(name, "walls", line)
        doors = self._each(name, "doors", line)
        return Level(name, elevation, vertices, self._each(name, "lanes", lane), walls, doors)

    def lift(self, name: str, entry: Any) -> Lift:
        keys = ["lifts", name]
        with _reading(self._file, keys, "A lift has an x, a y, a yaw, a width and a depth."):
            level = str(entry.get("reference_floor_name") or self._reference)
            doors = entry.get("level_doors") or {}
            for served in (level, *doors):
                self._check_level(keys, served)
            centre = self._transform(level)(_point([entry["x"], entry["y"]]))
            yaw, width, depth = (_number(entry[key]) for key in ("yaw", "width", "depth"))
            return Lift(name, centre, yaw, width, depth, tuple(filter(doors.get, doors)))

    def _check_level(self, keys: KeyPath, name: str) -> None:
        if name not in self._levels:
            raise self._file.error(keys, f"unknown level '{name}'. {suggest(name, self._levels)}")

    def _each(self, level: str, key: str, read: Callable[[Any], Any]) -> list[Any]:
        items = []
        for number, row in enumerate(self.rows(level, key)):
            with _reading(self._file, ["levels", level, key, number], _FORMS.get(key, _EDGE_FORM)):
                items.append(read(row))
        return items

    def _transform(self, level: str) -> Transform:
        if self._system == "cartesian_meters":
            return lambda point: point
        if self._system == "wgs84":
            return self._projection()
        if self._system != "reference_image":
            known = "reference_image, cartesian_meters or wgs84"
            message = f"coordinates in '{self._system}' cannot be read. Save the map in {known}."
            raise self._file.error(["coordinate_system"], message)
        pairs = self._fiducials_in_common(level)
        if level == self._reference or len(pairs) < 2:
            scale = self._scale(level)
            return lambda pixel: scale * pixel.conjugate()  # a drawing's y runs downward
        to_metres = self._transform(self._reference)
        with _reading(self._file, ["levels", level, "fiducials"], "No two may lie on one spot."):
            to_reference = _similarity(pairs)
        return lambda pixel: to_metres(to_reference(pixel))

    def _scale(self, level: str) -> float:
        """Metres in a pixel."""
        pixels = self._each(level, "vertices", _point)

        def scale(row: Any) -> float:
            start, end = _ends(row, len(pixels))
            metres = _number(_parameters(row, 2)["distance"])
            if metres <= 0:
                raise ValueError("its distance is not above 0")
            return metres / float(abs(pixels[end] - pixels[start]))

        scales: list[float] = self._each(level, "measurements", scale)
        if not scales:
            remedy = "Add a measurement in the traffic editor"
            if level != self._reference:
                remedy += f", or two fiducials that {self._reference} has too"
            message = f"nothing gives the scale of the level {level}. {remedy}."
            raise self._file.error(["levels", level], message)
        return fmean(scales)

    def _fiducials_in_common(self, level: str) -> list[Line]:
        """Each one's pixel on this level, and on the reference level."""
        own, reference = (
            dict(self._each(name, "fiducials", lambda row: (str(row[2]), _point(row))))
            for name in (level, self._reference)
        )
        return [(own[name], reference[name]) for name in own if name in reference]

    def _projection(self) -> Transform:
        """As in Open-RMF's simulation, the origin is the building's suggested offset."""
        from pyproj import Transformer  # it takes long to load, and few buildings need it

        remedy = "Degrees need `generate_crs`: a projection in metres, such as EPSG:3414."
        with _reading(self._file, ["parameters"], remedy):
            parameters = _parameters([self._file.data.get("parameters")], 0)
            projection = Transformer.from_crs(
                "EPSG:4326", parameters["generate_crs"], always_xy=True
            )
            target = projection.target_crs
            if not (target and target.axis_info[0].unit_name == "metre"):
                raise ValueError("generate_crs is not in metres")
            offset = _point([parameters.get(f"suggested_offset_{axis}", 0) for axis in "xy"])
        return lambda degrees: _point(projection.transform(degrees.real, degrees.imag)) - offset


_EDGE_FORM = "Write [FROM, TO, {PARAMETER: [TYPE, VALUE]}], with the indices of two vertices."
_FORMS = {"vertices": "Write [X, Y, Z, NAME].", "fiducials": "Write [X, Y, NAME]."}


@contextmanager
def _reading(file: YamlFile, keys: KeyPath, remedy: str) -> Iterator[None]:
    try:
        yield
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        ArithmeticError,
        RuntimeError,
    ) as error:
        cause = f"has no {error}" if isinstance(error, KeyError) else f"is ill-formed: {error}"
        raise file.error(keys, f"{'.'.join(map(str, keys))} {cause[:200]}. {remedy}") from None


def _similarity(pairs: list[Line]) -> Transform:
    """From the first points to the second, by the mean turn and scale between any two."""
    ratios = [
        (one - other) / (one_target - other_target)
        for (one, one_target), (other, other_target) in combinations(pairs, 2)
    ]
    turn = cmath.phase(sum(ratio / abs(ratio) for ratio in ratios))
    factor = 1 / cmath.rect(fmean(map(abs, ratios)), turn)
    shift = sum(target - factor * point for point, target in pairs) / len(pairs)
    return lambda point: factor * point + shift


def _vertex(row: Any, to_metres: Transform) -> Vertex:
    name = row[3] if len(row) > 3 and row[3] is not None else ""
    at = to_metres(_point(row))
    is_charger = _truth(_parameters(row, 4).get("is_charger", False))
    return Vertex(_point([at.real, at.imag]), " ".join(str(name).split()), is_charger)


def _parameters(row: Any, index: int) -> Mapping[str, Any]:
    given = row[index] if len(row) > index else None
    return {name: value for name, (_, value) in (given or {}).items()}


def _ends(row: Any, count: int) -> tuple[int, int]:
    start, end = map(_whole, row[:2])
    if not (0 <= start < count and 0 <= end < count):
        raise ValueError(f"the level has vertices 0 to {count - 1}")
    return start, end


def _point(row: Any) -> complex:
    return complex(_number(row[0]), _number(row[1]))


def _number(value: Any) -> float:
    number = float(value)
    if not abs(number) < MAX_COORDINATE:
        raise ValueError(f"{number} is out of range")
    return number


def _whole(value: Any) -> int:
    if not _number(value).is_integer():
        raise ValueError(f"{value} is no whole number")
    return int(_number(value))


def _truth(value: Any) -> bool:
    if value not in (True, False):
        raise ValueError(f"{value!r} is neither true nor false")
    return bool(value)
