"""What a manager asks of the last days: errands done, time lost by place, and questions."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from trust_planner.execution.journal.entries import Entry, read_entries
from trust_planner.execution.journal.history import LONG_WAIT

DAYS = 7
PLACES = 10


@dataclass
class LostTime:
    """In seconds."""

    waiting: float = 0.0
    failed_steps: float = 0.0
    slow_steps: float = 0.0

    @property
    def total(self) -> float:
        return self.waiting + self.failed_steps + self.slow_steps


class WorkFigures(NamedTuple):
    outcomes: dict[date, Counter[str]]
    """By local day, the latest first."""
    lost: list[tuple[str, LostTime]]
    """By place, the worst first."""
    questions: list[tuple[str, int]]
    """By kind, the commonest first."""


def work_figures(journal: Path) -> WorkFigures:
    days = [date.today() - timedelta(back) for back in range(DAYS)]
    since = datetime.combine(days[-1], time()).timestamp()
    kinds = ("ended", "asked", "waiting", "failed", "started", "done")
    entries = read_entries(journal, kinds=kinds, since=since)
    outcomes: dict[date, Counter[str]] = defaultdict(Counter, {days[0]: Counter()})
    for entry in entries:
        if entry.kind == "ended":
            outcomes[date.fromtimestamp(entry.time)][entry.details["status"]] += 1
    lost = [(place, times) for place, times in _lost_time(entries).items() if times.total >= 1]
    lost.sort(key=lambda row: -row[1].total)
    questions = Counter(entry.text for entry in entries if entry.kind == "asked")
    by_day = dict(sorted(outcomes.items(), reverse=True))
    return WorkFigures(by_day, lost[:PLACES], questions.most_common())


def _lost_time(entries: list[Entry]) -> dict[str, LostTime]:
    """A step's time counts at the place where it began, and a wait within it counts once."""
    durations = defaultdict(list)
    for entry in entries:
        if entry.kind == "done":
            durations[entry.action].append(entry.seconds)
    usual = {action: median_low(seconds) for action, seconds in durations.items()}
    lost: dict[str, LostTime] = defaultdict(LostTime)
    origin = ""
    waited = 0.0
    for entry in entries:
        if entry.kind == "started":
            origin = entry.place
            waited = 0.0
        elif entry.kind == "waiting":
            lost[entry.place].waiting += entry.seconds
            waited += entry.seconds
        elif entry.kind == "failed":
            lost[entry.place].failed_steps += max(0.0, entry.seconds - waited)
        elif entry.kind == "done":
            delay = entry.seconds - waited - usual[entry.action]
            if delay > LONG_WAIT:
                lost[origin].slow_steps += delay
    return lost
