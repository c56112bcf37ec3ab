"""The plan report's charts, as PNG."""

from collections.abc import Mapping
from io import BytesIO

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from trust_planner.planning.plan import Plan

COLOURS = {"optimal": "#0072b2", "explicable": "#d55e00", "active": "#009e73", "spoken": "#cc79a7"}
_MARKERS = {"optimal": "s", "explicable": "^", "active": "o", "spoken": "D"}


def belief_chart(plans: Mapping[str, Plan]) -> bytes:
    """The chance that the person knows each feature, step by step, with a panel for each plan."""
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    panels = figure.subplots(1, len(plans), sharey=True, squeeze=False)[0]
    for axes, (name, plan) in zip(panels, plans.items(), strict=True):
        history = [plan.belief_before.knows, *(step.knows or {} for step in plan.steps)]
        for index, feature in enumerate(plan.knows):
            chances = [knows[feature] for knows in history if knows]
            axes.plot(chances, marker=".", linestyle=("-", "--")[index // 10], label=f" {feature}")
        axes.set_title(f"{name} plan", color=COLOURS[name])
        axes.set(xlabel="steps watched", ylim=(-0.03, 1.03))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.25)
    panels[0].set_ylabel("chance that the person knows it")
    legend = panels[-1].legend(loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False)
    for label in legend.get_texts():
        label.set_parse_math(False)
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


def _png(figure: Figure) -> bytes:
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=130)
    return buffer.getvalue()
