"""Finding out whether a robot that has no plan will have one when facts lapse."""

from trust_planner.execution.logbook import Logbook

MAX_TRIED = 8
"""Times at which facts lapse. Each costs a search, so of any more only the last is tried."""


def first_lapse_that_helps(logbook: Logbook, within: float) -> float | None:
    """Its time by the journal's clock. Raises PlannerUnavailableError."""
    situation = logbook.situation
    latest = logbook.journal.now() + within
    times = sorted({timer.due for timer in situation.timers if timer.due <= latest})
    del times[MAX_TRIED - 1 : -1]
    for due in times:
        lapsed, _ = situation.changed(logbook.base, situation.lapses(due))
        if logbook.planner.has_plan(lapsed.world):
            return due
    return None
