"""One figure over time, as PNG."""

from collections.abc import Sequence
from datetime import datetime
from io import BytesIO

from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure

from trust_planner.reports.plan_charts import COLOURS


def trend_chart(points: Sequence[tuple[datetime, float]], label: str, joined: bool) -> bytes:
    figure = Figure(figsize=(4.6, 2.5), layout="constrained")
    axes = figure.subplots()
    times, values = zip(*points, strict=True)
    days = date2num(times)  # type: ignore[no-untyped-call]
    axes.plot(days, values, "o-" if joined else "o", color=COLOURS["optimal"], clip_on=False)
    margin = max(0.04 * (max(days) - min(days)), 5 / 86400)
    axes.set(xlim=(min(days) - margin, max(days) + margin), ylim=(0, 1.15 * max(values) or 1))
    axes.set_ylabel(label)
    ticks = AutoDateLocator(minticks=2, maxticks=6)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(ticks)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(ticks))  # type: ignore[no-untyped-call]
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    picture = BytesIO()
    figure.savefig(picture, format="png", dpi=130)
    return picture.getvalue()
