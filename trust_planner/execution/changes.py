"""Bringing posted facts, lapses and the fleet's findings into the robot's world."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from trust_planner.errors import InputError
from trust_planner.execution.errand_facts import without_leftovers
from trust_planner.execution.journal.facts import FactQueue, PostedFacts
from trust_planner.execution.journal.findings import Finding
from trust_planner.execution.location import LocationFacts
from trust_planner.execution.logbook import Draft, Logbook
from trust_planner.execution.situation import Timer, by_subject, change_between, subjects_in
from trust_planner.scenario.cargo import unloading
from trust_planner.world.world import WorldChange


class WorldUpdater:
    def __init__(self, logbook: Logbook, facts: FactQueue, location: LocationFacts) -> None:
        self._logbook = logbook
        self._facts = facts
        self._location = location

    def is_due(self) -> bool:
        timers = self._logbook.situation.timers
        now = self._logbook.journal.now()
        if self._facts.waiting or any(timer.due <= now for timer in timers):
            return True
        return bool(self._facts.findings and self._facts.findings.has_pending())

    def update(self) -> None:
        """Let facts lapse, and apply those that have been posted. Call it between steps."""
        if self.is_due():
            self._logbook.commit(self._write_updates)

    def change(
        self,
        draft: Draft,
        change: WorldChange,
        opening: str = "Now",
        lapses_after: float = 0.0,
        is_kept: bool = True,
    ) -> None:
        """Inside `commit`: apply a change that nobody has witnessed, and report it."""
        effect = self.apply(draft, change, lapses_after)
        if effect.has_facts:
            text = effect.news or f"{opening}: {_in_words(effect)}."
            self._logbook.note(draft, "changed", text, is_kept=is_kept, people=(), **vars(effect))

    def apply(self, draft: Draft, change: WorldChange, lapses_after: float = 0.0) -> WorldChange:
        """Inside `commit`. Return the part of the change that was not so already."""
        due = self._logbook.journal.now() + lapses_after if lapses_after else 0.0
        situation, effect = draft.situation.changed(self._logbook.base, change, due)
        place = self._location.place_in(situation.world.state) or situation.place
        draft.situation = replace(situation, place=place)
        return effect

    def share(self, change: WorldChange, lapses_after: float) -> None:
        """Inside `commit`: let the fleet know what this robot has found."""
        if findings := self._facts.findings:
            findings.record(change, subjects_in(change, self._logbook.scenario), lapses_after)

    def _write_updates(self, draft: Draft) -> None:
        logbook = self._logbook
        before = draft.situation
        self.change(draft, before.lapses(logbook.journal.now()), "Lapsed")
        posts = self._facts.take()
        findings = self._facts.findings.take() if self._facts.findings else []
        writes = [partial(self._write_posted, draft, posted) for posted in posts]
        writes += [partial(self._write_findings, draft, change) for change in findings]
        for write in writes:
            try:
                write()
            except InputError as error:  # left in the queue, they would stop the robot for good
                logbook.note(draft, "failed", f"Could not apply facts: {error}", people=())
        draft.situation = without_leftovers(
            draft.situation, logbook.base, logbook.errands.unfinished()
        )
        has_lapsed = draft.situation.timers != before.timers
        if has_lapsed or findings or not all(posted.is_reading for posted in posts):
            logbook.errands.wake()

    def _write_posted(self, draft: Draft, posted: PostedFacts) -> None:
        for name in posted.unloaded:
            world = draft.situation.world
            added, dropped = unloading(world.scenario(self._logbook.base), world.state, name)
            self.change(draft, WorldChange(tuple(added), tuple(dropped)), "Unloaded")
        # A year of a sensor's readings would bury all else in the history.
        is_kept = not posted.is_reading
        self.change(draft, posted.change, lapses_after=posted.lapses_after, is_kept=is_kept)

    def _write_findings(self, draft: Draft, findings: Sequence[Finding]) -> None:
        """Of one change. Its news keeps its name, by which the node knows who has heard it."""
        world = draft.situation.world
        facts = by_subject(world.facts(self._logbook.base))
        change = change_between((facts.get(one.subject, ""), one.now) for one in findings)
        held = {news.name for news in world.news}
        for finding in findings:
            if finding.news and finding.news_name not in held:
                change = replace(change, news=finding.news, news_name=finding.news_name)
        self.change(draft, change, f"From {findings[0].robot}")
        subjects = {finding.subject for finding in findings}
        timers = [timer for timer in draft.situation.timers if timer.subject not in subjects]
        timers += [
            Timer(finding.due, finding.subject, finding.afterwards, finding.now)
            for finding in findings
            if finding.due and finding.afterwards != finding.now
        ]
        draft.situation = replace(draft.situation, timers=tuple(timers))


def _in_words(change: WorldChange) -> str:
    dropped = [f"not {fact}" for fact in change.drop_facts if not fact.startswith("(= ")]
    return ", ".join([*change.add_facts, *dropped])
