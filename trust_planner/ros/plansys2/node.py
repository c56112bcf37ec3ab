"""PlanSys2's `planner`: a thin front for the trust_planner node, which also follows the steps."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.lifecycle import LifecycleNode
from rclpy.task import Future
from std_msgs.msg import String

from trust_planner import msg
from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.execution.audience import Audience
from trust_planner.execution.narrator import Narrator
from trust_planner.execution.progress import Progress
from trust_planner.execution.speaker import Speaker
from trust_planner.interop.plan_files import start_times
from trust_planner.people.messages import person_id
from trust_planner.ros import qos
from trust_planner.ros.executor.options import PlanningOptions
from trust_planner.ros.executor.planner import RosPlannerConnection
from trust_planner.ros.executor.reporter import RosReporter
from trust_planner.ros.executor.watchers import Watchers
from trust_planner.ros.interfaces import interface
from trust_planner.ros.parameters import parameter, read_parameters
from trust_planner.ros.plansys2 import READY
from trust_planner.ros.plansys2.checks import check_plan, checked_domain
from trust_planner.ros.runtime import NodeRuntime, node_runtime
from trust_planner.scenario.load import load_scenario
from trust_planner.scenario.scenario import Scenario

# in action_execution_info
EXECUTING = 2
FAILED = 3
SUCCEEDED = 4
CANCELLED = 5
# on actions_hub
FINISH = 6
CANCEL = 7
MAX_PROPOSALS = 16


@dataclass(frozen=True)
class FrontOptions(PlanningOptions):
    time_limit: float = parameter(12.0, "Seconds for a plan; clients wait 15.", (0.1, 3600))


class Proposal(NamedTuple):
    """A plan that was handed out. It may never be carried out."""

    response: Any
    problem: str
    scenario: Scenario


class Front:
    """Callbacks only queue their work, which the main thread does in order."""

    def __init__(self, runtime: NodeRuntime, options: FrontOptions, scenario: Scenario) -> None:
        self._runtime = runtime
        self._options = options
        self._scenario = scenario
        self._work: deque[Callable[[], object]] = deque()
        self._proposals: deque[Proposal] = deque(maxlen=MAX_PROPOSALS)
        self._narrator: Narrator | None = None
        self._items: list[Any] = []
        node = runtime.node
        self._watchers = Watchers(runtime, options)
        self._audience = Audience(person_id(options.person), self._watchers.present)
        self._planner = RosPlannerConnection(runtime, options, scenario, self._audience)
        self._speaker = Speaker(self._planner, self._audience, self._speak, self._report)
        self._reporter = RosReporter(runtime, 0)
        self._speech = node.create_publisher(String, "speech", 100)
        self._plans = node.create_publisher(msg.Plan, "executor/plan", qos.LATCHED)
        for kind, topic, take in (
            ("Plan", "executing_plan", self._take_plan),
            ("ActionExecutionInfo", "action_execution_info", self._take_info),
            ("ActionExecution", "actions_hub", self._take_hub),  # to answer there claims a step
        ):
            queue = partial(self._queue, take)
            node.create_subscription(_theirs(kind, "msg"), topic, queue, qos.EVENTS)
        group = ReentrantCallbackGroup()
        serve = partial(node.create_service, callback_group=group)
        serve(_theirs("ValidateDomain", "srv"), "planner/validate_domain", self._validate)
        serve(_theirs("GetPlan", "srv"), "planner/get_plan", self._get_plan)
        with suppress(InputError):  # from PlanSys2 3 on
            serve(_theirs("GetPlanArray", "srv"), "planner/get_plan_array", self._get_plan)

    def work(self) -> None:
        self._planner.delivery.wait_for_node()
        self._planner.refresh([self._audience.person])
        self._watchers.wait_for_first()
        self._runtime.log.info(READY)
        while True:
            if not self._runtime.until(lambda: self._work, 1.0):
                self._planner.catch_up()
                continue
            try:
                self._work.popleft()()
            except TrustPlannerError as error:
                self._runtime.log.warning(str(error))

    def _queue(self, take: Callable[[Any], None], message: Any) -> None:
        self._work.append(partial(take, message))

    def _validate(self, request: Any, response: Any) -> Any:
        try:
            checked_domain(request.domain, self._scenario)
            response.success = True
        except InputError as error:
            response.error_info = str(error)
        return response

    async def _get_plan(self, request: Any, response: Any) -> Any:
        answered = Future(executor=(executor := self._runtime.node.executor))

        def answer() -> None:
            try:
                plan = self._plan(request.domain, request.problem)
                if hasattr(response, "plan"):
                    response.plan = plan
                else:
                    response.plan_array.plan_array = [plan]
                response.success = True
            except TrustPlannerError as error:
                self._runtime.log.warning(f"No plan: {error}")
                response.error_info = str(error)
            executor.create_task(answered.set_result, None)

        self._work.append(answer)
        await answered
        return response

    def _plan(self, domain_text: str, problem: str) -> Any:
        domain = checked_domain(domain_text, self._scenario)
        scenario = self._scenario.with_problem(problem, "PlanSys2's problem")
        self._planner.catch_up()
        response = self._planner.propose(problem, self._speaker.met(), self._options.time_limit)
        actions = [step.action for step in response.plan.steps]
        check_plan(actions, domain, problem)
        if response.message:  # which figures are estimates, or missing
            self._runtime.log.warning(response.message)
        self._proposals.appendleft(Proposal(response, problem, scenario))
        steps = zip(scenario.walk(actions), response.plan.steps, strict=False)
        durations = [float(scenario.duration(at, it.action) or it.cost) for at, it in steps]
        timed = zip(start_times(durations), actions, durations, strict=True)
        item = _theirs("PlanItem", "msg")
        return _theirs("Plan", "msg")(
            items=[item(time=t, action=a, duration=d) for t, a, d in timed]
        )

    def _take_plan(self, plan: Any) -> None:
        actions = [item.action for item in plan.items]
        if self._narrator:
            self._narrator.stop("PlanSys2 has dropped it.")
        self._narrator = None
        self._items = list(plan.items)
        for proposal in self._proposals if actions else ():
            ours = proposal.response.plan
            if [step.action for step in ours.steps] == actions:
                self._proposals.remove(proposal)
                self._planner.adopt(*proposal)
                self._plans.publish(ours)
                self._narrator = Narrator(ours, proposal.scenario, self._planner, self._speaker)
                self._narrator.begin()
                return
        if actions:
            self._runtime.log.warning(
                "PlanSys2 runs a plan that is not from here. It is not followed."
            )

    def _take_info(self, info: Any) -> None:
        """A step's name is `(action):start`, with the start in milliseconds."""
        action, _, start = info.action_full_name.rpartition(":")
        fitting = [n for n, item in enumerate(self._items) if item.action == action]
        if not (self._narrator and fitting and start.isdecimal()):
            return
        index = min(fitting, key=lambda n: abs(self._items[n].time * 1000 - int(start)))
        if info.status == EXECUTING:
            self._narrator.started(index)
        elif info.status == CANCELLED:
            self._narrator.stop("PlanSys2 has cancelled it.")
        elif info.status in (FAILED, SUCCEEDED):
            self._narrator.ended(index, info.status == SUCCEEDED)

    def _take_hub(self, message: Any) -> None:
        """The other topic comes once a second, and may stop before the last step's end."""
        if self._narrator and message.type == FINISH:
            action = f"({' '.join([message.action, *message.arguments])})".lower()
            self._narrator.action_ended(action, message.success)
        elif self._narrator and message.type == CANCEL:
            self._narrator.stop("PlanSys2 has cancelled it.")

    def _speak(self, text: str) -> bool:
        if self._options.speak:
            self._speech.publish(String(data=text))
        return self._options.speak

    def _report(self, kind: str, text: str, **details: Any) -> None:
        now = self._audience.as_of_now(details.get("people")) | details
        self._reporter.report(Progress(kind=kind, text=text, plan_id=self._planner.plan_id, **now))


def _theirs(name: str, kind: str) -> Any:
    return interface(f"plansys2_msgs/{name}", kind)


def run(scenario_file: str, ros_arguments: Sequence[str]) -> None:
    # PlanSys2's lifecycle manager knows its planner by this name.
    with node_runtime("planner", ros_arguments, LifecycleNode) as runtime:
        options = read_parameters(runtime.node, FrontOptions)
        Front(runtime, options, load_scenario(scenario_file)).work()
