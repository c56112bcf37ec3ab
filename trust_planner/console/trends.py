"""Whether the robot is becoming better understood: surprise, sentences and detours over time."""

import math
import operator
import random
from collections import defaultdict
from datetime import datetime, timedelta
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from trust_planner.console.site import Site
from trust_planner.people.clock import SECOND
from trust_planner.people.event_log import SNAPSHOT_EVERY
from trust_planner.people.events import WATCHED
from trust_planner.people.fading import replay
from trust_planner.people.overview import Tally

_PERIODS = {
    "second": 1,
    "10 seconds": 10,
    "minute": 60,
    "10 minutes": 600,
    "hour": 3600,
    "day": 86400,
    "week": 7 * 86400,
    "30 days": 30 * 86400,
    "year": 365 * 86400,
}
_QUARTER_HOUR = 900
_MOST_PERIODS = 40
_MOST_STRETCHES = 150  # of 32 events each
_MOST_PLANS = 200
_PLANNING_SECONDS = 2.0


class Trend(NamedTuple):
    title: str
    unit: str
    note: str
    points: list[tuple[datetime, float]]
    joined: bool = True


def trends(site: Site, domain: str) -> list[Trend]:
    with site.reading() as store:
        span = store.overview.span(domain)
        if not span:
            return []
        seconds = (span[1] - span[0]) / SECOND
        period = next(
            (name for name, duration in _PERIODS.items() if seconds < _MOST_PERIODS * duration),
            "year",
        )
        # Every time zone's midnight lies on a quarter of an hour.
        length = math.gcd(_PERIODS[period], _QUARTER_HOUR) * SECOND
        start = span[0] - span[0] % length
        parts = store.overview.tallies(domain, start, length)
        stretches = store.overview.stretches(domain)
        plans = [store.plans.get(plan_id) for plan_id in store.overview.started_plans(_MOST_PLANS)]
        plans = [
            plan
            for plan in plans
            if (scenario := site.scenario(plan.route.ref)) and scenario.domain_name == domain
        ]

    first_midnight = _local(span[0]).replace(hour=0, minute=0, second=0, microsecond=0)

    def period_of(stamp: int) -> datetime:
        """By the local clock, so that a day ends at its midnight."""
        duration = timedelta(seconds=_PERIODS[period])
        return first_midnight + (_local(stamp) - first_midnight) // duration * duration

    by_period = defaultdict[datetime, Tally](Tally)
    for number, tally in parts.items():
        time = period_of(start + number * length)
        by_period[time] = Tally(*map(operator.add, by_period[time], tally))
    tallies = sorted(by_period.items())
    sample = random.Random(0).sample(stretches, min(len(stretches), _MOST_STRETCHES))
    surprises = defaultdict(list)
    for person, after in sample:
        for stamp, surprise in _surprises(site, person, domain, after):
            if stamp >= start:
                surprises[period_of(stamp)].append(surprise)
    share = ""
    if len(sample) < len(stretches):
        share = f", in a random {len(sample) / len(stretches):.0%} of the events"
    detours = sorted(site.do(lambda responder: list(responder.detours(plans, _PLANNING_SECONDS))))
    return [
        Trend(
            "Surprise, estimated",
            "per step watched, 0 to 1",
            "How little the model says that people expected each step. "
            f"The mean for each {period}{share}.",
            [(time, fmean(values)) for time, values in sorted(surprises.items())],
        ),
        Trend(
            "Surprise, as reported",
            "per 100 steps watched",
            f"Taps on “that surprised me” and other ratings, added up for each {period}.",
            [
                (time, 100 * tally.surprise / tally.watched)
                for time, tally in tallies
                if tally.watched
            ],
        ),
        Trend(
            "Sentences",
            "per 100 steps watched",
            f"Features that someone was told, counted for each {period}.",
            [(time, 100 * tally.told / tally.watched) for time, tally in tallies if tally.watched],
        ),
        Trend(
            "Cost of detours",
            "% above the least cost",
            f"A dot for each of the last {len(detours)} plans. The store keeps plans for a day. "
            "On a large task the least cost is an estimate.",
            [(_local(stamp), 100 * extra) for stamp, extra in detours],
            joined=False,
        ),
    ]


def _surprises(site: Site, person: str, domain: str, after: str) -> list[tuple[int, float]]:
    """The stamp of each step that was watched in one stretch, and 1 − its expectedness."""
    with site.reading() as store:
        mind = store.log.snapshot_until(person, domain, after).mind
        events = list(islice(store.log.events(person, domain, after), SNAPSHOT_EVERY))
    return [
        (event.stamp, 1 - float(before.belief(event.context.prior).mean(event.likelihood)))
        for event, before, _ in replay(events, mind, after)
        if event.kind == WATCHED and event.likelihood
    ]


def _local(stamp: int) -> datetime:
    return datetime.fromtimestamp(stamp / SECOND)
