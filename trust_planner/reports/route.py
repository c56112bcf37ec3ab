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
from trust_planner.reports.plan_charts import COLOURS
from trust_planner.scenario.scenario import Scenario
from trust_planner.simulation.floor import HAZARD_COLOURS, Floor
from trust_planner.simulation.recording import Recording

_INK, _SPEECH, _FAILURE = "#2b3440", "#ffd43b", "#c92a2a"
_FEATURE_COLOURS = ("#7048e8", "#e8590c", "#1c7ed6", "#c2255c", "#5c940d", "#495057")
_MOST_NOTES = 8
_FEW_PLACES = 20
_FEW_STEPS = 25
_USUAL_WIDTH = 16.0
_JUMP = 3.0
"""Metres between two poses that only a lift explains."""
_NOTE_OFFSETS = np.array([(-0.65, 0.65), (0.65, 0.65), (0.65, -0.65), (1.1, 0.65)])


def route_picture(scenario: Scenario, floor: Floor, strategy: str, seen: Recording) -> bytes:
    """A PNG file."""
    notes = [n for n, it in enumerate(seen.reports) if it.kind in ("said", "failed", "gave_up")]
    is_large = len(floor.rooms) > _FEW_PLACES
    height = 7.2 if is_large else 4.8
    letters = dict(zip(notes[: _MOST_NOTES * (1 + is_large)], ascii_lowercase, strict=False))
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
        _draw_route(axes["map"], seen, floor, COLOURS[strategy], letters)
        _draw_belief(axes["belief"], seen, letters)
        _draw_notes(axes["notes"], seen, letters, 150 if is_large else 95)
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
    lines = [(one[:2], other[:2]) for one, other in floor.ways]
    axes.add_collection(LineCollection(lines, color="#e3e8ee", linewidth=8, zorder=0))
    for level in floor.shifts if len(floor.shifts) > 1 else ():
        rooms = [room for name, room in floor.rooms.items() if floor.floors[name] == level]
        corner = min(it.left for it in rooms), min(it.bottom for it in rooms) - 1
        axes.text(*corner, f"floor {level}", va="top", color="0.4", fontweight="bold")
    for hazard in floor.hazards:
        at = (hazard.at.x, hazard.at.y)
        colour = HAZARD_COLOURS[hazard.kind]
        for share, alpha in (1, 0.2), (0.8, 0.35), (0.6, 0.9):
            axes.add_patch(Circle(at, share * hazard.radius, facecolor=colour, alpha=alpha))
        axes.text(*at, hazard.kind, ha="center", va="center", color="white", fontsize=8)
    for name, room in floor.rooms.items() if len(floor.rooms) <= 10 * _FEW_PLACES else ():
        if len(floor.rooms) > _FEW_PLACES:
            axes.text(room.centre.x, room.bottom, name, ha="center", va="top", fontsize=7, zorder=6)
            continue
        label = scenario.phrases.get(name, name).removeprefix("the ")
        axes.text(room.left + 0.15, room.bottom + 0.15, label, va="bottom", fontsize=9, zorder=6)
    left, bottom, right, top = floor.bounds
    axes.set(xlim=(left - 0.1, right + 0.1), ylim=(bottom - 0.1, top + 0.1), aspect="equal")
    axes.set_anchor("NW")
    axes.set_axis_off()


