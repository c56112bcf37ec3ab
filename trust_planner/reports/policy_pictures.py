"""Critical states as PNG: the whole explanation, one example, or the curve of estimated value."""

import textwrap
import warnings
from collections.abc import Sequence
from functools import partial
from io import BytesIO
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from trust_planner.policies.explanation import Example, Explanation, amount
from trust_planner.policies.load import Source
from trust_planner.policies.model import Array
from trust_planner.policies.policy import Policy
from trust_planner.policies.verdict import Verdict
from trust_planner.reports.policy_colours import CHOSEN, GOOD, INK, OTHER, PLAIN, outcome_colour
from trust_planner.reports.policy_text import title
from trust_planner.reports.policy_views import Panel, Section, overview_of, panels_of, state_panel

MAX_CLOSE_UPS = 12
"""In the picture of the whole explanation."""
_WIDTH = 11
_MAX_BARS = 9
_STYLE: Any = {
    "text.parse_math": False,  # a $ in a user's name is a dollar sign
    "axes.titlesize": 10,
    "axes.edgecolor": PLAIN,
    "text.color": INK,
}


def explanation_png(source: Source, explanation: Explanation) -> bytes:
    """The overview where the source has one, else each example; then the curve."""
    overview = overview_of(source, explanation)
    opening = [*explanation.opening, explanation.gate.sentence if explanation.gate else ""]
    sections = [_words(opening)] if explanation.performance else []
    sections += filter(None, (_returns(explanation), overview))
    sections += [
        _example(source, example, f"{number}. {example.sentence}")
        for number, example in enumerate(explanation[:MAX_CLOSE_UPS], 1)
        if not overview
    ]
    if overview:
        sections.append(
            _words(
                [
                    f"{number}. {example.sentence}"
                    for number, example in enumerate(explanation[:MAX_CLOSE_UPS], 1)
                ]
            )
        )
    if curve := _curve(explanation):
        sections.append(curve)
    return _png([*sections, _words(explanation.notes or [""])], title(explanation))


def example_png(source: Source, example: Example, caption: bool = True) -> bytes:
    """One example alone. It has no number, so a study may show the examples in any order."""
    notes = [_words(source.notes)] if caption and source.notes else []
    return _png([_example(source, example, example.sentence if caption else ""), *notes])


def state_png(policy: Policy, example: Example, answered: bool) -> bytes:
    """The state alone, for a phone. Unless it is `answered`, nothing in it shows the action."""

    def draw(figure: Any) -> None:
        state_panel(policy, example, answered)(figure.add_subplot())

    return _png([(draw, 3.6)], width=4.6)


def overview_png(source: Source, explanation: Explanation) -> bytes | None:
    overview = overview_of(source, explanation)
    return _png([overview]) if overview else None


def returns_png(explanation: Explanation) -> bytes | None:
    returns = _returns(explanation)
    return _png([returns]) if returns else None


def curve_png(explanation: Explanation) -> bytes | None:
    curve = _curve(explanation)
    return _png([curve]) if curve else None


def _png(sections: Sequence[Section], heading: str = "", width: float = _WIDTH) -> bytes:
    heights = [height for _, height in sections]
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width, sum(heights) + 0.4 * bool(heading)), layout="constrained")
        if heading:
            figure.suptitle(heading[:100], weight="bold")
        slots = figure.add_gridspec(len(sections), 1, height_ratios=heights)
        for row, (draw, _) in enumerate(sections):
            draw(figure.add_subfigure(slots[row]))
        picture = BytesIO()
        figure.savefig(picture, format="png", dpi=100, metadata={"Software": None})
    return picture.getvalue()


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, 135, max_lines=12)


def _words(paragraphs: Sequence[str]) -> Section:
    lines = [line for paragraph in paragraphs for line in _wrapped(paragraph)]

    def draw(figure: Any) -> None:
        figure.text(0.02, 0.5, "\n".join(lines), va="center", linespacing=1.5)

    return draw, 0.1 + 0.24 * len(lines)


def _example(source: Source, example: Example, caption: str) -> Section:
    panels = panels_of(source, example)
    lines = _wrapped(caption)
    is_certain = max(example.action_probabilities, default=1) == 1
    is_rated = is_certain and bool(example.action_values) and example.pose is None
    bars: list[Panel] = [partial(_bars, example, is_rated)]
    if panels and is_certain and not example.action_values:  # one full bar says nothing new
        bars = []

    def draw(figure: Any) -> None:
        order: list[Panel] = [*panels[:1], *bars, *panels[1:]]
        for panel, axes in zip(
            order, figure.subplots(1, len(order), squeeze=False)[0], strict=True
        ):
            panel(axes)
        if lines:
            figure.suptitle("\n".join(lines), x=0.02, ha="left", fontsize=10)

    count = min(len(example.action_names), _MAX_BARS)
    return draw, (2.8 if panels else 0.8 + 0.25 * count) + 0.2 * len(lines)


