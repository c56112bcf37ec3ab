"""An executor among servers, people and robots that a test plays. Import it only with ROS."""

import os
import secrets
import shutil
from contextlib import ExitStack
from importlib import import_module
from types import SimpleNamespace

import pytest
import yaml
from node_kit import running_node
from node_problems import hard_problem
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from simulation.trials import RESCUE, Watch
from trust_planner.action import FindPlan

from trust_planner.ros.processes import running
from trust_planner.simulation.demo_spec import NodeCommand, commands_of


@pytest.fixture(scope="module")
def planner(tmp_path_factory):
    with running_node(tmp_path_factory.mktemp("planner"), RESCUE) as node:
        yield node


@pytest.fixture
def stage(planner, tmp_path):
    """A namespace and a person of the test's own, at the shared planner."""
    node = planner.client.node
    namespace = f"/robot_{secrets.token_hex(4)}"
    person = f"person-{secrets.token_hex(4)}"
    processes = {}

    def start(actions=None, routes=None, scenario=RESCUE, speech=None, **parameters):
        mapping = yaml.safe_load(RESCUE.with_name("mapping.yaml").read_text())
        mapping["actions"] |= {"collect": {"wait": 0}} | (actions or {})
        mapping["routes"] = routes or mapping["routes"]
        mapping |= {"speech": speech} if speech else {}
        (tmp_path / "mapping.yaml").write_text(yaml.safe_dump(mapping))
        usual = {"planner": planner.client.name, "mapping": str(tmp_path / "mapping.yaml")}
        usual |= {"person": person, "stay": True, "wait_for": ["watching"]}
        command = NodeCommand("executor", ["execute", str(scenario)], usual | parameters)
        processes.update(stack.enter_context(running(commands_of([command], namespace), tmp_path)))
        return processes["executor"]

    def is_running():
        return all(process.poll() is None for process in processes.values())

    def log():
        return (tmp_path / "executor.log").read_text()

    with ExitStack() as stack:
        watch = Watch(planner.client, namespace, person, is_running)
        yield SimpleNamespace(start=start, watch=watch, node=node, namespace=namespace, log=log)
    if processes:  # a skipped test starts none
        print(log())
        assert "Traceback" not in log()


def serve_action(stage, kind, name, outcome, accepts=lambda: True):
    """`outcome(goal)` is succeed, abort, hang, or an error code to abort with.

    As in Nav2, a new goal aborts one that hangs. Returns the goals, and those cancelled.
    """
    goals = []
    cancelled = []
    hanging = []

    async def execute(handle):
        wake("abort")
        goals.append(handle.request)
        result = kind.Result(**{"success": True} if kind is FindPlan else {})
        if (verb := outcome(handle.request)) == "hang":
            hanging.append(Future(executor=stage.node.executor))
            if (verb := await hanging[-1]) == "canceled":
                cancelled.append(handle.request)
        elif isinstance(verb, int):
            verb, result.error_code = "abort", verb
        getattr(handle, verb)()
        return result

    def wake(verb):
        while hanging:
            hanging.pop().set_result(verb)
        return CancelResponse.ACCEPT

    ActionServer(
        stage.node,
        kind,
        f"{stage.namespace}/{name}",
        execute,
        goal_callback=lambda _: GoalResponse.ACCEPT if accepts() else GoalResponse.REJECT,
        cancel_callback=lambda _: wake("canceled"),
        callback_group=ReentrantCallbackGroup(),
    )
    return goals, cancelled


def hard_scenario(folder):
    """One whose search lasts until the time limit."""
    folder = shutil.copytree(RESCUE.parent, folder / "rescue")
    (folder / "problem.pddl").write_text(hard_problem())
    (folder / "scenario.yaml").write_text("domain: domain.pddl\nproblem: problem.pddl\n")
    return folder


def installed(module):
    """scripts/test builds stand-ins for the types of Nav2 and REP 155."""
    if os.environ.get("TRUST_PLANNER_NEEDS_ROS"):
        return import_module(module)
    return pytest.importorskip(module, reason=f"there is no {module}: run scripts/test")
