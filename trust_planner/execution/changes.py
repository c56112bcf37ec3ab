"""Bringing posted facts and lapses into the robot's world."""

from dataclasses import replace

from trust_planner.errors import InputError
from trust_planner.execution.journal.facts import FactQueue
from trust_planner.execution.location import LocationFacts
from trust_planner.execution.logbook import Draft, Logbook
from trust_planner.world.world import WorldChange


class WorldUpdater:
    def __init__(self, logbook: Logbook, facts: FactQueue, location: LocationFacts) -> None:
        self._logbook = logbook
        self._facts = facts
        self._location = location

    def is_due(self) -> bool:
        timers = self._logbook.situation.timers
        now = self._logbook.journal.now()
        return bool(self._facts.waiting) or any(timer.due <= now for timer in timers)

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

    def _write_updates(self, draft: Draft) -> None:
        self.change(draft, draft.situation.lapses(self._logbook.journal.now()), "Lapsed")
        for posted in self._facts.take():
            # A year of a sensor's readings would bury all else in the history.
            is_kept = not posted.is_reading
            try:
                self.change(draft, posted.change, lapses_after=posted.lapses_after, is_kept=is_kept)
            except InputError as error:  # left in the queue, they would stop the robot for good
                self._logbook.note(draft, "failed", f"Could not apply facts: {error}", people=())


def _in_words(change: WorldChange) -> str:
    dropped = [f"not {fact}" for fact in change.drop_facts if not fact.startswith("(= ")]
    return ", ".join([*change.add_facts, *dropped])
