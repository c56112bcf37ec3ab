"""PlanSys2's `planner`: a thin front for the trust_planner node, which also follows the steps."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.task import Future

from trust_planner.errors import InputError
from trust_planner.execution.journal.file import Journal
from trust_planner.execution.journal.opening import default_journal
from trust_planner.execution.narrator import Narrator, StepStatus
from trust_planner.execution.situation import Situation
from trust_planner.execution.speaker import Speaker
from trust_planner.ros.executor.assembly import assemble, journal_at
from trust_planner.ros.executor.options import PlanningOptions
from trust_planner.ros.executor.question_server import QuestionServer
from trust_planner.ros.executor.voice import Voice
from trust_planner.ros.parameters import parameter, read_parameters
from trust_planner.ros.plansys2 import READY
from trust_planner.ros.plansys2.checks import check_release
from trust_planner.ros.plansys2.planning import PlanningServices
from trust_planner.ros.plansys2.runs import PlanRun, RunTracker
from trust_planner.ros.runtime import NodeRuntime, node_runtime
from trust_planner.scenario.load import load_scenario
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.world import World

STATE_POLL_SECONDS = 1.0


@dataclass(frozen=True)
class FrontOptions(PlanningOptions):
    time_limit: float = parameter(12.0, "Seconds for a plan; clients wait 15.", (0.1, 3600))


class Front:
    def __init__(self, runtime: NodeRuntime, options: FrontOptions, scenario: Scenario) -> None:
        self._runtime = runtime
        path = default_journal("plansys2", scenario, runtime.node.get_namespace())
        journal = journal_at(runtime, path, scenario)
        self._parts = assemble(runtime, options, scenario, journal, _situation(journal, scenario))
        voice = Voice(runtime, options, scenario.language)
        self._narrator = Narrator(self._parts.logbook, Speaker(self._parts.logbook, voice.say))
        QuestionServer(runtime, options, self._parts, voice.say)
        self._tracker = RunTracker(runtime)
        if narration := self._narrator.narration:
            self._tracker.follow(narration.run_id, [step.action for step in narration.steps])
        present = self._parts.logbook.audience.present
        self._services = PlanningServices(
            runtime, scenario, self._parts.planner, present, options.time_limit
        )

    def run(self) -> NoReturn:
        self._parts.planner.wait_for_node()
        self._parts.watchers.wait_for_first()
        self._runtime.node.activate_once_the_executor_is(self._runtime)
        self._runtime.log.info(READY)
        runs = self._tracker.runs
        while True:
            self._runtime.until(lambda: runs)
            self._follow(runs[0])
            runs.popleft()

    def _follow(self, run: PlanRun) -> None:
        """Until it ends. Its statuses are read anew each time, so no word comes late."""
        if not self._begin(run):
            return
        statuses: dict[int, StepStatus] = {}

        def has_changed() -> bool:
            return bool(run.ending) or run.statuses != statuses

        while True:
            with self._runtime.ticking(partial(self._narrator.tick, statuses)):
                self._runtime.until(has_changed)
            ending = run.ending  # first, since it is set after the last statuses
            statuses = run.statuses
            if ending:
                self._narrator.end(statuses, ending.cause, ending.has_failed)
                return
            self._narrator.update(statuses)

    def _begin(self, run: PlanRun) -> bool:
        narration = self._narrator.narration
        if narration and narration.run_id == run.id:
            return True
        proposal = self._services.take_proposal(run.actions)
        if proposal is None:
            self._runtime.log.warning(
                "PlanSys2 runs a plan that is not from here. It is not followed."
            )
            return False
        self._parts.reporter.show_plan(proposal.message)
        self._narrator.begin(run.id, proposal.planned, proposal.world, len(run.actions))
        return True


class FrontNode(LifecycleNode):  # type: ignore[misc]
    """PlanSys2's manager brings its nodes up only once, so after a restart this node has to
    activate itself. The manager activates the executor last: if that is active, it is done."""

    _is_configured = False

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        self._is_configured = True
        return super().on_configure(state)

    def activate_once_the_executor_is(self, runtime: NodeRuntime) -> None:
        executor = self.create_client(GetState, "executor/get_state")

        def ask() -> None:
            if self._is_configured:
                timer.cancel()
            elif executor.service_is_ready():
                executor.call_async(GetState.Request()).add_done_callback(self._on_executor_state)

        timer = runtime.every(STATE_POLL_SECONDS, ask)

    def _on_executor_state(self, response: Future) -> None:
        is_active = response.result().current_state.id == State.PRIMARY_STATE_ACTIVE
        if is_active and not self._is_configured:
            self.trigger_configure()
            self.trigger_activate()


def _situation(journal: Journal, scenario: Scenario) -> Situation:
    """PlanSys2 owns the world, so the journal's matters only for a plan under way."""
    saved = journal.value("situation")
    if saved and journal.value("narration"):
        situation = Situation.from_json(saved)
        with suppress(InputError):
            situation.world.checked(scenario)
            return situation
        with journal.transaction():
            journal.set_value("narration", None)
    return Situation(World(scenario.start))


def run(scenario_file: str, ros_arguments: Sequence[str]) -> None:
    check_release()
    # PlanSys2's lifecycle manager knows its planner by this name.
    with node_runtime("planner", ros_arguments, FrontNode) as runtime:
        options = read_parameters(runtime.node, FrontOptions)
        Front(runtime, options, load_scenario(scenario_file)).run()
