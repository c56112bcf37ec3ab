"""Format 1 has no checksums. Its damage is found where the file says a thing twice."""

import sqlite3

import numpy as np

from trust_planner.errors import InputError
from trust_planner.people.event_log import EventLog, Snapshot
from trust_planner.people.events import WATCHED, Event, sort_key_of
from trust_planner.people.messages import KINDS
from trust_planner.people.plan_table import PlanTable
from trust_planner.people.plans import FollowedPlan


def audit(database: sqlite3.Connection) -> None:
    """Raise DatabaseError if a store, just upgraded from format 1, contradicts itself."""
    log = EventLog(database, lambda: 0)
    plans = PlanTable(database, lambda: 0.0)
    held = "SELECT person, domain FROM events UNION SELECT person, domain FROM snapshots"
    try:
        people = set(log.people())
        for person, domain in database.execute(held).fetchall():
            _require(person in people, "an event is of nobody")
            _check_replay(log, person, domain)
        for plan_id, phase in database.execute("SELECT id, phase FROM plans").fetchall():
            plan = plans.get(plan_id)
            _check_plan(plan, log)
            _require(phase == plan.phase, "a plan is in no known phase")
    except (InputError, ValueError, TypeError, LookupError, AttributeError, ArithmeticError):
        raise sqlite3.DatabaseError("a record cannot be read") from None


def _check_replay(log: EventLog, person: str, domain: str) -> None:
    stored = {snapshot.sort_key: snapshot for snapshot in log.snapshots(person, domain)}
    replayed = Snapshot()
    for event in log.events(person, domain):  # format 1 has no half-life, so nothing fades
        _require(event.context.domain == domain and _is_whole(event), "an event is garbled")
        replayed = Snapshot(event.sort_key, replayed.events + 1, event.applied_to(replayed.mind))
        if snapshot := stored.pop(event.sort_key, None):
            _require(_agree(snapshot, replayed), "a belief does not follow from its events")
    latest = log.latest(person, domain)
    _require(not stored and _agree(latest, replayed), "a belief has lost its events")


def _is_whole(event: Event) -> bool:
    if event.kind == WATCHED:
        return event.id == f"{event.plan_id}/{event.step}" and event.plan_id in event.sort_key
    return (
        event.kind in KINDS
        and event.sort_key.endswith(sort_key_of(event.stamp, event.id))
        and (event.likelihood is not None or event.feature in event.context.prior.features)
    )


def _agree(one: Snapshot, other: Snapshot) -> bool:
    return one[:2] == other[:2] and all(
        ours.features == theirs.features and np.allclose(ours.values, theirs.values, 0, 1e-10)
        for ours, theirs in zip(one.mind.parts, other.mind.parts, strict=True)
    )


def _check_plan(plan: FollowedPlan, log: EventLog) -> None:
    for transitions in (plan.route.transitions, plan.done):
        state = plan.route.start
        for transition in transitions:
            _require(
                state.issuperset(transition.removed), "a plan's steps do not follow one another"
            )
            state = transition.applied_to(state)
    _require(len(plan.stamps) == len(plan.done) + 1, "a plan has lost a step")
    for step, transition in enumerate(plan.done, 1):
        actions = {event.action for event in log.at_step(plan.id, step) if event.kind == WATCHED}
        _require(actions <= {transition.action}, "a step is not the one that was watched")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise sqlite3.DatabaseError(fault)
