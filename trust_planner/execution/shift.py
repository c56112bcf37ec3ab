"""An executor that stays: it does the errands that it is given, in turn, until it is stopped."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NoReturn

from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.errand import ErrandRunner
from trust_planner.execution.journal.errands import ErrandRecord
from trust_planner.execution.logbook import Draft, Logbook
from trust_planner.execution.roles import StepFailedError
from trust_planner.service.requests import RecordRequest

IDLE_SECONDS = 1.0
"""How often an idle robot takes in new facts."""


@dataclass
class ShiftRunner:
    logbook: Logbook
    runner: ErrandRunner

    def run(self) -> NoReturn:
        self.logbook.commit(self._write_ready)
        while True:
            try:
                self._finish_step()
                self._take_a_turn()
            except TrustPlannerError as error:
                self.logbook.commit(partial(self._write_stop, cause=str(error)))

    def _finish_step(self) -> None:
        if step := self.logbook.situation.step:
            with suppress(StepFailedError):
                self.runner.steps.resume(step)

    def _take_a_turn(self) -> None:
        errands = self.logbook.errands
        self.runner.updater.update()
        if cancelled := [errand for errand in errands.active() if errand.is_cancelled]:
            self._end(cancelled, "cancelled")
        if not errands.unfinished():
            self.logbook.waiter.until(errands.unfinished, IDLE_SECONDS)
        elif active := self.logbook.commit(lambda _: errands.advance()):
            self._pursue(active)

    def _pursue(self, errands: Sequence[ErrandRecord]) -> None:
        goals = " ".join(errand.goal for errand in errands)
        is_merged = len(errands) > 1
        try:
            if self.runner.pursue(f"(and {goals})", f"For {goals}, the", has_fallback=is_merged):
                self._end(errands, "done")
        except (NoPlanError, InputError) as error:
            if is_merged:
                self.logbook.commit(lambda _: self.logbook.errands.separate(errands[1:]))
            else:
                self._end(errands, "failed", str(error))

    def _end(self, errands: Sequence[ErrandRecord], status: str, cause: str = "") -> None:
        def write(draft: Draft) -> None:
            for errand in errands:
                self._write_end(draft, errand, status, cause)

        self.logbook.commit(write)

    def _write_ready(self, draft: Draft) -> None:
        self.logbook.note(draft, "ready", "Ready for errands.")
        if draft.situation.world.news:  # the node may have lost them meanwhile
            draft.reports.append(RecordRequest(world=draft.situation.world))

    def _write_stop(self, draft: Draft, cause: str) -> None:
        """The robot may not be where it thinks, so it moves again only when it is asked anew."""
        if step := draft.situation.step:
            self.logbook.note(draft, "failed", f"Stopped: {cause}", action=step.action)
            draft.situation = replace(draft.situation, step=None)
        for errand in self.logbook.errands.unfinished():
            reason = cause if errand.status == "active" else f"the robot had to stop: {cause}"
            self._write_end(draft, errand, "failed", reason)

    def _write_end(self, draft: Draft, errand: ErrandRecord, status: str, cause: str) -> None:
        text = self.logbook.errands.end(errand, status, cause)
        self.logbook.note(draft, "ended", text, errands=[errand.id], details={"status": status})
