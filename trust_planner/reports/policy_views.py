"""How each kind of source is drawn: the whole of it, and one example close up."""

import math
import textwrap
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm, is_color_like, to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch, Rectangle

from trust_planner.policies.behaviour import criticality_of
from trust_planner.policies.explanation import Example, Explanation, Pose, amount
from trust_planner.policies.load import Source
from trust_planner.policies.model import Array
from trust_planner.policies.policy import Policy
from trust_planner.policies.sources.floor import FloorScene
from trust_planner.policies.sources.grid import MOVES, GridScene
from trust_planner.policies.sources.gym_table import TableScene
from trust_planner.policies.sources.observations import ObservationScene
from trust_planner.policies.sources.occupancy import OCCUPIED, UNKNOWN
from trust_planner.reports.policy_clips import clip_of, drawing_obstacle
from trust_planner.reports.policy_colours import CHOSEN, INK, OTHER, PLAIN, outcome_colour

Panel = Callable[[Axes], object]
Section = tuple[Callable[[Any], None], float]
"""What draws into a figure, and the height in inches that it wants."""

_SOFT_COLOURS = {"green": "#56b870", "red": "#ea6a5e", "yellow": "#f7dc5c", "gray": "#c4c4c4"}
_SOFT_COLOURS["grey"] = _SOFT_COLOURS["gray"]
_MAX_WORLDS = 8
_ARROWS_UP_TO = 30  # cells along a side; in a larger world only the close-ups have arrows
_CLOSE_CELLS = 7
_CLOSE_METRES = 1.6


def overview_of(source: Source, explanation: Explanation) -> Section | None:
    if not isinstance(source, Policy):
        return None
    scene = source.scene
    if isinstance(scene, GridScene):
        used = {scene.locate(example.index)[0] for example in explanation}
        kept = sorted(scene.worlds, key=lambda world: world not in used)[:_MAX_WORLDS]
        worlds = [world for world in scene.worlds if world in kept]
        rows_of_worlds = math.ceil(len(worlds) / _worlds_in_a_row(worlds))
        height = 6 if len(worlds) == 1 else 3.4 * rows_of_worlds
        return partial(_grid_overview, scene, worlds, explanation), height
    if isinstance(scene, FloorScene):
        rows, columns = scene.floor.cells.shape
        return partial(_floor_overview, source, scene, explanation), min(9, 1 + 10 * rows / columns)
    return None


def panels_of(source: Source, example: Example) -> list[Panel]:
    """The pictures that go beside an example's action bars."""
    if not isinstance(source, Policy):
        return []
    scene = source.scene
    if isinstance(scene, GridScene):
        return [partial(_grid_close_up, scene, example)]
    if isinstance(scene, FloorScene):
        return [partial(_floor_close_up, source, scene, example)]
    if isinstance(scene, TableScene) and not drawing_obstacle(source):
        frames = scene.frames(example.index, scene.action_names.index(example.action)) or ()
        titles = ("the state", "a likeliest outcome")
        return [partial(_frame, *pair) for pair in zip(frames, titles, strict=False)]
    if clip := clip_of(source, example):
        panels: list[Panel] = [partial(_frame, np.asarray(clip.frame(0, clip.step)), clip.moment)]
        for number, run in enumerate(clip.runs):
            colour = outcome_colour(run.has_failed, run.is_time_out)
            lines = [
                *textwrap.wrap(run.label, 34, max_lines=3),
                *textwrap.wrap(f"ends {run.result}", 34),
            ]
            last = np.asarray(clip.frame(number, clip.times[-1]))
            panels.append(partial(_frame, last, "\n".join(lines), colour=colour))
        return panels
    return [partial(_observation, scene, example)] if isinstance(scene, ObservationScene) else []