def _draw_route(
    axes: Axes, seen: Recording, floor: Floor, colour: str, letters: dict[int, str]
) -> None:
    trail = np.array(seen.trail or [floor.start])
    scale = max(1, floor.bounds.size[0] / _USUAL_WIDTH)
    moves = np.hypot(*np.diff(trail[:, :2], axis=0).T)
    jumps = (moves > _JUMP) & (len(floor.shifts) > 1)
    for part in np.split(trail, np.flatnonzero(jumps) + 1):
        axes.plot(part[:, 0], part[:, 1], color=colour, linewidth=3.5, solid_joinstyle="round")
    axes.plot(*trail[0, :2], "o", color=colour, markerfacecolor="white", markersize=11, mew=3)
    driven = (moves * ~jumps).cumsum()
    for x, y, yaw in trail[1:][np.diff(driven // (1.7 * scale), prepend=0) > 0]:
        axes.plot(x, y, marker=(3, 0, np.degrees(yaw) - 90), color=colour, markersize=12)
    steps = [n for n, it in enumerate(seen.reports) if it.kind == "done"]
    for at, moments in _by_place(steps * (len(steps) <= _FEW_STEPS), seen, trail):
        _badge(axes, at, ", ".join(str(steps.index(it) + 1) for it in moments), colour, "white")
    for at, moments in _by_place(letters, seen, trail):
        for order, moment in enumerate(moments):
            beside = at + max(1, scale / 2.2) * _NOTE_OFFSETS[order % len(_NOTE_OFFSETS)]
            _note_badge(axes, beside, letters[moment], seen.reports[moment].kind)


def _by_place(
    moments: Iterable[int], seen: Recording, trail: np.ndarray
) -> list[tuple[np.ndarray, list[int]]]:
    """The moments, in groups by where the robot stood."""
    groups: list[tuple[np.ndarray, list[int]]] = []
    for moment in moments:
        at = trail[max(0, seen.trail_lengths[moment] - 1), :2]
        if near := [group for place, group in groups if np.hypot(*(place - at)) < 0.5]:
            near[0].append(moment)
        else:
            groups.append((at, [moment]))
    return groups


def _draw_belief(axes: Axes, seen: Recording, letters: dict[int, str]) -> None:
    moments = [
        (n, it)
        for n, it in enumerate(seen.reports)
        if it.knows and (n == 0 or it.kind == "done" or it.told)
    ]
    watchers = Counter(person for _, it in moments for person in it.people)
    who = "the simulated person"
    if len(watchers) > 1:  # a mean over people who come and go would be nobody's curve
        [(name, _)] = watchers.most_common(1)
        moments = [it for it in moments if list(it[1].people) == [name]]
        who = f"the simulated {name}"
    axes.set_title(f"Chance that {who} knows", loc="left", fontweight="bold")
    axes.set(ylim=(-0.03, 1.03), xlabel="steps watched, and things said")
    axes.grid(axis="y", color="0.9")
    axes.spines[["top", "right"]].set_visible(False)
    if not moments:
        return
    features = moments[0][1].features  # news comes later, and the notes have it
    chances = np.array([it.knows[: len(features)] for _, it in moments])
    most_moved = np.sort(np.argsort(-np.ptp(chances, axis=0))[: len(_FEATURE_COLOURS)])
    features = [features[it] for it in most_moved]
    chances = chances[:, most_moved]
    lines = [
        axes.plot(curve, ".-", linewidth=2.2, color=_FEATURE_COLOURS[n])[0]
        for n, curve in enumerate(chances.T)
    ]
    labels = []
    steps = 0
    every = 1 + len(moments) // 18
    for place, (number, moment) in enumerate(moments):
        steps += moment.kind == "done"
        labels.append(letters.get(number, "") if moment.told else str(steps) * (not steps % every))
        if moment.told:
            axes.axvspan(place - 1, place, color=_SPEECH, alpha=0.25, linewidth=0)
    axes.set_xticks(range(len(labels)), labels)
    names = [name.replace("_", " ") for name in features]
    axes.legend(
        lines, names, loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=2, frameon=False
    )


def _draw_notes(axes: Axes, seen: Recording, letters: dict[int, str], width: int) -> None:
    axes.set(xlim=(0, 100), ylim=(max(1, len(letters)) - 0.5, -0.5))
    axes.set_axis_off()
    for row, (number, letter) in enumerate(letters.items()):
        moment = seen.reports[number]
        text = textwrap.fill(moment.text, width, max_lines=2)
        _note_badge(axes, np.array([1.2, row]), letter, moment.kind)
        text = f"“{text}”" if moment.kind == "said" else text
        axes.text(4, row, text, va="center", fontsize=10.5, linespacing=1.0)


def _note_badge(axes: Axes, at: np.ndarray, letter: str, kind: str) -> None:
    _badge(axes, at, letter, *((_SPEECH, _INK) if kind == "said" else (_FAILURE, "white")))


def _badge(axes: Axes, at: np.ndarray, text: str, colour: str, ink: str) -> None:
    box = {"boxstyle": "round,pad=0.3,rounding_size=0.7", "fc": colour, "ec": "white"}
    axes.text(at[0], at[1], text, color=ink, ha="center", va="center", weight="bold", bbox=box)
