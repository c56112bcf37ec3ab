"""What people have seen and heard, until the node has stored it.

This is the only part of the journal that names people. Any thread may call it.
"""

import json
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from trust_planner.execution.journal.file import Journal, JournalError
from trust_planner.people.messages import Feedback, Observation
from trust_planner.questions.answer import OpenQuestion
from trust_planner.service.requests import RecordRequest
from trust_planner.world.world import World


class Outbox:
    def __init__(self, journal: Journal) -> None:
        self.on_added: Callable[[], None] = lambda: None
        self._journal = journal
        self._lock = threading.RLock()
        """For what is in memory. It is never held while the disk is at work."""
        self._reports: dict[int, RecordRequest] = {}
        self._happened: dict[int, float] = {}
        """By `time.monotonic`."""
        self._outdated_rows: set[int] = set()
        """Those that have changed in memory, and are still to be changed on the disk."""
        self._has_traces = True
        """The write-ahead log may hold deleted rows."""
        for number, saved_at, text in journal.run("SELECT * FROM outbox ORDER BY number"):
            self._hold(number, _from_json(json.loads(text)), max(0.0, time.time() - saved_at))

    def __len__(self) -> int:
        return len(self._reports)

    def add(self, report: RecordRequest) -> None:
        """In a transaction."""
        row = [time.time() - report.age, json.dumps(_to_json(report))]
        number = self._journal.insert("INSERT INTO outbox (time, json) VALUES (?, ?)", row)
        self._journal.after_commit(partial(self._hold, number, report, report.age))

    def waiting(self) -> dict[int, RecordRequest]:
        """By number, oldest first, each with its present age."""
        with self._lock:
            now = time.monotonic()
            return {
                number: replace(report, age=now - self._happened[number])
                for number, report in self._reports.items()
            }

    def people(self) -> set[str]:
        reports = self.waiting().values()
        watchers = {person for report in reports for step in report.steps for person in step.people}
        return watchers | {told.person for report in reports for told in report.feedback}

    def remove(self, number: int) -> None:
        """Its row goes with the next `tidy`. A crash before that only sends it once more."""
        with self._lock:
            self._reports.pop(number, None)
            self._happened.pop(number, None)
            self._outdated_rows.add(number)

    def forget(self, people: Collection[str]) -> None:
        with self._lock:
            for number, report in list(self._reports.items()):
                steps = tuple(_without(step, people) for step in report.steps)
                feedback = tuple(told for told in report.feedback if told.person not in people)
                self._reports[number] = replace(report, steps=steps, feedback=feedback)
                self._outdated_rows.add(number)
                if report.feedback and not (steps or feedback):
                    self.remove(number)

    def tidy(self) -> None:
        """Bring the disk up to date, so that no id stays there. After an error, call it again."""
        with self._lock:
            rows = {number: self._reports.get(number) for number in self._outdated_rows}
        with suppress(JournalError):
            if rows:
                self._rewrite(rows)
            if self._has_traces:
                self._has_traces = not self._journal.erase_deleted()

    def _rewrite(self, rows: dict[int, RecordRequest | None]) -> None:
        with self._journal.transaction():
            for number, report in rows.items():
                if report:
                    text = json.dumps(_to_json(report))
                    self._journal.run("UPDATE outbox SET json = ? WHERE number = ?", [text, number])
                else:
                    self._journal.run("DELETE FROM outbox WHERE number = ?", [number])
        self._has_traces = True
        with self._lock:
            unchanged = [number for number in rows if rows[number] is self._reports.get(number)]
            self._outdated_rows.difference_update(unchanged)

    def _hold(self, number: int, report: RecordRequest, age: float) -> None:
        with self._lock:
            self._reports[number] = report
            self._happened[number] = time.monotonic() - age
        self.on_added()


def _without(step: Observation, people: Collection[str]) -> Observation:
    others = tuple(person for person in step.people if person not in people)
    return replace(step, people=others, unseen=not others)


def _to_json(report: RecordRequest) -> dict[str, Any]:
    return {
        "steps": [asdict(step) for step in report.steps],
        "feedback": [asdict(told) for told in report.feedback],
        "questions": report.questions,
        "world": report.world.to_json() if report.world else None,
    }


def _from_json(data: dict[str, Any]) -> RecordRequest:
    steps = (Observation(**step | {"people": tuple(step["people"])}) for step in data["steps"])
    return RecordRequest(
        steps=tuple(steps),
        feedback=tuple(Feedback(**told) for told in data["feedback"]),
        questions=tuple(OpenQuestion(*row) for row in data.get("questions", ())),
        world=World.from_json(data["world"]) if data["world"] else None,
    )