def state_panel(policy: Policy, example: Example, answered: bool) -> Panel:
    """One picture of the state. Only an `answered` one may show what the policy does there."""
    scene = policy.scene
    if isinstance(scene, GridScene):
        return partial(_grid_state, scene, example, answered)
    if isinstance(scene, FloorScene):
        return partial(_floor_state, policy, scene, example, answered)
    if panels := panels_of(policy, example):
        return panels[0]

    def name_alone(axes: Axes) -> None:
        axes.text(0.5, 0.5, textwrap.fill(example.name, 30), ha="center", va="center", size=16)
        axes.set_axis_off()

    return name_alone


def _grid_state(scene: GridScene, example: Example, answered: bool, axes: Axes) -> None:
    chances = tuple(float(answered and name == example.action) for name in MOVES)
    _grid_close_up(scene, replace(example, action_probabilities=chances), axes)
    world, *here = scene.locate(example.index)
    for row, column in product(map(int, axes.get_yticks()), map(int, axes.get_xticks())):
        surface = scene.surfaces[scene.worlds[world][row, column]]
        colour = INK if surface.reward else "#586272"
        axes.text(column, row + 0.4, amount(surface.reward), ha="center", size=9, color=colour)
    axes.add_patch(Circle((here[1], here[0]), 0.17, color=CHOSEN))
    axes.set(xticks=[], yticks=[], title="The dot is the robot. Numbers are points.")


def _floor_state(
    policy: Policy, scene: FloorScene, example: Example, answered: bool, axes: Axes
) -> None:
    rows, columns = scene.states.shape
    _floor_plan(axes, policy, scene, (slice(0, rows), slice(0, columns))).remove()
    axes.plot(*np.transpose(scene.goals), "*", color="#14823b", markersize=15)
    axes.plot(*scene.position(example.index), "o", color=CHOSEN)
    if answered:
        length = 0.1 * max(scene.floor.cells.shape) * scene.floor.resolution
        _floor_arrows(axes, replace(example, other_pose=None), length)
    axes.set(xticks=[], yticks=[], title="The dot is the robot, and a star a goal. North is up.")


def _frame(pixels: Array, title: str, axes: Axes, colour: str = INK) -> None:
    axes.imshow(pixels, cmap="gray")
    axes.set(xticks=[], yticks=[])
    axes.set_title(title, color=colour)


def _observation(scene: ObservationScene, example: Example, axes: Axes) -> None:
    values = np.array(example.observation, np.float64)
    if values.ndim == 3 and values.shape[0] <= 4 < values.shape[2]:
        values = np.moveaxis(values, 0, 2)
    if values.ndim in (2, 3):
        image = values if values.ndim == 2 or values.shape[2] == 3 else values[..., -1]
        _frame((image - image.min()) / (np.ptp(image) or 1), "the observation", axes)
        return
    values = values.ravel()
    axes.set_title("the observation")
    if len(values) > 12:
        axes.plot(values, color=INK, linewidth=1)
        return
    names = range(len(values)) if scene.observation_names is None else scene.observation_names
    labels = [
        f"{str(name)[:20]} = {amount(value)}" for name, value in zip(names, values, strict=True)
    ]
    axes.barh(range(len(values)), values, color=PLAIN, tick_label=labels)
    axes.invert_yaxis()


def _badge(axes: Axes, number: int, place: tuple[float, float], offset: tuple[int, int]) -> None:
    axes.annotate(
        str(number), place, offset, textcoords="offset points", color="white", weight="bold",
        ha="center", va="center", bbox={"boxstyle": "circle,pad=0.2", "fc": INK, "ec": "white"},
        annotation_clip=False, zorder=10,
    )  # fmt: skip


def _arrow(axes: Axes, start: Any, end: Any, colour: Any, alpha: float = 1.0) -> None:
    style = {"arrowstyle": "-|>", "color": colour, "alpha": alpha, "lw": 2.2, "shrinkA": 0}
    axes.annotate("", end, start, arrowprops=style | {"shrinkB": 0}, annotation_clip=False)


