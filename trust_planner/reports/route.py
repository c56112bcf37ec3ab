"""A picture of an errand: the route that was driven, what was said, and the belief on the way."""

import textwrap
from collections import Counter
from collections.abc import Iterable
from io import BytesIO
from string import ascii_lowercase

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Circle, Rectangle

from trust_planner.execution.geometry import Box
from trust_planner.reports.labels import place_labels
from trust_planner.reports.plan_charts import COLOURS
from trust_planner.scenario.scenario import Scenario
from trust_planner.simulation.floor import HAZARD_COLOURS, Floor
from trust_planner.simulation.recording import Recording

_INK = "#2b3440"
_DOOR = "#e8590c"
_SPEECH = "#ffd43b"
_FAILURE = "#c92a2a"
_FEATURE_COLOURS = ("#7048e8", "#e8590c", "#1c7ed6", "#c2255c", "#5c940d", "#495057")
_MOST_NOTES = 8
_FEW_PLACES = 20
_FEW_STEPS = 25
_USUAL_WIDTH = 16.0
_JUMP = 3.0
"""Metres between two poses that only a lift explains."""
_NOTE_OFFSETS = np.array([(-0.65, 0.65), (0.65, 0.65), (0.65, -0.65), (1.1, 0.65)])


def route_picture(scenario: Scenario, floor: Floor, strategy: str, recording: Recording) -> bytes:
    """A PNG file."""
    notes = [
        number
        for number, report in enumerate(recording.reports)
        if report.kind in ("said", "failed", "gave_up")
    ]
    is_large = len(floor.rooms) > _FEW_PLACES
    height = 7.2 if is_large else 4.8
    most_notes = 2 * _MOST_NOTES if is_large else _MOST_NOTES
    letters = dict(zip(notes[:most_notes], ascii_lowercase, strict=False))
    with rc_context({"text.parse_math": False, "font.size": 10, "text.color": _INK}):
        figure = Figure(
            figsize=(17 if is_large else 13, 0.6 + height + 0.36 * len(letters)),
            layout=ConstrainedLayoutEngine(h_pad=0.12, w_pad=0.15),
        )
        columns = figure.add_gridspec(1, 2, width_ratios=[2.8 if is_large else 1.85, 1])
        left = figure.add_subfigure(columns[0])
        right = figure.add_subfigure(columns[1])
        heights = [height, 0.05 + 0.36 * len(letters)]
        axes = left.subplot_mosaic([["map"], ["notes"]], height_ratios=heights)
        axes["belief"] = right.subplots()
        title = f"{scenario.name}: the {strategy} plan, as the robot drove it"
        axes["map"].set_title(title, loc="left", fontweight="bold")
        _draw_floor(axes["map"], floor, scenario)
        _draw_route(axes["map"], recording, floor, COLOURS[strategy], letters)
        _draw_belief(axes["belief"], recording, letters)
        _draw_notes(axes["notes"], recording, letters, 150 if is_large else 95)
        file = BytesIO()
        figure.savefig(file, format="png", dpi=120)
    return file.getvalue()


def _draw_floor(axes: Axes, floor: Floor, scenario: Scenario) -> None:
    layers: list[tuple[tuple[Box, ...], str]] = [
        (floor.corridors, "#f1f3f5"),
        (tuple(floor.rooms.values()), "#e3e8ee"),
        (floor.walls, _INK),
        (floor.obstacles, _FAILURE),
    ]
    for boxes, colour in layers:
        for box in boxes:
            axes.add_patch(Rectangle(box[:2], *box.size, facecolor=colour))
    lines = [(start[:2], other[:2]) for start, other in floor.ways]
    axes.add_collection(LineCollection(lines, color="#e3e8ee", linewidth=8, zorder=0))
    for by_floor, colour in (floor.plan.walls, _INK), (floor.plan.doors, _DOOR):
        lines = [(start[:2], end[:2]) for level in by_floor.values() for start, end in level]
        axes.add_collection(LineCollection(lines, color=colour, linewidth=1.2, zorder=1))
    if len(floor.shifts) > 1:
        for level in floor.shifts:
            rooms = [room for name, room in floor.rooms.items() if floor.floors[name] == level]
            corner = min(room.left for room in rooms), min(room.bottom for room in rooms) - 1
            axes.text(*corner, f"floor {level}", va="top", color="0.4", fontweight="bold")
    for hazard in floor.hazards:
        centre = (hazard.at.x, hazard.at.y)
        colour = HAZARD_COLOURS[hazard.kind]
        for share, alpha in (1, 0.2), (0.8, 0.35), (0.6, 0.9):
            axes.add_patch(Circle(centre, share * hazard.radius, facecolor=colour, alpha=alpha))
        axes.text(*centre, hazard.kind, ha="center", va="center", color="white", fontsize=8)
    labelled_rooms = floor.rooms if len(floor.rooms) <= 10 * _FEW_PLACES else {}
    if floor.plan.labelled:
        labelled_rooms = {}
    for name, room in labelled_rooms.items():
        if len(floor.rooms) > _FEW_PLACES:
            axes.text(room.centre.x, room.bottom, name, ha="center", va="top", fontsize=7, zorder=6)
            continue
        label = scenario.label_of(name)
        axes.text(room.left + 0.15, room.bottom + 0.15, label, va="bottom", fontsize=9, zorder=6)
    left, bottom, right, top = floor.bounds
    axes.set(xlim=(left - 0.1, right + 0.1), ylim=(bottom - 0.1, top + 0.1), aspect="equal")
    axes.set_anchor("NW")
    axes.set_axis_off()
    named = [name for name in floor.plan.labelled if name in floor.rooms]
    place_labels(axes, [(*floor.rooms[name].centre[:2], name) for name in named], 7)


