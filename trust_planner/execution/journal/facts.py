"""The facts that others have posted, until the step under way ends. Any thread may call it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial

from trust_planner.errors import BusyError, InputError
from trust_planner.execution.journal.errands import absent_objects, listed_errands
from trust_planner.execution.journal.file import Journal, JournalError
from trust_planner.execution.journal.findings import Findings
from trust_planner.execution.journal.saved_world import saved_world, with_brought_objects
from trust_planner.execution.situation import MAX_LAPSE_SECONDS, subjects_in
from trust_planner.files import check_printable
from trust_planner.scenario.cargo import unloading
from trust_planner.scenario.privacy import hints_at
from trust_planner.scenario.scenario import Scenario
from trust_planner.service.requests import MAX_NEWS_CHARACTERS
from trust_planner.world.news import fresh_name
from trust_planner.world.world import WorldChange

MAX_WAITING = 1000
MAX_CHARACTERS = 100_000


@dataclass(frozen=True)
class PostedFacts:
    change: WorldChange
    lapses_after: float
    subjects: frozenset[str]
    is_reading: bool = False
    number: int = 0
    """Of its row in the journal; 0 if it has none."""
    unloaded: tuple[str, ...] = ()
    """The things that somebody has taken off the robot."""

    @property
    def is_plain(self) -> bool:
        return not (self.change.news or self.lapses_after or self.unloaded)


class FactQueue:
    def __init__(
        self,
        journal: Journal,
        scenario: Scenario,
        warn: Callable[[str], None],
        findings: Findings | None = None,
    ) -> None:
        """With `findings` the robot is one of a fleet, which learns at once of what is posted."""
        self.findings = findings
        self.waiting: list[PostedFacts] = []
        self._journal = journal
        self._scenario = scenario
        for number, text in journal.run("SELECT number, json FROM posted_facts ORDER BY number"):
            data, lapses_after, unloaded = json.loads(text)
            change = WorldChange.from_json(data)
            try:
                subjects = subjects_in(change, with_brought_objects(journal, scenario))
            except InputError as error:
                warn(f"Facts from before the restart no longer fit the scenario: {error}")
                change = WorldChange()
                subjects = frozenset()
            posted = PostedFacts(
                change, lapses_after, subjects, number=number, unloaded=tuple(unloaded)
            )
            self.waiting.append(posted)

    def post(
        self, change: WorldChange, lapses_after: float = 0.0, unloaded: Sequence[str] = ()
    ) -> None:
        """Return once it is on the disk. If it raises, the facts do not count."""
        self.save(self._checked(change, lapses_after, unloaded))

    def post_unconfirmed(
        self, change: WorldChange, lapses_after: float = 0.0, unloaded: Sequence[str] = ()
    ) -> None:
        """For a sender that gets no answer, and so will not send it again after a full disk."""
        posted = self._checked(change, lapses_after, unloaded)
        with self._journal.lock:
            try:
                self.save(posted)
            except JournalError:
                self._replace(
                    [old for old in self._superseded_by(posted) if not old.number], posted
                )

    def post_reading(self, change: WorldChange) -> None:
        """A sensor's next reading makes up for a lost one, so it is not worth a write."""
        posted = replace(self._checked(change, 0.0), is_reading=True)
        with self._journal.lock:
            self._replace([old for old in self._superseded_by(posted) if old.is_reading], posted)

    def save(self, posted: PostedFacts) -> None:
        with self._journal.transaction():
            superseded = self._superseded_by(posted)
            self._delete_rows(superseded)
            text = json.dumps([asdict(posted.change), posted.lapses_after, posted.unloaded])
            number = self._journal.insert("INSERT INTO posted_facts (json) VALUES (?)", [text])
            if self.findings:
                self.findings.record(posted.change, posted.subjects, posted.lapses_after)
            saved = replace(posted, number=number)
            self._journal.after_commit(partial(self._replace, superseded, saved))

    def take(self) -> list[PostedFacts]:
        """In a transaction. They leave the queue with its commit."""
        self._delete_rows(self.waiting)
        self._journal.after_commit(self.waiting.clear)
        return list(self.waiting)

    def _checked(
        self, change: WorldChange, lapses_after: float, unloaded: Sequence[str] = ()
    ) -> PostedFacts:
        size = sum(map(len, (*change.add_facts, *change.drop_facts, *unloaded)))
        if size > MAX_CHARACTERS or len(change.news) > MAX_NEWS_CHARACTERS:
            limits = f"{MAX_CHARACTERS:,} characters, and news {MAX_NEWS_CHARACTERS:,}"
            raise InputError(f"a message's facts have up to {limits}.")
        if not 0 <= lapses_after < MAX_LAPSE_SECONDS:
            raise InputError(f"lapses_after must be 0 or more seconds, not {lapses_after}.")
        check_printable(change.news, "news")
        if change.news:
            change = replace(change, news_name=fresh_name(self._is_private(change.news)))
        scenario = with_brought_objects(self._journal, self._scenario)
        things = tuple(dict.fromkeys(name.strip().lower() for name in unloaded))
        for name in things:
            unloading(scenario, saved_world(self._journal, scenario).state, name)  # or it raises
        return PostedFacts(change, lapses_after, subjects_in(change, scenario), unloaded=things)

    def _is_private(self, news: str) -> bool:
        """Judged now, as news may outlast the errand whose object it names, or precede it."""
        brought = absent_objects(self._scenario, listed_errands(self._journal.run))
        hidden = frozenset(thing.name for thing in brought if not thing.is_public)
        return hints_at(news, self._scenario.with_objects(brought), hidden)

    def _superseded_by(self, posted: PostedFacts) -> list[PostedFacts]:
        """Those that make no difference once it follows. Raises BusyError if there is no room."""
        superseded = [
            old
            for old in self.waiting
            if posted.is_plain
            and old.subjects == posted.subjects
            and not (old.change.news or old.unloaded)
        ]
        if len(self.waiting) - len(superseded) >= MAX_WAITING:
            raise BusyError(f"{MAX_WAITING} changes are waiting, which is the limit.")
        return superseded

    def _replace(self, superseded: Sequence[PostedFacts], posted: PostedFacts) -> None:
        self.waiting = [old for old in self.waiting if old not in superseded] + [posted]

    def _delete_rows(self, posts: Sequence[PostedFacts]) -> None:
        for posted in posts:
            self._journal.run("DELETE FROM posted_facts WHERE number = ?", [posted.number])
