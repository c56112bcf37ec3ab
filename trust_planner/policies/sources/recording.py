"""One topic's messages as rows of numbers: all those of a bag, or the latest of a live topic."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from trust_planner.errors import InputError
from trust_planner.policies.model import Array
from trust_planner.policies.sources.messages import JointValue, Topic, joint_columns, joint_names


@dataclass(frozen=True)
class Columns:
    """Which of a topic's numbers make up a row. Those of a bag say how to read the live topic."""

    joint_values: tuple[JointValue, ...] = ()
    """In order, where the messages name joints."""
    unmeasured: tuple[int, ...] = ()
    """Otherwise: the places of the numbers that are left out, since they are always NaN."""


@dataclass(frozen=True, eq=False)
class TopicTable:
    times: Array
    rows: Array
    names: list[str]
    columns: Columns
    notes: list[str]


@dataclass(eq=False)
class TopicRecording:
    """Collects a topic's messages from a bag."""

    topic: Topic
    size: int = 0
    """In bytes."""
    _times: list[int] = field(default_factory=list)
    _rows: list[Array] = field(default_factory=list)
    _names: list[str] = field(default_factory=list)
    _joint_places: dict[JointValue, int] = field(default_factory=dict)
    _places: list[Array] = field(default_factory=list)
    """For each message that names joints, the column of each of its numbers."""

    @property
    def joints(self) -> set[str]:
        return {value.joint for value in self._joint_places}

    def add(self, time: int, message: Any) -> None:
        if joint_names(message) is None:
            numbers = self._plain_numbers(message)
        else:
            values = self.topic.joint_values(message)
            if not values:
                return
            known = self._joint_places
            self._places.append(np.array([known.setdefault(key, len(known)) for key in values]))
            numbers = np.array(list(values.values()))
        self._times.append(time)
        self._rows.append(numbers)
        self.size += numbers.nbytes

    def table(self, joints: Sequence[str]) -> TopicTable:
        """A row for each message from the first by which every number has been given."""
        if not self._times:
            raise InputError(f"has no message with numbers on {self.topic}.")
        if self._joint_places:
            return self._joint_table(joints)
        rows = np.array(self._rows)
        if rows.dtype.kind != "f":
            return TopicTable(np.array(self._times), rows, self._names, Columns(), [])
        is_unmeasured = np.isnan(rows).all(axis=0)
        names = np.array(self._names)
        columns = Columns(unmeasured=tuple(np.flatnonzero(is_unmeasured).tolist()))
        notes = self._note_unmeasured(names[is_unmeasured].tolist())
        notes += self._note_gaps(int(np.isnan(rows[:, ~is_unmeasured]).sum()))
        return self._filled(rows[:, ~is_unmeasured], names[~is_unmeasured].tolist(), columns, notes)

    def _plain_numbers(self, message: Any) -> Array:
        numbers = self.topic.numbers(message)
        self._names = self._names or self.topic.names(message)
        if numbers.size != len(self._names):
            raise InputError(
                f"message {len(self._rows) + 1:,} of {self.topic} has {numbers.size:,} values, "
                f"but the first has {len(self._names):,}. Record them at one size."
            )
        return numbers

    def _joint_table(self, joints: Sequence[str]) -> TopicTable:
        rows = np.full((len(self._rows), len(self._joint_places)), np.nan)
        is_given = np.zeros(rows.shape, np.bool_)
        for index, (given, numbers) in enumerate(zip(self._places, self._rows, strict=True)):
            rows[index, given] = numbers
            is_given[index, given] = True
        wanted = joint_columns(list(self._joint_places), joints)
        is_measured = ~np.isnan(rows).all(axis=0)
        kept = [value for value in wanted if is_measured[self._joint_places[value]]]
        places = [self._joint_places[value] for value in kept]
        order = dict.fromkeys(value.joint for value in kept if value.joint)
        notes = []
        if len(order) > 1 and not set(order) & set(joints):
            notes.append(
                f"The joints of {self.topic} are taken in the order {_listed(list(order))}. "
                "Set `joints` for another."
            )
        notes += self._note_unmeasured([str(value) for value in wanted if value not in kept])
        notes += self._note_gaps(int((np.isnan(rows) & is_given)[:, places].sum()))
        return self._filled(rows[:, places], list(map(str, kept)), Columns(tuple(kept)), notes)

    def _filled(
        self, rows: Array, names: list[str], columns: Columns, notes: list[str]
    ) -> TopicTable:
        """With the latest earlier number in the place of each NaN."""
        if not names:
            raise InputError(f"every number on {self.topic} is NaN.")
        row_numbers = np.arange(len(rows))[:, None]
        latest = np.maximum.accumulate(np.where(np.isnan(rows), -1, row_numbers), axis=0)
        is_complete = (latest >= 0).all(axis=1)
        filled = np.take_along_axis(rows, latest[is_complete], axis=0)
        return TopicTable(np.array(self._times)[is_complete], filled, names, columns, notes)

    def _note_unmeasured(self, names: list[str]) -> list[str]:
        if not names:
            return []
        return [f"Left out, since they are NaN throughout {self.topic}: {_listed(names)}."]

    def _note_gaps(self, count: int) -> list[str]:
        if not count:
            return []
        return [f"On {self.topic}, the number before stands in for each NaN. There are {count:,}."]


class LiveTopic:
    """The latest numbers of a topic, on which several publishers may each give some joints."""

    def __init__(
        self, topic: Topic, now: float, columns: Columns | None = None, joints: Sequence[str] = ()
    ) -> None:
        """Without a bag's `columns`, the `joints` give the order, or else the messages do."""
        self.topic = topic
        self._columns = columns
        self._joints = joints
        self._numbers: Array | None = None
        self._heard = now
        self._joint_values: dict[JointValue, float] = {}
        self._joints_heard: dict[JointValue, float] = {}

    def receive(self, message: Any, now: float) -> None:
        self._heard = now
        if joint_names(message) is None:
            self._numbers = self.topic.numbers(message)
            return
        for key, value in self.topic.joint_values(message).items():
            # A value that has only ever been NaN is one that the robot does not measure.
            if key in self._joint_values or not np.isnan(value):
                self._joint_values[key] = value
                self._joints_heard[key] = now

    @property
    def last_heard(self) -> float:
        """When the oldest of its numbers came."""
        times = [self._joints_heard.get(key, self._heard) for key in self._joint_columns()]
        return min(times, default=self._heard)

    def row(self) -> Array:
        if self._numbers is not None:
            unmeasured = self._columns.unmeasured if self._columns else ()
            if unmeasured and max(unmeasured) < self._numbers.size:
                return np.delete(self._numbers, unmeasured)
            return self._numbers
        if not self._joint_values:
            raise InputError(f"nothing new has come on {self.topic.name}.")
        columns = self._joint_columns()
        if missing := [str(key) for key in columns if key not in self._joint_values]:
            raise InputError(f"nothing has come on {self.topic.name} for {_listed(missing)}.")
        return np.array([self._joint_values[key] for key in columns])

    def _joint_columns(self) -> Sequence[JointValue]:
        if self._columns and self._columns.joint_values:
            return self._columns.joint_values
        return joint_columns(list(self._joint_values), self._joints)


def _listed(names: Sequence[str], most: int = 12) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