def _surface_colours(scene: GridScene) -> Array:
    """A surface's own colour, else its name's, else red to green by its reward."""
    colours = []
    largest = max(abs(surface.reward) for surface in scene.surfaces) or 1
    for number, surface in enumerate(scene.surfaces):
        named = surface.name.lower() if len(surface.name) > 2 else ""
        colour: Any = surface.color or _SOFT_COLOURS.get(named, named)
        if not is_color_like(colour):
            share = np.sign(surface.reward) * (0.15 + 0.25 * abs(surface.reward) / largest)
            colour = colormaps["RdYlGn"](0.5 + share) if share else str(1 - 0.12 * (number % 4))
        colours.append(to_rgb(colour))
    return np.array(colours, np.float32)


def _grid_cells(axes: Axes, scene: GridScene, world: str, rows: range, columns: range) -> None:
    step = math.ceil(max(len(rows), len(columns)) / 1000)
    cells = scene.worlds[world][rows.start : rows.stop : step, columns.start : columns.stop : step]
    edges = (columns.start - 0.5, columns.stop - 0.5, rows.stop - 0.5, rows.start - 0.5)
    axes.imshow(_surface_colours(scene)[cells], extent=edges, interpolation="nearest")
    axes.tick_params(length=0, labelsize=8)
    if max(len(rows), len(columns)) <= _ARROWS_UP_TO:
        axes.set(xticks=list(columns), yticks=list(rows))
        axes.vlines(np.array(columns) - 0.5, edges[2], edges[3], color=PLAIN, linewidth=0.5)
        axes.hlines(np.array(rows) - 0.5, edges[0], edges[1], color=PLAIN, linewidth=0.5)


def _grid_arrows(axes: Axes, example: Example, row: int, column: int) -> None:
    axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, ec=INK, lw=2, zorder=3))
    for (down, right), chance in zip(MOVES.values(), example.action_probabilities, strict=True):
        if chance > 0.005:
            end = (column + 0.5 * right, row + 0.5 * down)
            _arrow(axes, (column, row), end, "black", min(1, 0.08 + 0.92 * chance))


def _worlds_in_a_row(worlds: list[str]) -> int:
    return min(len(worlds), 2 if len(worlds) < 5 else 4)


def _grid_overview(
    scene: GridScene, worlds: list[str], explanation: Explanation, figure: Any
) -> None:
    across = _worlds_in_a_row(worlds)
    for place, world in enumerate(worlds, 1):
        axes = figure.add_subplot(math.ceil(len(worlds) / across), across, place, title=world[:40])
        shape = scene.worlds[world].shape
        _grid_cells(axes, scene, world, *map(range, shape))
        for number, example in enumerate(explanation, 1):
            home, row, column = scene.locate(example.index)
            if home == world:
                if max(shape) <= _ARROWS_UP_TO:
                    _grid_arrows(axes, example, row, column)
                _badge(axes, number, (column - 0.33, row - 0.33), (0, 0))
    legend = [
        Patch(
            fc=colour,
            ec=PLAIN,
            label=f"{kind.name[:20]}: {amount(kind.reward)}{', ends' if kind.terminal else ''}",
        )
        for kind, colour in zip(scene.surfaces[:12], _surface_colours(scene), strict=False)
    ]
    figure.axes[across - 1].legend(
        handles=legend, loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False
    )


