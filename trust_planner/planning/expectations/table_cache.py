"""The tables of all classes of models, kept between requests as far as the memory allows."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from trust_planner.deadline import Deadline
from trust_planner.planning.choices import TABLES_SHARE
from trust_planner.planning.expectations.abstractions import Abstractions
from trust_planner.planning.expectations.table import Table, TableSetup
from trust_planner.planning.states.graph import FIRST_CAPACITY
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.planning.states.unread import without_unread

_FIRST_LEVEL = 0
_LARGEST_FIRST_CAPACITY = 4096
_LEAST_MEMORY_FOR_HEAD_ROOM = 2**28


class TableCache:
    """A table that is in use is out of the cache, so that no other thread drops it."""

    def __init__(self, everyone: ModelClass) -> None:
        self.level = _FIRST_LEVEL
        """The highest level of pattern databases that a table has come to need."""
        self.nbytes = 0
        self._abstractions = Abstractions(everyone)
        self._task = without_unread(everyone)
        self._idle: dict[bytes, Table] = {}
        self._sizes: dict[Table, int] = {}
        self._last_capacity = FIRST_CAPACITY
        self._fits = True
        self._lock = threading.Lock()

    def expect(self, tables: int) -> None:
        """Say how many tables there will be, as the more there are, the sooner patterns pay."""
        self._abstractions.table_count = tables

    @contextmanager
    def table(self, models: ModelClass, deadline: Deadline) -> Iterator[Table]:
        deadline.check()
        with self._lock:
            table = self._idle.pop(models.key, None)
        if table is None:
            table = self._new_table(models, deadline)
        try:
            yield table
            if table not in self._sizes or not self._fits:
                self._account(table, deadline)
        finally:
            with self._lock:
                # Another thread may have made a table for a class with the same moves.
                self._forget(self._idle.pop(models.key, None))
                self._idle[models.key] = table

    def drop(self, models: ModelClass) -> None:
        with self._lock:
            self._forget(self._idle.pop(models.key, None))

    def _new_table(self, models: ModelClass, deadline: Deadline) -> Table:
        """Models are much alike, so a new table starts with what the others came to need."""
        capacity = FIRST_CAPACITY
        if deadline.memory - self.nbytes / TABLES_SHARE * 4 > _LEAST_MEMORY_FOR_HEAD_ROOM:
            capacity = min(self._last_capacity, _LARGEST_FIRST_CAPACITY)
        # Through a proxy, so that the tables are freed as soon as the cache is dropped.
        on_growth = partial(TableCache._account, weakref.proxy(self))
        setup = TableSetup(self._task, self._abstractions, self.level, capacity, on_growth)
        return Table(models, setup, deadline)

    def _forget(self, table: Table | None) -> None:
        if table is not None:
            self.nbytes -= self._sizes.pop(table, 0)

    def _account(self, table: Table, deadline: Deadline) -> None:
        """Drop idle tables until this one fits. The last used go first, as classes come in turn."""
        size = table.nbytes
        room = TABLES_SHARE * deadline.memory
        with self._lock:
            self.nbytes += size - self._sizes.get(table, 0)
            self._sizes[table] = size
            self.level = max(self.level, table.level)
            self._last_capacity = max(FIRST_CAPACITY, 1 << len(table.graph).bit_length())
            scratch = size // 2 + self._abstractions.nbytes
            while self._idle and self.nbytes + scratch > room:
                self._forget(self._idle.popitem()[1])
            self._fits = self.nbytes + scratch <= room
            deadline.check_memory(self.nbytes + scratch, TABLES_SHARE)
