"""Replaying a person's events, with what they forget between one and the next."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from operator import itemgetter

from trust_planner.belief.learning import BeliefSettings
from trust_planner.belief.mind import Mind
from trust_planner.people.clock import SECOND, UNSET
from trust_planner.people.events import Event, time_in
from trust_planner.world.news import without_stale_news

DAY = 86400 * SECOND


def whole_days(since: int, until: int) -> int:
    """Between two store times. A clock that was not set measures none."""
    return max(0, (until - since) // DAY) if since >= UNSET else 0


def faded(mind: Mind, settings: BeliefSettings, since: int, until: int) -> Mind:
    days = whole_days(since, until)
    if not days or settings.half_life is None:
        return mind
    return mind.believing(settings.faded(mind.belief(settings.prior), days))


def is_set_back(stamp: int, sort_key: str) -> bool:
    """Whether an event's clock was set, and yet far behind that of earlier ones."""
    return UNSET <= stamp < time_in(sort_key) - DAY


def replay(
    events: Iterable[Event], mind: Mind, sort_key: str = ""
) -> Iterator[tuple[Event, Mind, Mind]]:
    """Each event after that sort key, with the mind just before it and just after it."""
    events = list(events)
    since = time_in(sort_key or "0")
    set_back = [
        (number, event.stamp)
        for number, event in enumerate(events)
        if is_set_back(event.stamp, event.sort_key)
    ]
    for number, event in enumerate(events):
        time = time_in(event.sort_key)
        until = time
        if time - since >= DAY:
            # If the clock went back into this gap later, the rest of the gap was its error.
            later = set_back[bisect_right(set_back, number, key=itemgetter(0)) :]
            until = min(time, next((stamp for _, stamp in later if stamp >= since), time))
        before = faded(mind, event.context, since, until)
        mind = without_stale_news(event.applied_to(before), event.context.prior)
        since = time
        yield event, before, mind
