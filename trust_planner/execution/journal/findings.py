"""What the robots of a fleet have found out about their building. Any thread may call it.

Each fact is a last-writer-wins register, so robots that exchange their findings in any order, and
any number of times, come to agree.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from trust_planner.errors import InputError
from trust_planner.execution.journal.file import Journal
from trust_planner.execution.sharing import SharedFacts
from trust_planner.execution.situation import MAX_LAPSE_SECONDS, by_subject
from trust_planner.files import check_printable
from trust_planner.scenario.pddl.expressions import Scope
from trust_planner.scenario.pddl.sexpr import read_group
from trust_planner.scenario.pddl.syntax import text_of, value_text
from trust_planner.scenario.scenario import Scenario
from trust_planner.service.requests import MAX_NEWS_CHARACTERS, MAX_NEWS_NAME_LENGTH
from trust_planner.world.news import is_news
from trust_planner.world.world import WorldChange

MAX_FINDINGS = 2000
"""The oldest give way. They stay true for the robots that have them, but reach no newcomer."""
MAX_VERSION = 2**62


class Finding(NamedTuple):
    """As Finding.msg, but with the time of its lapse by this journal's clock."""

    subject: str
    now: str
    afterwards: str
    due: float
    version: int
    robot: str
    news: str = ""
    news_name: str = ""

    def at(self, moment: float) -> "Finding":
        if not 0 < self.due <= moment:
            return self
        return self._replace(now=self.afterwards, afterwards="", due=0.0, news="", news_name="")

    @property
    def rank(self) -> tuple[int, str]:
        return self.version, self.robot


_COLUMNS = ", ".join(Finding._fields)


class Findings:
    def __init__(
        self, journal: Journal, scenario: Scenario, robot: str, shared: SharedFacts
    ) -> None:
        self.on_found: Callable[[], None] = lambda: None
        """Is called once a finding of this robot's own is on the disk."""
        self._journal = journal
        self._scenario = scenario
        self._robot = robot
        self._shared = shared

    def current(self) -> list[Finding]:
        return self._select("1")

    def has_pending(self) -> bool:
        return bool(self._journal.run("SELECT 1 FROM findings WHERE is_pending = 1 LIMIT 1"))

    def record(self, change: WorldChange, subjects: Iterable[str], lapses_after: float) -> None:
        """In a transaction: a change that this robot has found or been told of, and will apply."""
        shared = sorted(subject for subject in subjects if subject in self._shared)
        if not shared:
            return
        held = {finding.subject: finding for finding in self.current()}
        # Later than all that it knows of, even if another robot's clock is ahead of its own.
        version = max([time.time_ns(), *(finding.version + 1 for finding in held.values())])
        due = self._journal.now() + lapses_after if lapses_after else 0.0
        original = by_subject(self._scenario.start | self._scenario.fixed_facts)
        added = self._spelt(change.add_facts)
        for subject in shared:
            old = held.get(subject) or Finding(subject, original.get(subject, ""), "", 0.0, 0, "")
            now = added.get(subject, "")
            afterwards = old.afterwards if old.due else old.now
            # What was so already is no fresh news, and people know it by its first name.
            told = old if now == old.now else change
            finding = Finding(
                subject, now, afterwards, due, version, self._robot, told.news, told.news_name
            )
            self._store(finding, old, is_pending=False)
        self._prune()
        self._journal.after_commit(self.on_found)

    def merge(self, findings: Sequence[Finding]) -> list[InputError]:
        """Keep those of another robot that are newer. Return why any of them do not fit."""
        if len(findings) > MAX_FINDINGS:
            return [InputError(f"a fleet shares up to {MAX_FINDINGS:,} facts.")]
        refusals = []
        with self._journal.lock:
            held = {finding.subject: finding for finding in self.current()}
            newer = []
            for finding in findings:
                old = held.get(finding.subject)
                if finding.subject in self._shared and (not old or finding.rank > old.rank):
                    try:
                        self._check(finding)
                        newer.append(finding)
                    except InputError as error:
                        refusals.append(error)
            if newer:
                with self._journal.transaction():
                    for finding in newer:
                        self._store(finding, held.get(finding.subject), is_pending=True)
                    self._prune()
        return refusals

    def take(self) -> list[list[Finding]]:
        """In a transaction: those that are not in this robot's world yet, change by change."""
        pending = self._select("is_pending = 1")
        self._journal.run("UPDATE findings SET is_pending = 0 WHERE is_pending = 1")
        return [list(change) for _, change in groupby(pending, lambda finding: finding.rank)]

    def _spelt(self, facts: Sequence[str]) -> dict[str, str]:
        """By subject, as a world spells them. Facts of an errand's own objects are left out."""
        scope = Scope(self._scenario.domain, self._scenario.problem.objects)
        spelt = []
        for fact in facts:
            with suppress(InputError):
                group = read_group(fact, "the facts")
                is_value = group.head == "="
                spelt.append(
                    value_text(*scope.value(group))
                    if is_value
                    else text_of(scope.ground_atom(group))
                )
        return by_subject(spelt)

    def _check(self, finding: Finding) -> None:
        for text in filter(None, (finding.now, finding.afterwards)):
            if self._spelt([text]) != {finding.subject: text}:
                raise InputError(f"{text[:200]!r} does not fit this robot's scenario.")
        check_printable(finding.news + finding.news_name + finding.robot, "a finding")
        is_named = is_news(finding.news_name) or not finding.news
        is_short = len(finding.news) <= MAX_NEWS_CHARACTERS
        is_short &= len(finding.news_name + finding.robot) <= 2 * MAX_NEWS_NAME_LENGTH
        is_timed = 0 <= finding.due < self._journal.now() + MAX_LAPSE_SECONDS
        if not (is_named and is_short and is_timed and 0 <= finding.version < MAX_VERSION):
            raise InputError(f"the finding about {finding.subject} is ill-formed.")

    def _store(self, finding: Finding, old: Finding | None, is_pending: bool) -> None:
        if old and old.news_name and old.now != finding.now:  # its sentence may now be false
            query = "UPDATE findings SET news = '', news_name = '' WHERE news_name = ?"
            self._journal.run(query, [old.news_name])
        marks = ", ".join("?" for _ in finding)
        query = f"REPLACE INTO findings ({_COLUMNS}, is_pending) VALUES ({marks}, ?)"
        self._journal.run(query, [*finding, is_pending])

    def _prune(self) -> None:
        newest = f"SELECT subject FROM findings ORDER BY version DESC, subject LIMIT {MAX_FINDINGS}"
        self._journal.run(f"DELETE FROM findings WHERE subject NOT IN ({newest})")

    def _select(self, condition: str) -> list[Finding]:
        query = f"SELECT {_COLUMNS} FROM findings WHERE {condition} ORDER BY version, robot"
        now = self._journal.now()
        return [Finding(*row).at(now) for row in self._journal.run(query)]
