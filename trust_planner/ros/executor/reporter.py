"""What the executor tells those around it: its progress, its plan and its pauses."""

import math
import threading
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from rclpy.duration import Duration
from std_srvs.srv import Trigger

from trust_planner import msg
from trust_planner.execution.progress import ENDINGS, Progress
from trust_planner.ros import qos
from trust_planner.ros.conversions import progress_message
from trust_planner.ros.runtime import NodeRuntime

ACKNOWLEDGEMENT_SECONDS = 2.0


class RosReporter:
    """Safe across threads."""

    def __init__(self, runtime: NodeRuntime, person: str, pause_seconds: float = 0.0) -> None:
        """`person` is the one whose chances are reported while nobody is there."""
        self.on_report: Callable[[Any], None] = lambda message: None
        self._runtime = runtime
        self._person = person
        self._pause_seconds = pause_seconds or math.inf
        self._paused = threading.Event()
        self._lock = threading.RLock()
        self._count = 0
        self._named_at: dict[str, int] = {}
        """For each person in the latched moments, the count at the last of them."""
        self._last: Progress | None = None
        self._plan: Any = None
        self._progress = self._progress_publisher()
        self._plans = runtime.node.create_publisher(msg.Plan, "executor/plan", qos.LATCHED)
        runtime.node.create_service(Trigger, "executor/resume", self._resume)

    def report(self, progress: Progress) -> None:
        message = self._publish(progress)
        self.on_report(message)
        is_routine = progress.kind == "done" or (progress.kind == "changed" and not progress.news)
        prefixes = {"said": "Says: ", "started": f"Step {progress.step}: "}
        if not is_routine:
            self._runtime.log.info(prefixes.get(progress.kind, "") + progress.text)

    def show_plan(self, message: Any) -> None:
        with self._lock:
            self._plan = message
            self._plans.publish(message)

    def pause(self, announce: Callable[[], None]) -> None:
        self._paused.set()
        announce()
        self._runtime.until(lambda: not self._paused.is_set(), self._pause_seconds)
        self._paused.clear()

    def flush(self) -> None:
        """Give the last report time to arrive before the publisher goes."""
        with self._lock:
            self._progress.wait_for_all_acked(Duration(seconds=ACKNOWLEDGEMENT_SECONDS))

    def latched_people(self) -> set[str]:
        with self._lock:
            in_plan = [self._plan.person, *self._plan.people] if self._plan else []
            return {*self._named_at, *filter(None, in_plan)}

    def forget(self, people: Collection[str]) -> None:
        """Take these people and their chances out of what a late subscriber gets."""
        with self._lock:
            if self._plan and not {self._plan.person, *self._plan.people}.isdisjoint(people):
                self.show_plan(_plan_without(self._plan, people))
            if self._last and not self._named_at.keys().isdisjoint(people):
                self._drop_history(self._last)

    def _drop_history(self, last: Progress) -> None:
        """Latched messages cannot be taken back one by one, but they go with their publisher."""
        self.flush()
        self._runtime.node.destroy_publisher(self._progress)
        self._progress = self._progress_publisher()
        self._named_at.clear()
        state_of_affairs = Progress(
            kind="forgot",
            text="Someone was forgotten.",
            errands=() if last.kind == "ended" else last.errands,
            place=last.place,
            floor=last.floor,
            plan_id=last.plan_id,
            step=last.step,
            action=last.action,
            world=last.world,
        )
        self._publish(state_of_affairs)
        if last.kind in ENDINGS:
            self._publish(replace(last, people=(), features=(), knows=()))

    def _publish(self, progress: Progress) -> Any:
        with self._lock:
            stamp = self._runtime.node.get_clock().now().nanoseconds
            message = progress_message(replace(progress, stamp=stamp))
            self._progress.publish(message)
            self._last = progress
            self._note_people(progress)
            return message

    def _note_people(self, progress: Progress) -> None:
        self._count += 1
        with_chances = [self._person] if progress.knows else []
        for person in progress.people or with_chances:
            self._named_at[person] = self._count
        if self._count % qos.HISTORY.depth == 0:
            oldest = self._count - qos.HISTORY.depth
            self._named_at = {name: at for name, at in self._named_at.items() if at >= oldest}

    def _progress_publisher(self) -> Any:
        return self._runtime.node.create_publisher(msg.Progress, "executor/progress", qos.HISTORY)

    def _resume(self, _: Any, response: Any) -> Any:
        response.success = self._paused.is_set()
        response.message = "" if response.success else "the robot is not paused."
        self._paused.clear()
        return response


def _plan_without(plan: Any, people: Collection[str]) -> Any:
    """Its steps stay. Its figures and words were made from what those people knew."""
    steps = [
        msg.PlanStep(
            action=step.action,
            name=step.name,
            arguments=step.arguments,
            cost=step.cost,
            explicability=math.nan,
            expectedness=math.nan,
        )
        for step in plan.steps
    ]
    figures = ("explicability", "static_explicability", "objective", "surprise", "loss", "gap")
    return msg.Plan(
        id=plan.id,
        scenario=plan.scenario,
        person="" if plan.person in people else plan.person,
        people=[person for person in plan.people if person not in people],
        strategy=plan.strategy,
        steps=steps,
        cost=plan.cost,
        quality="unscored",
        **dict.fromkeys(figures, math.nan),
    )
