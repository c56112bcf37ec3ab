"""What was read from a building file, in a few lines and in a picture."""

import math
from io import BytesIO

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from trust_planner.execution.closed_ways import least_costs
from trust_planner.execution.site_files import SiteSpec
from trust_planner.interop.rmf_building import Level, Line
from trust_planner.interop.rmf_graph import FleetGraph
from trust_planner.reports.labels import place_labels

_WALL = "#2b3440"
_DOOR = "#e8590c"
_LANE = "#1c7ed6"
_OTHER_LANE = "#adb5bd"
_CHARGER = "#2f9e44"
_LIFT = "#7048e8"
_PANEL_INCHES = 9.0
_MOST_NAMED = 8


def building_summary(fleet: FleetGraph, site: SiteSpec) -> list[str]:
    graph = fleet.graph
    counts = {
        "Floors": len({node.floor for node in graph.nodes.values()}),
        "lifts": len(set(fleet.cabins.values())),
        "lanes through doors": len(set(map(frozenset, fleet.doors))),
        "one-way lanes": len(site.wrong_ways),
        "chargers": len(fleet.chargers),
    }
    lines = [
        f"{len(graph.nodes)} places and {len(graph.edges)} ways.",
        ", ".join(f"{what}: {count}" for what, count in counts.items()) + ".",
    ]
    [costs] = least_costs(graph, set(), [site.start])
    cut_off = [
        name
        for name, cost in zip(graph.nodes, costs, strict=True)
        if math.isinf(cost) and name in fleet.named
    ]
    if cut_off:
        more = " and others" if len(cut_off) > _MOST_NAMED else ""
        lines.append(f"No way leads from the start to {', '.join(cut_off[:_MOST_NAMED])}{more}.")
    lanes = [lane for level in fleet.building.levels for lane in level.lanes]
    if limited := sum(lane.has_speed_limit for lane in lanes if lane.graph == fleet.index):
        lines.append(f"Lanes whose speed limit is not used, since costs are metres: {limited}.")
    return lines


def building_picture(fleet: FleetGraph) -> bytes:
    """A PNG file, with a panel for each floor of the fleet's graph."""
    floors = {floor for floor, _ in fleet.places}
    levels = [level for level in fleet.building.levels if level.name in floors]
    points = np.array([point for level in levels for point in _points(level)])
    shape = np.clip((np.ptp(points.imag) + 1) / (np.ptp(points.real) + 1), 0.2, 2.0)
    columns = min(len(levels), math.ceil(math.sqrt(len(levels) * shape)))
    rows = math.ceil(len(levels) / columns)
    width = _PANEL_INCHES / math.sqrt(shape) / len(levels) ** 0.25
    with rc_context({"text.parse_math": False, "font.size": 9}):
        figure = Figure(figsize=(columns * width, rows * (shape * width + 0.7) + 0.4), dpi=110)
        panels = figure.subplots(rows, columns, squeeze=False).ravel()
        figure.subplots_adjust(0.05, 0.8 / figure.get_figheight(), 0.98, 0.96, 0.1, 0.15)
        for axes, level in zip(panels, levels, strict=False):
            _draw_level(axes, fleet, level)
        for axes in panels[len(levels) :]:
            axes.set_axis_off()
        figure.legend(handles=_legend(fleet.index), loc="lower center", ncols=7, frameon=False)
        file = BytesIO()
        figure.savefig(file, format="png")
    return file.getvalue()


def _points(level: Level) -> list[complex]:
    on_lanes = [level.vertices[end].at for lane in level.lanes for end in lane[:2]]
    return on_lanes + [end for wall in level.walls for end in wall]


def _draw_level(axes: Axes, fleet: FleetGraph, level: Level) -> None:
    def draw(lines: list[Line], colour: str, width: float, style: str = "solid") -> None:
        segments = [[(end.real, end.imag) for end in line] for line in lines]
        axes.add_collection(
            LineCollection(segments, color=colour, linewidth=width, linestyle=style)
        )

    at = [vertex.at for vertex in level.vertices]
    own = [lane for lane in level.lanes if lane.graph == fleet.index]
    others = [lane for lane in level.lanes if lane.graph != fleet.index]
    draw(level.walls, _WALL, 1.6)
    draw([(at[lane.start], at[lane.end]) for lane in others], _OTHER_LANE, 1.4, "dashed")
    draw([(at[lane.start], at[lane.end]) for lane in own], _LANE, 1.8)
    draw(level.doors, _DOOR, 3.0)
    for lane in own:
        if not lane.is_two_way:
            middle = (at[lane.start] + at[lane.end]) / 2
            degrees = np.angle(at[lane.end] - at[lane.start], deg=True)
            head = _arrowhead(float(degrees))
            axes.plot(middle.real, middle.imag, marker=head, color=_LANE, markersize=8)
    labels = []
    for (floor, vertex), place in fleet.places.items():
        if floor != level.name:
            continue
        x = at[vertex].real
        y = at[vertex].imag
        if place in fleet.cabins:
            axes.plot(x, y, "s", color=_LIFT, markersize=10)
        elif place in fleet.named or place in fleet.chargers:
            axes.plot(x, y, "o", color=_CHARGER if place in fleet.chargers else _WALL)
        if name := fleet.named.get(place) or fleet.cabins.get(place):
            labels.append((x, y, name))
    axes.autoscale_view()
    axes.set(aspect="equal")
    axes.set_title(f"{level.name}, in metres", loc="left", fontweight="bold")
    axes.spines[["top", "right"]].set_visible(False)
    place_labels(axes, labels, 8)


def _arrowhead(degrees: float) -> list[tuple[float, float]]:
    corners = np.array([1, -1 + 0.6j, -1 - 0.6j, 1]) * np.exp(1j * math.radians(degrees))
    return [(corner.real, corner.imag) for corner in corners]


def _legend(index: int) -> list[Line2D]:
    return [
        Line2D([], [], color=_LANE, label=f"lane of graph {index}"),
        Line2D([], [], color=_LANE, marker=">", label="one-way"),
        Line2D([], [], color=_OTHER_LANE, linestyle="dashed", label="other graphs"),
        Line2D([], [], color=_DOOR, linewidth=3, label="door"),
        Line2D([], [], color=_LIFT, marker="s", linewidth=0, label="lift"),
        Line2D([], [], color=_CHARGER, marker="o", linewidth=0, label="charger"),
    ]
