"""The plan report's charts, as PNG."""

from collections.abc import Collection, Mapping, Sequence
from io import BytesIO
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from trust_planner.execution.mapping import Drive
from trust_planner.execution.mapping import Mapping as Places
from trust_planner.planning.plan import Plan
from trust_planner.reports.plan_text import sentences

if TYPE_CHECKING:
    from trust_planner.reports.plan_steps import Learned

COLOURS = {"optimal": "#0072b2", "explicable": "#d55e00", "active": "#009e73", "spoken": "#cc79a7"}
_MARKERS = {"optimal": "s", "explicable": "^", "active": "o", "spoken": "D"}
_NAMED_PLACES = 20
_PLACE_LABEL: dict[str, Any] = {"textcoords": "offset points", "fontsize": 8, "parse_math": False}


def belief_chart(learning: Mapping[str, Sequence["Learned"]], features: Sequence[str]) -> bytes:
    """The chance that the person knows each feature, step by step, with a panel for each plan."""
    figure, panels = _panels(learning, 2.6, sharey=True)
    for name, axes in panels.items():
        moments = learning[name]
        for index, feature in enumerate(features):
            chances = [moment.knows[feature] for moment in moments]
            style = ("-", "--", ":")[index // 10 % 3]
            [line] = axes.plot(chances, linestyle=style, label=f" {feature}")
            told = [step for step, moment in enumerate(moments) if feature in moment.told]
            axes.plot(told, [chances[step] for step in told], "o", color=line.get_color())
        axes.set(ylim=(-0.03, 1.05))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.25)
    figure.supxlabel("steps watched", fontsize="medium")
    figure.supylabel("chance of knowing it", fontsize="medium")
    handles = axes.get_legend_handles_labels()
    for label in figure.legend(*handles, loc="outside right upper", frameon=False).get_texts():
        label.set_parse_math(False)
    return _png(figure)


def routes_chart(plans: Mapping[str, Plan], mapping: Places, phrases: Mapping[str, str]) -> bytes:
    """Each plan's route over the mapping's places, with the number of the step that gets there."""
    figure, panels = _panels(plans, 3.3, sharex=True, sharey=True)
    for name, axes in panels.items():
        for origin, other in mapping.routes:
            xs, ys, _ = zip(mapping.places[origin], *mapping.path(origin, other), strict=True)
            axes.plot(xs, ys, color="#e4e8ee", linewidth=6, zorder=0)
        xs, ys, _ = zip(*mapping.places.values(), strict=True)
        axes.plot(xs, ys, "o", color="#b6bec9")
        arrivals: dict[str, list[str]] = {}
        for number, action in enumerate(plans[name].actions, 1):
            drive = mapping.motion(action).does
            if isinstance(drive, Drive):
                if drive.origin and not arrivals:
                    arrivals[drive.origin] = ["start"]
                arrivals.setdefault(drive.to, []).append(str(number))
        for start, end in pairwise(mapping.route(plans[name].actions)):
            arrow = {"arrowstyle": "-|>", "color": COLOURS[name], "lw": 2, "shrinkB": 4}
            axes.annotate("", end[:2], start[:2], arrowprops=arrow)
        is_small = len(mapping.places) <= _NAMED_PLACES
        for place in mapping.places if is_small else arrivals:
            words = phrases.get(place, place).removeprefix("the ") if is_small else ""
            label = f"{words}\n{', '.join(arrivals.get(place, ()))}".strip()
            axes.annotate(label, mapping.places[place][:2], (4, 4), **_PLACE_LABEL)
        axes.margins(0.16)
        axes.set_aspect("equal")
        axes.set_axis_off()
    return _png(figure)


def loss_chart(plans: Mapping[str, Plan], sentence_price: float) -> bytes:
    """What each plan's loss is made of."""
    figure = Figure(figsize=(6.5, 2.2), layout="constrained")
    axes = figure.subplots()
    surprise = np.array([plan.surprise for plan in plans.values()])
    words = sentence_price * np.array([sentences(plan) for plan in plans.values()])
    detour = np.array([plan.loss for plan in plans.values()]) - surprise - words
    axes.barh(list(plans), surprise, color="#cc3311", label="surprise")
    axes.barh(list(plans), words, left=surprise, color="#7aa6e0", label="sentences")
    axes.barh(list(plans), detour, left=surprise + words, color="#586272", label="detour")
    axes.use_sticky_edges = False
    axes.set(xlabel="loss (less is better)", xlim=(0, None))
    axes.invert_yaxis()
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False)
    return _png(figure)


def trade_chart(plans: Mapping[str, Plan], chosen: Plan, cost_weight: float) -> bytes:
    """Cost against explicability, with the line on which a plan would tie with the chosen one."""
    figure = Figure(figsize=(6.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for size, (name, plan) in zip((17, 13, 9, 6), plans.items(), strict=False):
        point = plan.cost, plan.explicability or 0
        axes.plot(*point, _MARKERS[name], markersize=size, color=COLOURS[name], label=name)
    axes.margins(0.25)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    axes.axline(
        (chosen.cost, chosen.explicability or 0),
        slope=cost_weight,
        color="#586272",
        linestyle=":",
        label="as good as the chosen plan",
    )
    axes.set(xlabel="cost (left is better)", ylabel="explicability (up is better)")
    axes.grid(alpha=0.25)
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False, markerscale=0.7)
    return _png(figure)


def _panels(names: Collection[str], height: float, **shared: Any) -> tuple[Figure, dict[str, Axes]]:
    rows = (len(names) + 1) // 2
    figure = Figure(figsize=(10, height * rows), layout="constrained")
    grid = figure.subplots(rows, min(2, len(names)), squeeze=False, **shared).ravel()
    for axes in grid[len(names) :]:
        axes.remove()
    panels = dict(zip(names, grid, strict=False))
    for name, axes in panels.items():
        axes.set_title(f"{name} plan", color=COLOURS[name])
    return figure, panels


def _png(figure: Figure) -> bytes:
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=130)
    return buffer.getvalue()
