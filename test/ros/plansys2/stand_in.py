"""A stand-in for PlanSys2's executor, which behaves as 2.0.18 and 3.0.1 were seen to."""

from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros.executor.kit import installed

from trust_planner.ros import qos
from trust_planner.ros.running import in_spinning_thread

NOT_EXECUTED, EXECUTING, FAILED, SUCCEEDED, CANCELLED = range(1, 6)
CONFIRM = 3
FINISH = 6


class ExecutorStandIn:
    """The test plays its performers. It sends the plan and every status again on each tick."""

    def __init__(self, node, namespace, until):
        self.msg = installed("plansys2_msgs.msg")
        self.is_active = False
        self.ticks = 0
        self._type = installed("plansys2_msgs.action").ExecutePlan
        self._node = node
        self._until = until
        self._goal = None
        self._statuses = []
        self._ending = None
        name = f"{namespace}/execute_plan"
        ActionServer(
            node,
            self._type,
            name,
            self._execute,
            cancel_callback=self._on_cancel,
            callback_group=ReentrantCallbackGroup(),
        )
        self._client = ActionClient(node, self._type, name)
        self._plans = node.create_publisher(
            self.msg.Plan, f"{namespace}/executing_plan", qos.HISTORY
        )
        self._infos = node.create_publisher(
            self.msg.ActionExecutionInfo, f"{namespace}/action_execution_info", 100
        )
        self._hub = node.create_publisher(self.msg.ActionExecution, f"{namespace}/actions_hub", 100)
        node.create_service(GetState, f"{namespace}/executor/get_state", self._get_state)
        self.timer = node.create_timer(0.02, self._tick)

    def task(self, domain, problem):
        return {"domain": domain, "problem": problem}

    def run(self, items):
        self._until(self._client.server_is_ready)
        goal = self._type.Goal(plan=self.msg.Plan(items=items))
        self._accepted = in_spinning_thread(self._node, lambda: self._client.send_goal_async(goal))
        self._until(lambda: self._goal and self._accepted.done())

    def begin(self, index):
        self._set(index, EXECUTING, CONFIRM)

    def finish(self, index):
        self._set(index, SUCCEEDED, FINISH)

    def end(self, success, last_statuses=None):
        """With these statuses, by index, which show in one last tick."""

        def last_tick():
            for index, status in (last_statuses or {}).items():
                self._set(index, status, FINISH if status == SUCCEEDED else None)
            self._tick()
            self._ending.set_result(success)
            self._goal = None

        in_spinning_thread(self._node, last_tick)

    def cancel(self):
        self._until(in_spinning_thread(self._node, self._accepted.result().cancel_goal_async).done)
        self.end(success=False)

    def send_old_info(self, item):
        """The timer of a plan that is over goes on sending its statuses."""
        self._infos.publish(self._info(item, SUCCEEDED))

    def _set(self, index, status, hub_type):
        self._statuses[index] = status
        if hub_type:
            name, *arguments = self._goal.request.plan.items[index].action[1:-1].split()
            self._hub.publish(
                self.msg.ActionExecution(
                    type=hub_type, action=name, arguments=arguments or [name], success=True
                )
            )

    async def _execute(self, goal):
        self._statuses = [NOT_EXECUTED] * len(goal.request.plan.items)
        self._ending = Future(executor=self._node.executor)
        self._goal = goal
        success = await self._ending
        if goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.succeed()  # also where the plan has failed
        return self._type.Result(success=success, action_execution_status=self._all_infos(goal))

    def _tick(self):
        self.ticks += 1
        if goal := self._goal:
            infos = self._all_infos(goal)
            goal.publish_feedback(self._type.Feedback(action_execution_status=infos))
            self._plans.publish(goal.request.plan)

    def _all_infos(self, goal):
        """In the order of their names, with one for the start that is no step."""
        infos = map(self._info, goal.request.plan.items, self._statuses)
        start = self.msg.ActionExecutionInfo(action_full_name=":0", status=SUCCEEDED)
        return sorted([start, *infos], key=lambda info: info.action_full_name)

    def _info(self, item, status):
        name = f"{item.action}:{int(item.time * 1000)}"
        return self.msg.ActionExecutionInfo(action_full_name=name, status=status)

    def _on_cancel(self, goal):
        return CancelResponse.ACCEPT

    def _get_state(self, request, response):
        is_active = self.is_active
        state = State.PRIMARY_STATE_ACTIVE if is_active else State.PRIMARY_STATE_UNCONFIGURED
        response.current_state.id = state
        return response
