"""A person's beliefs and their learning, for the terminal."""

from collections.abc import Mapping, Sequence

from trust_planner.people.export import Moment
from trust_planner.world.news import is_news

LEVELS = "▁▂▃▄▅▆▇█"
LINE_WIDTH = 60


def knows_text(knows: Mapping[str, float], dormant: Sequence[str] = ()) -> str:
    """A bar for each feature."""
    width = max(map(len, knows), default=0)
    lines = [
        f"  {name:{width}}  {chance:4.2f} {'█' * round(20 * chance):·<20}"
        + (" (dormant)" if name in dormant else "")
        for name, chance in knows.items()
    ]
    return "\n".join(lines) or "  (no features)"


def curves(moments: Sequence[Moment]) -> dict[str, list[float | None]]:
    """Each feature's chance before the first event and after each; None until it was met."""
    found: dict[str, list[float | None]] = {}
    for number, moment in enumerate(moments):
        for name, chance in moment.after.items():
            if is_news(name):  # it comes and goes, and the list of events has it
                continue
            if name not in found:
                found[name] = [*[None] * number, moment.before[name]]
            found[name].append(chance)
    return found


def history_text(moments: Sequence[Moment], last: int) -> str:
    """A line that draws each feature's course, then the last events and what each one moved."""
    lines = []
    drawn = curves(moments)
    width = max(map(len, drawn), default=0)
    for name, curve in drawn.items():
        count = min(len(curve), LINE_WIDTH)
        points = [curve[round(column * (len(curve) - 1) / (count - 1))] for column in range(count)]
        line = "".join(" " if point is None else LEVELS[min(7, int(8 * point))] for point in points)
        first = next(chance for chance in curve if chance is not None)
        lines.append(f"  {name:{width}}  {first:4.2f} {line} {curve[-1]:4.2f}")
    lines.append("")
    shown = moments[-last:] if last > 0 else moments
    if len(shown) < len(moments):
        lines.append(f"  ({len(moments) - len(shown):,} earlier events: --last 0 shows all)")
    width = max(len(moment.summary) for moment in shown)
    for moment in shown:
        moves = ", ".join(f"{name} {change:+.2f}" for name, change in moment.changes.items())
        time = f"{moment.time.astimezone():%Y-%m-%d %H:%M:%S}"
        lines.append(f"  {time}  {moment.summary:{width}}  {moves}".rstrip())
    return "\n".join(lines)
