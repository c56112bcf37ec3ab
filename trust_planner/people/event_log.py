"""The store's events, and the snapshots that spare a replay from the beginning."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from trust_planner.belief.belief import Belief
from trust_planner.belief.by_model import ByModel
from trust_planner.belief.learning import BeliefSettings
from trust_planner.belief.mind import Mind
from trust_planner.errors import InputError
from trust_planner.people.events import Event, settings_from, settings_text, sort_key_of, time_in
from trust_planner.people.fading import DAY, faded, is_set_back, replay
from trust_planner.people.schema import CHECKED, INTACT
from trust_planner.world.news import is_news

MAX_OVERTAKEN = 10_000
"""How late an event may come: after this many of the same person's later events."""
SNAPSHOT_EVERY = 32

_COLUMNS = (
    "person, id, kind, stamp, place, plan_id, step, action, feature, surprise, choices, "
    "answer, context, likelihood, reluctance"
)
_PLAIN = _COLUMNS.replace("place", "sort_key").split(", ")[:-4]
_OF_PERSON = "WHERE person = ? AND domain = ?"
_EVENTS = f"SELECT {_COLUMNS} FROM events WHERE {INTACT['events']}"
_SNAPSHOTS = (
    f"SELECT place, events, features, weights FROM snapshots {_OF_PERSON} AND {INTACT['snapshots']}"
)


class Snapshot(NamedTuple):
    """A mind after its first so many events, of which the last has that sort key."""

    sort_key: str = ""
    events: int = 0
    mind: Mind = Mind()


class Change(NamedTuple):
    """A belief as it has become, and the events that did it."""

    person: str
    context: BeliefSettings
    belief: Belief
    events: int
    event_ids: tuple[str, ...] = ()


