"""PlanSys2's own experts, executor and manager, behind the methods of the stand-in."""

from pathlib import Path

from ament_index_python import get_package_share_directory
from patience import soon
from rclpy.action import ActionClient
from ros.executor.kit import installed
from ros.plansys2.stand_in import CANCELLED, FAILED
from ros_programs import program

from trust_planner.interop.plansys2_pddl import write_for_plansys2
from trust_planner.ros.client import Client
from trust_planner.ros.processes import running
from trust_planner.ros.running import in_spinning_thread
from trust_planner.scenario.load import domain_files

PROGRAMS = {
    "domain_expert": program("plansys2_domain_expert", "domain_expert_node"),
    "problem_expert": program("plansys2_problem_expert", "problem_expert_node"),
    "executor": program("plansys2_executor", "executor_node"),
    "manager": program("plansys2_lifecycle_manager", "lifecycle_manager_node"),
}
HAS_PLANSYS2 = all(PROGRAMS.values())
PERFORMER = "the test"
OVER_ALL = "(over all (lit ?to))"
AT_END = "(at end (path ?from ?to))"
"""The patrol has no such condition, so its moves get one that a test can break."""


def _until(condition):
    """Unlike a watch, it waits on while our planner is down."""
    assert soon(condition)


class RealPlanSys2:
    """The test plays the performers, on the actions hub."""

    def __init__(self, node, namespace, scenario, folder, stack):
        self.msg = installed("plansys2_msgs.msg")
        self._srv = installed("plansys2_msgs.srv")
        self._type = installed("plansys2_msgs.action").ExecutePlan
        self._node = node
        self._folder = folder
        self._heard = []
        self._begun = {}
        self._domain = Client(node, f"{namespace}/domain_expert").call
        self._problem = Client(node, f"{namespace}/problem_expert").call
        self._client = ActionClient(node, self._type, f"{namespace}/execute_plan")
        hub = f"{namespace}/actions_hub"
        self._hub = node.create_publisher(self.msg.ActionExecution, hub, 100)
        node.create_subscription(self.msg.ActionExecution, hub, self._hear, 100)
        domains = write_for_plansys2(domain_files(scenario), folder / "domain")
        for path in domains:
            path.write_text(path.read_text().replace(OVER_ALL, f"{OVER_ALL} {AT_END}"))
        trees = Path(get_package_share_directory("plansys2_executor"), "behavior_trees")
        parameters = {
            "model_file": ":".join(map(str, domains)),
            "default_action_bt_xml_filename": trees / "plansys2_action_bt.xml",
            "default_start_action_bt_xml_filename": trees / "plansys2_start_action_bt.xml",
            "default_end_action_bt_xml_filename": trees / "plansys2_end_action_bt.xml",
        }
        words = ["--ros-args", "-r", f"__ns:={namespace}"]
        for name, value in parameters.items():
            words += ["-p", f"{name}:={value}"]
        self._commands = {name: [path, *words] for name, path in PROGRAMS.items()}
        self._stack = stack

    def bring_up(self):
        """Their manager configures and activates our planner too."""
        self._stack.enter_context(running(self._commands, self._folder))
        log = self._folder / "manager.log"
        # It reports each of the four nodes. Its exit code cannot tell: it often fails to exit.
        _until(lambda: log.read_text().count("has current state active") == 4)

    def task(self, domain, problem):
        """As the experts print them, once they hold this problem."""
        given = self._folder / "given.pddl"
        given.write_text(problem)
        [copy] = write_for_plansys2([str(given)], self._folder / "problem")
        assert self._problem(self._srv.ClearProblemKnowledge, "clear_problem_knowledge").success
        assert self._problem(self._srv.AddProblem, "add_problem", problem=copy.read_text()).success
        return {
            "domain": self._domain(self._srv.GetDomain, "get_domain").domain,
            "problem": self._problem(self._srv.GetProblem, "get_problem").problem,
        }

    def run(self, items):
        _until(self._client.server_is_ready)
        self._items = items
        self._heard.clear()
        self._begun.clear()
        goal = self._type.Goal(plan=self.msg.Plan(items=items))
        accepted = in_spinning_thread(self._node, lambda: self._client.send_goal_async(goal))
        _until(accepted.done)
        self._goal = accepted.result()
        self._result = in_spinning_thread(self._node, self._goal.get_result_async)

    def begin(self, index):
        kinds = self.msg.ActionExecution
        if index not in self._begun:
            self._begun[index] = self._take(kinds.REQUEST, index)
            self._send(kinds.RESPONSE, index)
            self._take(kinds.CONFIRM, index)

    def finish(self, index, success=True):
        self.begin(index)
        self._send(self.msg.ActionExecution.FINISH, index, success)

    def end(self, success, last_statuses=None):
        """Bring about those statuses of moves."""
        for index, status in (last_statuses or {}).items():
            self.begin(index)
            _, *arguments = self._words(index)
            if status == CANCELLED:
                self._remove("lit", arguments[-1])
                continue
            if not success and status != FAILED:
                self._remove("path", *arguments[1:])
            self.finish(index, success=status != FAILED)
        _until(self._result.done)
        assert self._result.result().result.success == success

    def cancel(self):
        _until(in_spinning_thread(self._node, self._goal.cancel_goal_async).done)
        _until(self._result.done)

    def send_old_info(self, item):
        """It does that by itself."""

    def _hear(self, message):
        self._heard.append(message)

    def _words(self, index):
        return self._items[index].action[1:-1].split()

    def _take(self, kind, index):
        name, *arguments = self._words(index)

        def found():
            same = (one for one in list(self._heard) if (one.type, one.action) == (kind, name))
            return next((one for one in same if list(one.arguments) in (arguments, [name])), None)

        _until(found)
        message = found()
        self._heard.remove(message)
        return message

    def _send(self, kind, index, success=True):
        request = self._begun[index]
        self._hub.publish(
            self.msg.ActionExecution(
                type=kind,
                node_id=PERFORMER,
                action=request.action,
                arguments=request.arguments,
                success=success,
            )
        )

    def _remove(self, predicate, *arguments):
        parameters = [self.msg.Param(name=name) for name in arguments]
        fact = self.msg.Node(
            node_type=self.msg.Node.PREDICATE, name=predicate, parameters=parameters
        )
        assert self._problem(self._srv.AffectNode, "remove_problem_predicate", node=fact).success
