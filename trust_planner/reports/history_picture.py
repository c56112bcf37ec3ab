"""A person's learning as a chart."""

import io
import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from trust_planner.people.events import WATCHED
from trust_planner.people.export import Moment
from trust_planner.reports.history import curves

MOST_NAMED_EVENTS = 24
MOST_MARKED_EVENTS = 200


def history_picture(person: str, domains: Mapping[str, Sequence[Moment]], kind: str) -> bytes:
    """A chart for each domain, in a file of this kind: png, svg or pdf."""
    with rc_context({"text.parse_math": False, "font.size": 9}):
        figure = Figure(figsize=(10, 5 * len(domains)), dpi=120, layout="constrained")
        for row, (domain, moments) in enumerate(domains.items(), 1):
            axes = figure.add_subplot(len(domains), 1, row)
            axes.set_title(
                f"What {person} knows of the robot, in the domain '{domain}'", loc="left"
            )
            _draw(axes, moments)
        file = io.BytesIO()
        figure.savefig(file, format=kind)
    return file.getvalue()


def _draw(axes: Axes, moments: Sequence[Moment]) -> None:
    handles = []
    names = []
    for number, (name, curve) in enumerate(curves(moments).items()):
        style = "-" if number < 10 else "--"  # the colours repeat after ten
        handles += axes.plot(np.array(curve, dtype=float), style, linewidth=2)
        names.append(name)
    said = [number for number, moment in enumerate(moments, 1) if moment.event.kind != WATCHED]
    if said and len(moments) <= MOST_MARKED_EVENTS:
        marks = [axes.axvspan(number - 1, number, color="0.92", linewidth=0) for number in said]
        handles.append(marks[0])  # type: ignore[arg-type]
        names.append("feedback, or being told")
    first, last = (
        f"{moment.time.astimezone():%Y-%m-%d %H:%M}" for moment in (moments[0], moments[-1])
    )
    axes.set(xlim=(0, len(moments)), ylim=(-0.02, 1.02), ylabel="chance that they know it")
    axes.set_xlabel(f"{len(moments):,} events, from {first} to {last}")
    if len(moments) <= MOST_NAMED_EVENTS:
        labels = ["at first", *(textwrap.shorten(moment.summary, 48) for moment in moments)]
        axes.set_xticks(range(len(labels)), labels, rotation=35, ha="right", rotation_mode="anchor")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y", color="0.85")
    axes.spines[["top", "right"]].set_visible(False)
    if handles:
        axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
