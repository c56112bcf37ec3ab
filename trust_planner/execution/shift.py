"""An executor that stays: it does the errands that it is given, in turn, until it is stopped."""

from collections.abc import Sequence
from contextlib import suppress

from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.errand import Errand
from trust_planner.execution.inbox import OPEN, Order
from trust_planner.execution.mapping import Call
from trust_planner.execution.roles import StepFailedError

IDLE_SECONDS = 1.0


def work_shift(errand: Errand) -> None:
    inbox = errand.inbox
    memory = errand.memory
    errand.planner.refresh([errand.audience.person])
    errand.report("ready", "Ready for errands.")
    for change in memory.world.changes_from(memory.start):
        errand.report_change("The world is as the executor left it.", change)
    while True:
        errand.planner.catch_up()
        try:
            _finish_step(errand)
            errand.take_changes()
            _end(errand, [it for it in inbox.having("active") if it.is_cancelled], "cancelled")
            if orders := inbox.advance():
                _pursue(errand, orders)
            else:
                errand.clock.until(lambda: inbox.having(*OPEN), IDLE_SECONDS)
        except TrustPlannerError as error:
            # The robot may not be where it thinks, so it moves again only when it is asked anew.
            _end(errand, inbox.having("active"), "failed", str(error))
            _end(errand, inbox.having("queued"), "failed", f"the robot had to stop: {error}")


def _finish_step(errand: Errand) -> None:
    if not (step := errand.memory.step):
        return
    errand.memory.step = None
    motion = errand.mapping.motion(step.action)
    if isinstance(motion.does, Call) and not (step.outcome or motion.repeatable):
        errand.file.save()
        error = (
            f"a restart cut off {step.action}, which is not `repeatable` and counts as not done. "
            "If it was done, send the facts."
        )
        errand.report("failed", f"Stopped: {error}", action=step.action)
        raise TrustPlannerError(error)
    with suppress(StepFailedError):
        errand.do(step)


def _pursue(errand: Errand, orders: Sequence[Order]) -> None:
    goals = " ".join(it.goal for it in orders)
    is_merged = len(orders) > 1
    try:
        if errand.pursue(f"(and {goals})", f"For {goals}, the", has_fallback=is_merged):
            _end(errand, orders, "done")
    except (NoPlanError, InputError) as error:
        if is_merged:
            errand.inbox.separate(orders[1:])
        else:
            _end(errand, orders, "failed", str(error))


def _end(errand: Errand, orders: Sequence[Order], status: str, cause: str = "") -> None:
    for order in orders:
        text = f"The errand {order.goal} {'has' if status == 'failed' else 'is'} {status}"
        errand.report("ended", f"{text}: {cause}" if cause else f"{text}.", errands=[order.id])
    if orders:
        errand.inbox.end(orders, status, cause)