class EventLog:
    """Write inside `Store.transaction`, which replays whatever the writes have made stale."""

    def __init__(self, database: sqlite3.Connection, now: Callable[[], int]) -> None:
        """`now` gives the store time."""
        self._run = database.execute
        self._run_for_each = database.executemany
        self._now = now
        self._contexts: LRUCache[int, BeliefSettings] = LRUCache(256)
        self._numbers: LRUCache[str, int] = LRUCache(256)
        self._latest: LRUCache[tuple[str, str], Snapshot] = LRUCache(256)
        self._written: dict[tuple[str, str], list[str]] = {}
        """The sort keys from which each mind is stale."""
        self._to_announce: dict[tuple[str, str], list[Event]] = {}

    def drop_caches(self) -> None:
        for cache in (
            self._contexts,
            self._numbers,
            self._latest,
            self._written,
            self._to_announce,
        ):
            cache.clear()

    def belief(self, person: str, context: BeliefSettings) -> Change:
        """The person's belief over the context's features."""
        context = context.for_person(person)
        latest = self.latest(person, context.domain)
        mind = faded(latest.mind, context, time_in(latest.sort_key or "0"), self._now())
        return Change(person, context, mind.belief(context.prior), latest.events)

    def mind(self, person: str, domain: str, context: BeliefSettings | None = None) -> Mind:
        """As it is now, faded by these settings or else by those of the last event."""
        sort_key, _, mind = self.latest(person, domain)
        if not (last := self._last_event(person, domain)):
            return mind
        context = context.for_person(person) if context else last.context
        return faded(mind, context, time_in(sort_key), self._now())

    def knows(
        self, person: str, domain: str, context: BeliefSettings | None = None
    ) -> dict[str, float]:
        """Each chance now, dormant ones too, but for news that was over by the last event."""
        last = self._last_event(person, domain)
        current = last.context.prior.features if last else ()
        chances = self.mind(person, domain, context).knows
        return {
            name: chance for name, chance in chances.items() if name in current or not is_news(name)
        }

    def latest(self, person: str, domain: str) -> Snapshot:
        if (person, domain) not in self._latest:
            self._latest[person, domain] = self._last_snapshot(person, domain)
        return self._latest[person, domain]

    def edition(self, person: str, domain: str) -> object:
        """Equal while a mind stays as it is, and far quicker to read than a large one."""
        query = f"SELECT place, events, checksum FROM snapshots {_OF_PERSON} ORDER BY place DESC"
        row = self._run(f"{query} LIMIT 1", (person, domain)).fetchone()
        return row and (*row, (self._now() - time_in(row[0])) // DAY)

    def people(self) -> list[str]:
        query = f"SELECT person FROM people WHERE {INTACT['people']} ORDER BY person"
        return [person for (person,) in self._run(query)]

    def domains(self, person: str) -> list[str]:
        query = "SELECT DISTINCT domain FROM snapshots WHERE person = ? ORDER BY domain"
        return [domain for (domain,) in self._run(query, (person,))]

    def events(self, person: str, domain: str, after: str = "") -> Iterator[Event]:
        query = f"{_EVENTS} AND person = ? AND domain = ? AND place > ? ORDER BY place"
        return map(self._event, self._run(query, (person, domain, after)))

    def snapshots(self, person: str, domain: str) -> list[Snapshot]:
        return [_snapshot(*row) for row in self._run(_SNAPSHOTS, (person, domain))]

    def snapshot_until(self, person: str, domain: str, sort_key: str) -> Snapshot:
        """The last one that has no event after that sort key."""
        query = f"{_SNAPSHOTS} AND place <= ? ORDER BY place DESC LIMIT 1"
        row = self._run(query, (person, domain, sort_key)).fetchone()
        return Snapshot() if row is None else _snapshot(*row)

    def mind_after(self, event: Event) -> Mind:
        """As it was just after one of the stored events."""
        key = event.person, event.context.domain
        sort_key, _, mind = self.snapshot_until(*key, event.sort_key)
        later = self.events(*key, sort_key)
        up_to_event = takewhile(lambda other: other.sort_key <= event.sort_key, later)
        for _, _, after in replay(up_to_event, mind, sort_key):
            mind = after
        return mind

    def at_step(self, plan_id: str, step: int) -> list[Event]:
        """Everyone's events about a step: that they watched it, and their feedback."""
        query = f"{_EVENTS} AND plan_id = ? AND step = ? AND step > 0"
        return [self._event(row) for row in self._run(query, (plan_id, step)).fetchall()]

    def find(self, person: str, event_id: str, watched: bool) -> Event | None:
        query = f"{_EVENTS} AND person = ? AND id = ? AND (kind = 'watched') = ?"
        row = self._run(query, (person, event_id, watched)).fetchone()
        return None if row is None else self._event(row)

    def newest_time(self, person: str) -> int:
        [(sort_key,)] = self._run("SELECT max(place) FROM events WHERE person = ?", (person,))
        return time_in(sort_key or "0")

    def announce(self, event: Event) -> None:
        """Have the transaction's changes name this event."""
        self._to_announce.setdefault((event.person, event.context.domain), []).append(event)

    def add(self, event: Event) -> None:
        person = event.person
        event = replace(event, context=event.context.for_person(person))
        domain = event.context.domain
        self._check_lateness(event)
        if not self.latest(person, domain).events:
            self._run("INSERT OR IGNORE INTO people (person) VALUES (?)", (person,))
        stale_from = event.sort_key
        if is_set_back(event.stamp, event.sort_key):
            last = self._last_event(person, domain)
            if last and not is_set_back(last.stamp, last.sort_key):
                stale_from = sort_key_of(event.stamp, "")  # days have faded that never passed
        tables = (table and _packed(table) for table in (event.likelihood, event.reluctance))
        row = [getattr(event, name) for name in _PLAIN]
        row += [event.answer, self.number_of(event.context), *tables, domain]
        self._run(f"INSERT INTO events ({_COLUMNS}, domain) VALUES ({'?, ' * 15}?)", row)
        self._written.setdefault((person, domain), []).append(stale_from)
        self.announce(event)

    def remove(self, event: Event) -> None:
        key = event.person, event.context.domain
        self._run(f"DELETE FROM events {_OF_PERSON} AND place = ?", (*key, event.sort_key))
        self._written.setdefault(key, []).append(event.sort_key)
        self.announce(event)

    def erase(self, people: list[str]) -> int:
        """Before any other write, delete these people's rows. Returns how many events they had."""
        self.drop_caches()
        rows = [(person,) for person in people]
        self._run_for_each("DELETE FROM people WHERE person = ?", rows)
        self._run_for_each("DELETE FROM snapshots WHERE person = ?", rows)
        count = self._run_for_each("DELETE FROM events WHERE person = ?", rows).rowcount
        used = "SELECT context FROM events UNION SELECT context FROM notices WHERE context NOT NULL"
        self._run(f"DELETE FROM contexts WHERE number NOT IN ({used})")
        return count

    def replay(self) -> list[Change]:
        """Bring every snapshot up to date with the writes since the last call."""
        changes = []
        written = self._written
        self._written = {}
        for (person, domain), sort_keys in written.items():
            self._replay(person, domain, min(sort_keys))
        announced = self._to_announce
        self._to_announce = {}
        for (person, _), events in announced.items():
            ids = tuple(dict.fromkeys(event.id for event in events))
            changes.append(self.belief(person, events[-1].context)._replace(event_ids=ids))
        return changes

    def replay_all_of(self, person: str) -> None:
        """Make a person's snapshots anew from their events."""
        self.drop_caches()
        self._run("DELETE FROM snapshots WHERE person = ?", (person,))
        query = "SELECT DISTINCT domain FROM events WHERE person = ?"
        for (domain,) in self._run(query, (person,)).fetchall():
            self._replay(person, domain, "~")

    def context(self, number: int) -> BeliefSettings:
        if number not in self._contexts:
            query = f"SELECT text FROM contexts WHERE number = ? AND {INTACT['contexts']}"
            [(text,)] = self._run(query, (number,))
            self._contexts[number] = settings_from(text)
        return self._contexts[number]

    def number_of(self, context: BeliefSettings) -> int:
        if (text := settings_text(context)) not in self._numbers:
            self._run("INSERT OR IGNORE INTO contexts (text) VALUES (?)", (text,))
            [(self._numbers[text],)] = self._run("SELECT number FROM contexts WHERE text=?", [text])
        return self._numbers[text]

    def _check_lateness(self, event: Event) -> None:
        key = event.person, event.context.domain
        latest = self.latest(*key)
        if latest.events > MAX_OVERTAKEN and event.sort_key < latest.sort_key:
            query = f"SELECT 1 FROM events {_OF_PERSON} AND place > ? LIMIT 1 OFFSET ?"
            if self._run(query, (*key, event.sort_key, MAX_OVERTAKEN)).fetchone():
                raise InputError(
                    f"an event came too late: more than {MAX_OVERTAKEN:,} of that person's events "
                    "have later stamps. Check the sender's clock."
                )

    def _replay(self, person: str, domain: str, stale_from: str) -> None:
        key = person, domain
        sort_key, count, mind = self.latest(*key)
        if stale_from <= sort_key:
            self._run(f"DELETE FROM snapshots {_OF_PERSON} AND place >= ?", (*key, stale_from))
            sort_key, count, mind = self._last_snapshot(*key)
        if count % SNAPSHOT_EVERY:
            self._run(f"DELETE FROM snapshots {_OF_PERSON} AND place = ?", (*key, sort_key))
        for event, _, after in replay(self.events(*key, after=sort_key), mind, sort_key):
            sort_key = event.sort_key
            count += 1
            mind = after
            if count % SNAPSHOT_EVERY == 0:
                self._save_snapshot(key, Snapshot(sort_key, count, mind))
        if count % SNAPSHOT_EVERY:
            self._save_snapshot(key, Snapshot(sort_key, count, mind))
        self._latest[key] = Snapshot(sort_key, count, mind)

    def _save_snapshot(self, key: tuple[str, str], snapshot: Snapshot) -> None:
        parts = snapshot.mind.parts
        features = json.dumps([part.features for part in parts])
        weights = b"".join(part.values.astype("<f8").tobytes() for part in parts)
        row = (*key, snapshot.sort_key, snapshot.events, features, weights)
        self._run(f"INSERT INTO snapshots ({CHECKED['snapshots']}) VALUES (?, ?, ?, ?, ?, ?)", row)

    def _last_event(self, person: str, domain: str) -> Event | None:
        query = f"{_EVENTS} AND person = ? AND domain = ? ORDER BY place DESC LIMIT 1"
        row = self._run(query, (person, domain)).fetchone()
        return None if row is None else self._event(row)

    def _last_snapshot(self, person: str, domain: str) -> Snapshot:
        return self.snapshot_until(person, domain, "~")  # a sort key begins with a digit

    def _event(self, row: tuple[Any, ...]) -> Event:
        *plain, answer, context, likelihood, reluctance = row
        return Event(
            **dict(zip(_PLAIN, plain, strict=True)),
            answer=None if answer is None else bool(answer),
            context=self.context(context),
            likelihood=likelihood and _unpacked(likelihood, self.context(context)),
            reluctance=reluctance and _unpacked(reluctance, self.context(context)),
        )


def _snapshot(sort_key: str, events: int, features: str, packed: bytes) -> Snapshot:
    parts = list[ByModel]()
    weights = np.frombuffer(packed, "<f8")
    for names in json.loads(features):
        part_weights, weights = np.split(weights, [2 ** len(names)])
        parts += Belief(names, part_weights).parts
    return Snapshot(sort_key, events, Mind(tuple(parts)))


def _packed(likelihood: ByModel) -> bytes:
    """Its features, a line end, and its values. Most models agree on a step, so those shrink."""
    values = zlib.compress(likelihood.values.astype("<f8").tobytes(), 1)
    return json.dumps(likelihood.features).encode() + b"\n" + values


def _unpacked(packed: bytes, context: BeliefSettings) -> ByModel:
    """Format 1 has the values alone, for all of the scenario's features."""
    features = context.prior.features
    if packed.startswith(b"["):
        names, _, packed = packed.partition(b"\n")
        features = tuple(json.loads(names))
    values = np.frombuffer(zlib.decompress(packed), "<f8")
    return ByModel(features, values.reshape(2 ** len(features)))
