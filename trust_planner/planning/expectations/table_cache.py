"""The tables of all classes of models, kept between requests as far as the memory allows."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from trust_planner.deadline import Deadline
from trust_planner.planning.choices import TABLES_SHARE
from trust_planner.planning.expectations.abstractions import Abstractions
from trust_planner.planning.expectations.table import Table
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.planning.states.unread import without_unread

_FIRST_LEVEL = 0


class TableCache:
    """A table that is in use is out of the cache, so that no other thread drops it."""

    def __init__(self, everyone: ModelClass) -> None:
        self.abstractions = Abstractions(everyone)
        self._task = without_unread(everyone)
        self._idle: dict[bytes, Table] = {}
        self._sizes: dict[Table, int] = {}
        self._total = 0
        self.level = _FIRST_LEVEL
        self._fits = True
        self._lock = threading.Lock()

    @contextmanager
    def table(self, models: ModelClass, deadline: Deadline) -> Iterator[Table]:
        deadline.check()
        with self._lock:
            table = self._idle.pop(models.key, None)
        if table is None:
            # Through a proxy, so that the tables are freed as soon as the cache is dropped.
            on_growth = partial(TableCache._account, weakref.proxy(self))
            # Models are much alike, so a new table starts with what the others came to need.
            table = Table(self._task, self.abstractions, models, self.level, on_growth, deadline)
        try:
            yield table
            self._account(table, deadline)
        finally:
            with self._lock:
                # Another thread may have made a table for a class with the same moves.
                self._forget(self._idle.pop(models.key, None))
                self._idle[models.key] = table

    def drop(self, models: ModelClass) -> None:
        with self._lock:
            self._forget(self._idle.pop(models.key, None))

    def _forget(self, table: Table | None) -> None:
        self._total -= self._sizes.pop(table, 0) if table else 0

    def _account(self, table: Table, deadline: Deadline) -> None:
        """Drop idle tables until this one fits. The last used go first, as classes come in turn."""
        size = table.nbytes
        if size == self._sizes.get(table) and self._fits:
            return
        with self._lock:
            self._total += size - self._sizes.get(table, 0)
            self._sizes[table] = size
            self.level = max(self.level, table.level)
            needed = size // 2 + self.abstractions.nbytes  # a query's scratch space
            while self._idle and self._total + needed > TABLES_SHARE * deadline.memory:
                self._forget(self._idle.popitem()[1])
            self._fits = self._total + needed <= TABLES_SHARE * deadline.memory
            deadline.check_memory(self._total + needed, TABLES_SHARE)
