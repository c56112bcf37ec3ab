"""The tables of all class of models, kept between requests as far as the memory allows."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from trust_planner.deadline import Deadline
from trust_planner.planning.choices import TABLES_SHARE
from trust_planner.planning.expectations.abstractions import Abstractions
from trust_planner.planning.expectations.table import Table
from trust_planner.planning.states.encoding import Encoding

_FIRST_LEVEL = 0


class TableCache:
    """A table that is in use is out of the cache, so that no other thread drops it."""

    def __init__(self, encoding: Encoding) -> None:
        self._abstractions = Abstractions(encoding)
        self._idle: dict[int, Table] = {}
        self._sizes: dict[Table, int] = {}
        self._total, self.level = 0, _FIRST_LEVEL
        self._fits = True
        self._lock = threading.Lock()

    @contextmanager
    def table(self, model_class: int, deadline: Deadline) -> Iterator[Table]:
        deadline.check()
        with self._lock:
            table = self._idle.pop(model_class, None)
        if table is None:
            # Through a proxy, so that the tables are freed as soon as the cache is dropped.
            on_growth = partial(TableCache._account, weakref.proxy(self))
            # Models are much alike, so a new table starts with what the others came to need.
            table = Table(self._abstractions, model_class, self.level, on_growth, deadline)
        try:
            yield table
            self._account(table, deadline)
        finally:
            with self._lock:
                self._idle[model_class] = table

    def _account(self, table: Table, deadline: Deadline) -> None:
        """Drop idle tables until this one fits. The last used go first, as classes come in turn."""
        size = table.nbytes
        if size == self._sizes.get(table) and self._fits:
            return
        with self._lock:
            self._total += size - self._sizes.get(table, 0)
            self._sizes[table] = size
            self.level = max(self.level, table.level)
            needed = size // 2 + self._abstractions.nbytes  # a query's scratch space
            while self._idle and self._total + needed > TABLES_SHARE * deadline.memory:
                self._total -= self._sizes.pop(self._idle.popitem()[1], 0)
            self._fits = self._total + needed <= TABLES_SHARE * deadline.memory
            deadline.check_memory(self._total + needed, TABLES_SHARE)