def _bars(example: Example, is_rated: bool, axes: Any) -> None:
    """The chance of each action; or where the choice is certain, how the policy rates each."""
    chances = np.array(example.action_probabilities)
    names = example.action_names
    chosen = names.index(example.action) if example.action in names else int(chances.argmax())
    labels = [f"{chance:.0%}" for chance in chances]
    if is_rated:
        values = np.array(example.action_values, np.float64)
        gaps = np.nanmax(values) - values
        chances = np.nan_to_num(1 - 0.9 * gaps / (np.nanmax(gaps) or 1))
        labels = list(map(_rating_label, gaps))
    colours = [OTHER if name == example.other_action else PLAIN for name in names]
    colours[chosen] = CHOSEN
    marked = np.array([colour != PLAIN for colour in colours])
    kept = np.sort(np.argsort(-chances - marked, kind="stable")[:_MAX_BARS])
    bars = axes.barh(range(len(kept)), chances[kept], color=[colours[index] for index in kept])
    axes.bar_label(bars, [labels[index] for index in kept], padding=3, fontsize=9)
    axes.set_yticks(range(len(kept)), [names[index][:48] for index in kept])
    for label, index in zip(axes.get_yticklabels(), kept, strict=True):
        label.set_color(colours[index] if marked[index] else INK)
    axes.set(xlim=(0, 1.15), xticks=[0, 0.5, 1], title=example.probabilities_are)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    if is_rated:
        axes.set(xlim=(0, 1.3), xticks=[], title="how the policy itself rates each action")
    axes.spines[["top", "right"]].set_visible(False)
    axes.invert_yaxis()


def _rating_label(gap: float) -> str:
    """Not "best": a faulty policy rates highest the very action that crashes."""
    if np.isnan(gap):
        return "not open"
    return f"−{amount(gap)}" if gap else "its top"


def _returns(explanation: Explanation) -> Section | None:
    """Each run's score, marked by its outcome. In a contrast, a panel for each policy."""
    policies = [
        (name, np.array(returns), verdict)
        for name, returns, verdict in (
            (explanation.policy, explanation.returns, explanation.verdict),
            (explanation.other_policy, explanation.other_returns, explanation.other_verdict),
        )
        if verdict
    ]

    def draw(figure: Any) -> None:
        panels = figure.subplots(len(policies), 1, sharex=True, sharey=True, squeeze=False)[:, 0]
        for axes, (name, returns, verdict) in zip(panels, policies, strict=True):
            _draw_returns(axes, returns, verdict)
            if explanation.other_policy:
                axes.set_title(name[:60], loc="left")
        panels[-1].set_xlabel("run")

    return (draw, 2.0 * len(policies)) if policies else None


def _draw_returns(axes: Any, returns: Array, verdict: Verdict) -> None:
    size = 7 if len(returns) <= 200 else 4
    failed = [number for kind in verdict.kinds for number in kind.episodes]
    sound = np.setdiff1d(np.arange(len(returns)), failed)
    if len(sound):
        axes.plot(sound, returns[sound], ".", color=GOOD, markersize=size, label="no failure")
    harm_markers = cycle("XvP^")
    time_out_markers = cycle("os")
    for kind in verdict.kinds:
        if kind.episodes:
            axes.plot(
                kind.episodes,
                returns[list(kind.episodes)],
                next(time_out_markers if kind.is_time_out else harm_markers),
                color=outcome_colour(True, kind.is_time_out),
                fillstyle="none" if kind.is_time_out else "full",
                markersize=size + 2,
                label=kind.name[:30].lstrip("_"),
            )
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    axes.set_ylabel("points")
    axes.margins(y=0.15)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)


def _curve(explanation: Explanation) -> Section | None:
    values = [explanation.uninformed_value, *(example.estimated_value for example in explanation)]
    known = [(shown, value) for shown, value in enumerate(values) if value is not None]

    def draw(figure: Any) -> None:
        axes = figure.add_subplot(xlabel="examples shown", ylabel="estimated value")
        axes.plot(*zip(*known, strict=True), "o-", color=CHOSEN, label="what the person expects")
        best = explanation.optimal_value
        if best is not None:
            axes.axhline(best, color=INK, linestyle="--", label=f"the best policy: {amount(best)}")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)

    return (draw, 2.8) if len(known) > 1 else None