def _grid_close_up(scene: GridScene, example: Example, axes: Axes) -> None:
    world, row, column = scene.locate(example.index)
    spans = []
    for centre, length in zip((row, column), scene.worlds[world].shape, strict=True):
        start = max(0, min(centre - _CLOSE_CELLS // 2, length - _CLOSE_CELLS))
        spans.append(range(start, min(start + _CLOSE_CELLS, length)))
    _grid_cells(axes, scene, world, *spans)
    _grid_arrows(axes, example, row, column)


def _floor_plan(axes: Axes, policy: Policy, scene: FloorScene, window: tuple[slice, slice]) -> Any:
    """Walls, mask and criticality within a window of cells. Returns the heat map."""
    floor = scene.floor
    stride = scene.stride
    states = scene.states[1:-1, 1:-1][window]
    pixels = tuple(slice(span.start * stride, span.stop * stride) for span in window)
    cells = floor.cells[pixels]
    mask = scene.mask[pixels]
    left, bottom = floor.centre(pixels[0].start - 0.5, pixels[1].start - 0.5)

    def show(image: Array, side: float, **style: Any) -> Any:
        edges = (left, left + image.shape[1] * side, bottom, bottom + image.shape[0] * side)
        return axes.imshow(image, extent=edges, origin="lower", **style)

    assert policy.q is not None
    heat = np.full(states.shape, np.nan, np.float32)
    heat[states >= 0] = criticality_of(policy.q[states[states >= 0]])[0]
    scale = PowerNorm(0.6, 0, 0.75 * scene.robot.collision_penalty or None)
    size = stride * floor.resolution
    image = show(heat, size, cmap="YlOrRd", norm=scale, interpolation="nearest")
    cover = np.zeros((*cells.shape, 4), np.uint8)
    graded = np.maximum(mask, cells) > 0
    cover[graded] = (70, 130, 180, 0)
    cover[graded, 3] = 40 + np.maximum(mask, cells)[graded].astype(np.uint8)
    cover[cells == UNKNOWN] = (215, 218, 222, 255)
    cover[cells == OCCUPIED] = (28, 36, 48, 255)
    show(cover, floor.resolution)
    return image


def _floor_arrows(axes: Axes, example: Example, length: float) -> None:
    for pose, colour in ((example.other_pose, OTHER), (example.pose, CHOSEN)):
        if isinstance(pose, Pose):
            end = (pose.x + length * math.cos(pose.yaw), pose.y + length * math.sin(pose.yaw))
            _arrow(axes, (pose.x, pose.y), end, colour)


def _floor_overview(
    policy: Policy, scene: FloorScene, explanation: Explanation, figure: Any
) -> None:
    axes = figure.add_subplot(xlabel="x (m)", ylabel="y (m)")
    rows, columns = scene.states.shape
    image = _floor_plan(axes, policy, scene, (slice(0, rows), slice(0, columns)))
    figure.colorbar(image, ax=axes, shrink=0.7, label="criticality (metres of driving)")
    length = 0.045 * max(scene.floor.cells.shape) * scene.floor.resolution
    for number, example in enumerate(explanation, 1):
        axes.plot(*np.transpose(scene.route(example.index, 1e4)), ":", color=CHOSEN, linewidth=1)
        _floor_arrows(axes, example, length)
        side = example.pose.yaw - math.pi / 2 if example.pose else 0
        offset = (round(22 * math.cos(side)), round(22 * math.sin(side)))
        _badge(axes, number, scene.position(example.index), offset)
    goals = axes.plot(*np.transpose(scene.goals), "*", color="#14823b", markersize=15, label="goal")
    other = "best action" if explanation.checked else "worst action"
    legend = [
        Line2D([], [], color=CHOSEN, label="chosen action"),
        Line2D([], [], color=CHOSEN, linestyle=":", label="its route"),
        Line2D([], [], color=OTHER, label=other),
        *goals,
    ]
    if (scene.mask > 0).any():
        legend.append(Patch(color="steelblue", alpha=0.5, label="keep out"))
    axes.legend(handles=legend, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=5, frameon=False)


def _floor_close_up(policy: Policy, scene: FloorScene, example: Example, axes: Axes) -> None:
    size = scene.stride * scene.floor.resolution
    reach = max(_CLOSE_METRES, 5 * scene.robot.robot_radius, 4 * size)
    x, y = scene.position(example.index)
    centre = (int(pixel) // scene.stride for pixel in scene.floor.pixel(np.array(x), np.array(y)))
    cells = math.ceil(reach / size) + 1
    rows, columns = (slice(max(cell - cells, 0), cell + cells + 1) for cell in centre)
    _floor_plan(axes, policy, scene, (rows, columns))
    axes.plot(*np.transpose(scene.route(example.index, 2 * reach)), ":", color=CHOSEN)
    axes.add_patch(Circle((x, y), scene.robot.robot_radius, fill=False, ec=INK, lw=1.5))
    _floor_arrows(axes, example, 0.45 * reach)
    axes.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach))
    axes.tick_params(labelsize=8)
