"""An executor that stays: it does the errands that it is given, until it is stopped."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NoReturn

from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.errand import ErrandRunner, NoWayYetError
from trust_planner.execution.errand_facts import (
    joint_goal,
    left_on_board,
    with_errand,
    without_errand,
)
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
    _announcement: str = field(default="", init=False)
    """The catalogue's entry that says why the next errand goes before the last one."""

    def run(self) -> NoReturn:
        self.logbook.commit(self._write_ready)
        while True:
            try:
                self._finish_step()
                self._take_a_turn()
            except TrustPlannerError as error:
                cargo = self.logbook.commit(partial(self._write_stop, cause=str(error)))
                self.runner.events.still_carrying(cargo)

    def _finish_step(self) -> None:
        if step := self.logbook.situation.step:
            with suppress(StepFailedError):
                self.runner.steps.resume(step)

    def _take_a_turn(self) -> None:
        errands = self.logbook.errands
        self.runner.updater.update()
        if cancelled := [errand for errand in errands.unfinished() if errand.is_cancelled]:
            self._end(cancelled, "cancelled")
        if not errands.unfinished():
            self._announcement = ""
            self.logbook.waiter.until(errands.unfinished, IDLE_SECONDS)
        elif active := self.logbook.commit(self._write_turn):
            self._pursue(active)
        elif postponed := [errand for errand in errands.unfinished() if errand.lapse_due]:
            self._announcement = ""
            first = min(postponed, key=lambda errand: errand.lapse_due)
            self.runner.wait_for_a_lapse(first.lapse_due, first.goal)

    def _write_turn(self, draft: Draft) -> list[ErrandRecord]:
        errands = self.logbook.errands
        before = {errand.id for errand in errands.active()}
        active = errands.advance()
        for errand in errands.unfinished():
            if errand.id in before and errand.status == "queued":
                self._note_postponed(draft, errand)
                self._announcement = "urgent_first"
        return active

    def _pursue(self, errands: Sequence[ErrandRecord]) -> None:
        logbook = self.logbook
        is_merged = len(errands) > 1
        announcement = self._announcement
        self._announcement = ""
        try:
            logbook.commit(self._write_beginnings)
            is_reached = self.runner.pursue(
                joint_goal(logbook.situation, errands),
                f"For {' '.join(errand.goal for errand in errands)}, the",
                has_fallback=is_merged,
                may_postpone=True,
                announcement=announcement,
            )
        except NoWayYetError as error:
            self._postpone(errands[0], error)
        except (NoPlanError, InputError) as error:
            if is_merged:
                logbook.commit(lambda _: logbook.errands.separate(errands[1:]))
            else:
                self._end(errands, "failed", str(error))
        else:
            if is_reached:
                self._end(errands, "done")
            if self.runner.has_set_off:
                self._end(self._done_on_the_way(), "done")

    def _write_beginnings(self, draft: Draft) -> None:
        for errand in self.logbook.errands.active():
            if not errand.has_begun:
                draft.situation = with_errand(draft.situation, self.logbook.base, errand)
                self.logbook.errands.update(errand, has_begun=True)

    def _done_on_the_way(self) -> list[ErrandRecord]:
        """As a part of a round that was cut short, or to make room for an urgent delivery."""
        scenario = self.logbook.scenario
        state = self.logbook.situation.world.state
        done = []
        for errand in self.logbook.errands.unfinished():
            with suppress(InputError):  # it fails when its own turn comes
                if errand.has_begun and scenario.changed(goal=errand.goal).is_goal(state):
                    done.append(errand)
        return done

    def _postpone(self, errand: ErrandRecord, error: NoWayYetError) -> None:
        """A door that stays shut must not keep an errand open for ever."""
        retries = errand.retries + bool(self.runner.steps.failures_in_a_row)
        if retries > self.runner.rules.max_retries:
            self.runner.events.no_way()
            cause = f"{error} It has tried {retries} times. See max_retries."
            self._end([errand], "failed", cause)
            return
        changes: dict[str, Any] = {
            "status": "queued",
            "merge": False,
            "waits_for": "lapse",
            "message": f"It waits for facts to lapse. Until then, {error}",
            "lapse_due": error.due,
            "blocking_news": error.news_name,
            "retries": retries,
        }

        def write(draft: Draft) -> None:
            self.logbook.errands.update(errand, **changes)
            self._note_postponed(draft, replace(errand, **changes))

        self.logbook.commit(write)
        self._announcement = "other_errand_first" if self.runner.has_set_off else ""

    def _note_postponed(self, draft: Draft, errand: ErrandRecord) -> None:
        text = f"The errand {errand.goal} is postponed. {errand.message}"
        details = {"waits_for": errand.waits_for}
        self.logbook.note(draft, "postponed", text, errands=[errand.id], details=details)

    def _end(self, errands: Sequence[ErrandRecord], status: str, cause: str = "") -> None:
        def write(draft: Draft) -> list[str]:
            cargo = []
            for errand in errands:
                cargo += self._write_end(draft, errand.id, status, cause)
            return cargo

        cargo = self.logbook.commit(write) if errands else []
        if cargo:
            self.runner.events.still_carrying(cargo, is_cancelled=status == "cancelled")

    def _write_ready(self, draft: Draft) -> None:
        self.logbook.note(draft, "ready", "Ready for errands.")
        if draft.situation.world.news:  # the node may have lost them meanwhile
            draft.reports.append(RecordRequest(world=draft.situation.world))

    def _write_stop(self, draft: Draft, cause: str) -> list[str]:
        """The robot may not be where it thinks, so it moves again only when it is asked anew."""
        if step := draft.situation.step:
            self.logbook.note(draft, "failed", f"Stopped: {cause}", action=step.action)
            draft.situation = replace(draft.situation, step=None)
        cargo = []
        for errand in self.logbook.errands.unfinished():
            reason = cause if errand.status == "active" else f"the robot had to stop: {cause}"
            cargo += self._write_end(draft, errand.id, "failed", reason)
        return cargo

    def _write_end(self, draft: Draft, errand_id: str, status: str, cause: str) -> list[str]:
        """Return the things of an abandoned errand that the robot still carries."""
        logbook = self.logbook
        open_errands = {errand.id: errand for errand in logbook.errands.unfinished()}
        errand = open_errands.pop(errand_id)
        others = list(open_errands.values())
        cargo = []
        if status != "done":
            cargo = left_on_board(draft.situation, logbook.base, errand, others)
        if cargo:
            remedy = f"Once that is taken off, say so: errand unload {' '.join(cargo)}"
            cause = f"{cause} It ended with {', '.join(cargo)} on board. {remedy}".strip()
        if errand.has_begun:
            draft.situation = without_errand(draft.situation, logbook.base, errand, others)
        text = logbook.errands.end(errand, status, cause)
        logbook.note(draft, "ended", text, errands=[errand.id], details={"status": status})
        return cargo
