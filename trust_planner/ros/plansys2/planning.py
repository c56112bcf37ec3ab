"""The services of PlanSys2's planner, answered by the trust_planner node."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

from rclpy.callback_groups import ReentrantCallbackGroup

from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.interop.plan_files import start_times
from trust_planner.interop.plansys2_pddl import with_metric
from trust_planner.ros.conversions import planned_from
from trust_planner.ros.executor.planner import RosPlannerConnection
from trust_planner.ros.interfaces import interface
from trust_planner.ros.plansys2.checks import check_plan, checked_domain
from trust_planner.ros.running import result_of
from trust_planner.ros.runtime import NodeRuntime, StoppedError
from trust_planner.scenario.load import domain_files
from trust_planner.scenario.scenario import Scenario
from trust_planner.service.requests import Planned
from trust_planner.world.world import World

MAX_PROPOSALS = 16


class Proposal(NamedTuple):
    """A plan that was handed out. It may never be carried out."""

    planned: Planned
    message: Any
    world: World


class PlanningServices:
    """A request has a thread of its own, so it holds up no words for a plan under way."""

    def __init__(
        self,
        runtime: NodeRuntime,
        scenario: Scenario,
        planner: RosPlannerConnection,
        present: Callable[[], list[str]],
        time_limit: float,
    ) -> None:
        self._runtime = runtime
        self._scenario = scenario
        self._planner = planner
        self._present = present
        self._time_limit = time_limit
        self._has_several_files = len(domain_files(scenario.files[0])) > 1
        self._proposals: deque[Proposal] = deque(maxlen=MAX_PROPOSALS)
        self._thread = runtime.resources.enter_context(ThreadPoolExecutor(1))
        self._serve("ValidateDomain", "validate_domain", self._validate)
        self._serve("GetPlan", "get_plan", self._get_plan)
        with suppress(InputError):  # it is there from PlanSys2 3 on
            self._serve("GetPlanArray", "get_plan_array", self._get_plan)

    def take_proposal(self, actions: list[str]) -> Proposal | None:
        """The newest plan with these steps, or else the newest that begins with them."""
        proposals = list(self._proposals)
        whole = [offer for offer in proposals if offer.planned.plan.actions == actions]
        begun = [
            offer for offer in proposals if offer.planned.plan.actions[: len(actions)] == actions
        ]
        if not (actions and begun):
            return None
        proposal = (whole or begun)[0]
        with suppress(ValueError):  # a newer one has just pushed it out
            self._proposals.remove(proposal)
        return proposal

    def _serve(self, type_name: str, name: str, callback: Callable[[Any, Any], Any]) -> None:
        service_type = interface(f"plansys2_msgs/{type_name}", "srv")
        group = ReentrantCallbackGroup()
        self._runtime.node.create_service(
            service_type, f"planner/{name}", callback, callback_group=group
        )

    def _validate(self, request: Any, response: Any) -> Any:
        """PlanSys2 asks after each of a domain's files, so the first may lack actions."""
        try:
            checked_domain(request.domain, self._scenario, may_be_partial=self._has_several_files)
            response.success = True
        except InputError as error:
            self._runtime.log.error(str(error))  # PlanSys2 logs only "PDDL syntax error"
            response.error_info = str(error)
        return response

    async def _get_plan(self, request: Any, response: Any) -> Any:
        work = self._thread.submit(self._plan, request.domain, request.problem)
        try:
            plan = await result_of(work, self._runtime.node)
        except (TrustPlannerError, StoppedError) as error:
            self._runtime.log.warning(f"No plan: {error}")
            response.error_info = str(error)
            return response
        if hasattr(response, "plan"):
            response.plan = plan
        else:
            response.plan_array.plan_array = [plan]
        response.success = True
        return response

    def _plan(self, domain_text: str, their_problem: str) -> Any:
        domain = checked_domain(domain_text, self._scenario)
        problem = with_metric(their_problem, self._scenario)
        scenario = self._scenario.with_problem(problem, "PlanSys2's problem")
        if scenario.is_goal(scenario.start):  # an empty plan would crash PlanSys2's executor
            raise NoPlanError("the goal holds already, so there is nothing to do.")
        message = self._planner.propose(problem, self._present(), self._time_limit)
        planned = planned_from(message, scenario, scenario.start)
        check_plan(planned.plan.actions, domain, their_problem)
        world = World(scenario.start, problem=problem)
        self._proposals.appendleft(Proposal(planned, message, world))
        return _plan_message(planned, scenario)


def _plan_message(planned: Planned, scenario: Scenario) -> Any:
    actions = planned.plan.actions
    states = scenario.walk(actions)
    durations = [
        float(scenario.duration(state, step.action) or step.cost)
        for state, step in zip(states, planned.plan.steps, strict=False)
    ]
    item_type = interface("plansys2_msgs/PlanItem", "msg")
    items = [
        item_type(time=start, action=action, duration=duration)
        for start, action, duration in zip(start_times(durations), actions, durations, strict=True)
    ]
    return interface("plansys2_msgs/Plan", "msg")(items=items)
