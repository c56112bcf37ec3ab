"""Turning a state file of format 1, which was JSON, into a journal."""

import json
import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from trust_planner.errors import InputError
from trust_planner.execution.journal.errands import ErrandQueue, ErrandRecord
from trust_planner.execution.journal.facts import FactQueue, PostedFacts
from trust_planner.execution.journal.file import SQLITE_HEADER, START_ANEW, Journal, JournalError
from trust_planner.execution.journal.outbox import Outbox
from trust_planner.execution.situation import Situation, StepUnderWay, Timer
from trust_planner.files import read_text
from trust_planner.people.messages import Feedback, Observation
from trust_planner.scenario.scenario import Scenario
from trust_planner.service.requests import RecordRequest
from trust_planner.world.news import witness_event_id
from trust_planner.world.world import World, WorldChange


def is_state_file(path: Path) -> bool:
    """Whether it holds anything, and is no SQLite file."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(SQLITE_HEADER)) not in (b"", SQLITE_HEADER)


def upgrade_state_file(old: Path, new: Path, scenario: Scenario, ros_time: float) -> None:
    """The paths may be the same. The old file stays as it is until the journal is whole.

    Format 1's timers went by the ROS clock, whose present reading is `ros_time`.
    """
    draft = Path(f"{new}.upgrade")
    try:
        _remove(draft)
        with closing(Journal(draft)) as journal, journal.transaction():
            _fill(journal, json.loads(read_text(old)), scenario, ros_time)
        draft.replace(new)
        _sync(new.parent)
        if old != new:
            old.unlink()
        Path(f"{old}.new").unlink(missing_ok=True)  # format 1's draft, which may name people
    except OSError as error:
        raise JournalError(f"{new}: cannot be written: {error.strerror}.") from None
    except (InputError, ValueError, LookupError, TypeError) as error:
        cause = error if isinstance(error, InputError) else "it is no executor's state."
        raise InputError(f"{old}: cannot be used: {cause} {START_ANEW}") from None
    finally:
        _remove(draft)


def _fill(journal: Journal, saved: dict[str, Any], scenario: Scenario, ros_time: float) -> None:
    if saved["format"] != 1:
        raise InputError("it is of another release.")
    memory = saved["memory"]
    if set(memory["start"]) != scenario.start:
        raise InputError("the problem's start has changed since it was written.")
    situation = _situation(saved, scenario, clock_shift=journal.now() - ros_time)
    journal.set_value("start", memory["start"])
    journal.set_value("situation", situation.to_json())
    errands = ErrandQueue(journal, scenario)
    for errand in saved["inbox"]["orders"]:
        errands.insert(ErrandRecord(**errand))
    facts = FactQueue(journal, scenario, print)
    for change, lapses_after in saved["inbox"]["posted"]:
        facts.save(PostedFacts(_change(change), lapses_after, frozenset()))
    outbox = Outbox(journal)
    for report in _reports(saved["planner"], situation.world):
        outbox.add(report)


def _situation(saved: dict[str, Any], scenario: Scenario, clock_shift: float) -> Situation:
    memory = saved["memory"]
    world = World(scenario.start)
    for change in memory["changes"]:
        world = world.changed(scenario, _change(change))
    return Situation(
        world=world,
        place=memory["place"],
        step=StepUnderWay(**memory["step"]) if memory["step"] else None,
        timers=tuple(Timer(due + clock_shift, *rest) for due, *rest in memory["lapses"]),
        plan_id=saved["planner"]["plan_id"],
        steps_done=saved["planner"]["steps_done"],
    )


def _change(row: list[Any]) -> WorldChange:
    add_facts, drop_facts, goal, news, news_name, _ = row
    return WorldChange(tuple(add_facts), tuple(drop_facts), goal, news, news_name)


def _reports(planner: dict[str, Any], world: World) -> Iterator[RecordRequest]:
    """The node had not confirmed these. It never confirmed a step that nobody saw."""
    plan_id = planner["plan_id"]
    for number, action, people, stamp in planner["unconfirmed"]:
        if not people:
            step = Observation(
                plan_id=plan_id, step=number, action=action, unseen=True, stamp=stamp
            )
            yield RecordRequest(steps=(step,))
    for kind, fields, _ in planner["outbox"]:
        if kind == "observe":
            yield RecordRequest(steps=(Observation(**fields),))
        else:
            yield RecordRequest(feedback=(Feedback(**fields),))
    for name, witnesses in planner["witnesses"].items():
        told = tuple(
            Feedback(kind="told", person=person, feature=name, id=witness_event_id(name))
            for person in witnesses
        )
        yield RecordRequest(feedback=told, world=world)


def _remove(database: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{database}{suffix}").unlink(missing_ok=True)


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