def _draw_route(
    axes: Axes, recording: Recording, floor: Floor, colour: str, letters: dict[int, str]
) -> None:
    trail = np.array(recording.trail or [floor.start])
    scale = max(1, floor.bounds.size[0] / _USUAL_WIDTH)
    moves = np.hypot(*np.diff(trail[:, :2], axis=0).T)
    jumps = (moves > _JUMP) & (len(floor.shifts) > 1)
    for part in np.split(trail, np.flatnonzero(jumps) + 1):
        axes.plot(part[:, 0], part[:, 1], color=colour, linewidth=3.5, solid_joinstyle="round")
    axes.plot(*trail[0, :2], "o", color=colour, markerfacecolor="white", markersize=11, mew=3)
    driven = (moves * ~jumps).cumsum()
    for x, y, yaw in trail[1:][np.diff(driven // (1.7 * scale), prepend=0) > 0]:
        axes.plot(x, y, marker=(3, 0, np.degrees(yaw) - 90), color=colour, markersize=12)
    steps = [number for number, report in enumerate(recording.reports) if report.kind == "done"]
    numbered_steps = steps if len(steps) <= _FEW_STEPS else []
    for position, moments in _by_place(numbered_steps, recording, trail):
        _badge(
            axes,
            position,
            ", ".join(str(steps.index(moment) + 1) for moment in moments),
            colour,
            "white",
        )
    for position, moments in _by_place(letters, recording, trail):
        for order, moment in enumerate(moments):
            beside = position + max(1, scale / 2.2) * _NOTE_OFFSETS[order % len(_NOTE_OFFSETS)]
            _note_badge(axes, beside, letters[moment], recording.reports[moment].kind)


def _by_place(
    moments: Iterable[int], recording: Recording, trail: np.ndarray
) -> list[tuple[np.ndarray, list[int]]]:
    """The moments, in groups by where the robot stood."""
    groups: list[tuple[np.ndarray, list[int]]] = []
    for moment in moments:
        position = trail[max(0, recording.trail_lengths[moment] - 1), :2]
        if near := [group for place, group in groups if np.hypot(*(place - position)) < 0.5]:
            near[0].append(moment)
        else:
            groups.append((position, [moment]))
    return groups


def _draw_belief(axes: Axes, recording: Recording, letters: dict[int, str]) -> None:
    moments = [
        (number, report)
        for number, report in enumerate(recording.reports)
        if report.knows and (number == 0 or report.kind == "done" or report.told)
    ]
    watchers = Counter(person for _, report in moments for person in report.people)
    who = "the simulated person"
    if len(watchers) > 1:  # a mean over people who come and go would be nobody's curve
        [(name, _)] = watchers.most_common(1)
        moments = [numbered for numbered in moments if list(numbered[1].people) == [name]]
        who = f"the simulated {name}"
    axes.set_title(f"Chance that {who} knows", loc="left", fontweight="bold")
    axes.set(ylim=(-0.03, 1.03), xlabel="steps watched, and things said")
    axes.grid(axis="y", color="0.9")
    axes.spines[["top", "right"]].set_visible(False)
    if not moments:
        return
    features = moments[0][1].features  # news comes later, and the notes have it
    chances = np.array([report.knows[: len(features)] for _, report in moments])
    most_moved = np.sort(np.argsort(-np.ptp(chances, axis=0))[: len(_FEATURE_COLOURS)])
    features = [features[index] for index in most_moved]
    chances = chances[:, most_moved]
    lines = [
        axes.plot(curve, ".-", linewidth=2.2, color=_FEATURE_COLOURS[index])[0]
        for index, curve in enumerate(chances.T)
    ]
    labels = []
    steps = 0
    every = 1 + len(moments) // 18
    for place, (number, moment) in enumerate(moments):
        if moment.kind == "done":
            steps += 1
        if moment.told:
            labels.append(letters.get(number, ""))
            axes.axvspan(place - 1, place, color=_SPEECH, alpha=0.25, linewidth=0)
        else:
            labels.append("" if steps % every else str(steps))
    axes.set_xticks(range(len(labels)), labels)
    names = [name.replace("_", " ") for name in features]
    axes.legend(
        lines, names, loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=2, frameon=False
    )


def _draw_notes(axes: Axes, recording: Recording, letters: dict[int, str], width: int) -> None:
    axes.set(xlim=(0, 100), ylim=(max(1, len(letters)) - 0.5, -0.5))
    axes.set_axis_off()
    for row, (number, letter) in enumerate(letters.items()):
        moment = recording.reports[number]
        text = textwrap.fill(moment.text, width, max_lines=2)
        _note_badge(axes, np.array([1.2, row]), letter, moment.kind)
        text = f"“{text}”" if moment.kind == "said" else text
        axes.text(4, row, text, va="center", fontsize=10.5, linespacing=1.0)


def _note_badge(axes: Axes, position: np.ndarray, letter: str, kind: str) -> None:
    if kind == "said":
        _badge(axes, position, letter, _SPEECH, _INK)
    else:
        _badge(axes, position, letter, _FAILURE, "white")


def _badge(axes: Axes, position: np.ndarray, text: str, colour: str, ink: str) -> None:
    box = {"boxstyle": "round,pad=0.3,rounding_size=0.7", "fc": colour, "ec": "white"}
    axes.text(
        position[0], position[1], text, color=ink, ha="center", va="center", weight="bold", bbox=box
    )
