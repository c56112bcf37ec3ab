"""An executor among servers, people and robots that a test plays. Import it only with ROS."""

import os
import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from importlib import import_module

import pytest
import yaml
from node_kit import running_node
from node_problems import hard_problem
from patience import DEADLINE
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros.demo.trials import RESCUE, Watch
from std_srvs.srv import Trigger
from trust_planner.action import DoErrand, FindPlan

from trust_planner import msg
from trust_planner.ros import qos
from trust_planner.ros.executor.client import RESEND_SECONDS
from trust_planner.ros.processes import running
from trust_planner.ros.running import in_spinning_thread, resolve
from trust_planner.ros.waiting import wait_for
from trust_planner.simulation.demo_spec import NodeCommand, commands_of


@pytest.fixture(scope="module")
def planner(tmp_path_factory):
    with running_node(tmp_path_factory.mktemp("planner"), RESCUE) as node:
        yield node


class HeldService:
    """A service for a step. While it is held, a call lasts until `release`."""

    def __init__(self, stage, name, is_held):
        self.is_held = is_held
        self.calls = []
        self.motion = {
            "service": {"name": name, "type": "std_srvs/Trigger"},
            "time_limit": DEADLINE,
        }
        self._node = stage.node
        group = ReentrantCallbackGroup()
        self._node.create_service(
            Trigger, f"{stage.namespace}/{name}", self._answer, callback_group=group
        )

    def hold(self):
        self.is_held = True

    def release(self, success=True):
        self.is_held = False
        if self.calls:
            resolve(self.calls[-1], success, self._node.executor)

    async def _answer(self, request, response):
        is_held = self.is_held
        answer = Future(executor=self._node.executor)
        self.calls.append(answer)
        response.success = await answer if is_held else True
        return response


class Stage:
    """A namespace and a person of the test's own, at a planner that tests may share."""

    def __init__(self, planner, folder, stack):
        self.node = planner.client.node
        self.namespace = f"/robot_{secrets.token_hex(4)}"
        self.folder = folder
        self.executor = None
        self._planner_name = planner.client.name
        self._stack = stack
        person = f"person-{secrets.token_hex(4)}"
        self.watch = Watch(planner.client, self.namespace, person, self._is_running)

    def start(
        self, actions=None, routes=None, scenario=RESCUE, speech=None, remappings=(), **parameters
    ):
        """Start an executor, with these changes to the mapping of the rescue example."""
        mapping = yaml.safe_load(RESCUE.with_name("mapping.yaml").read_text())
        mapping["actions"] |= {"collect": {"wait": 0}} | (actions or {})
        if routes:
            mapping["routes"] = routes
        if speech:
            mapping["speech"] = speech
        mapping_file = self.folder / "mapping.yaml"
        mapping_file.write_text(yaml.safe_dump(mapping))
        defaults = {
            "planner": self._planner_name,
            "mapping": str(mapping_file),
            "person": self.watch.person,
            "stay": True,
            "wait_for": ["watching"],
        }
        command = NodeCommand("executor", ["execute", str(scenario)], defaults | parameters)
        commands = commands_of([command], self.namespace)
        for remapping in remappings:
            commands["executor"] += ["-r", remapping]
        self.executor = self._stack.enter_context(running(commands, self.folder))["executor"]
        return self.executor

    def held_service(self, name):
        return HeldService(self, name, is_held=True)

    def log(self):
        return (self.folder / "executor.log").read_text()

    def _is_running(self):
        return self.executor is None or self.executor.poll() is None


@pytest.fixture
def stage(planner, tmp_path):
    with ExitStack() as stack:
        stage = Stage(planner, tmp_path, stack)
        yield stage
    if stage.executor:  # a skipped test starts none
        print(stage.log())
        assert "Traceback" not in stage.log()


class ShiftClient:
    """Starts an executor with take_errands, and gives it errands. Its moves call `move`."""

    def __init__(self, stage):
        self.move = HeldService(stage, "move", is_held=False)
        self.state_file = stage.folder / "state.json"
        self.feedback = []
        self._stage = stage
        self._until = stage.watch.until
        self._lists = []
        name = f"{stage.namespace}/executor"
        stage.node.create_subscription(
            msg.Errands, f"{name}/errands", lambda errands: self._lists.append(errands), qos.LATCHED
        )
        self._client = ActionClient(stage.node, DoErrand, f"{name}/do_errand")

    def start(self, move=None, **parameters):
        watch = self._stage.watch
        starts = len(watch.moments("ready"))
        process = self._stage.start(
            {"move": move or self.move.motion},
            take_errands=True,
            state_file=str(self.state_file),
            **parameters,
        )
        self._until(lambda: len(watch.moments("ready")) > starts and self._client.server_is_ready())
        self._until(self._gets_replies)
        return process

    def _gets_replies(self):
        """A server drops its reply to a client that it has not yet discovered.

        An empty goal is refused and changes nothing, so it can be sent until a reply comes.
        """
        node = self._stage.node
        acceptance = in_spinning_thread(
            node, partial(self._client.send_goal_async, DoErrand.Goal())
        )
        if not wait_for(acceptance.done, RESEND_SECONDS):
            return False
        result = in_spinning_thread(node, acceptance.result().get_result_async)
        return wait_for(result.done, RESEND_SECONDS)

    def send(self, goal, **fields):
        """Return the goal's handle. With an id, wait until the executor lists the errand."""
        send = partial(
            self._client.send_goal_async,
            DoErrand.Goal(goal=goal, **fields),
            lambda message: self.feedback.append(message.feedback.progress),
        )
        acceptance = in_spinning_thread(self._stage.node, send)
        self._until(acceptance.done)
        if "id" in fields:
            self._until(lambda: fields["id"] in self.statuses())
        return acceptance.result()

    def ending(self, goal):
        result = in_spinning_thread(self._stage.node, goal.get_result_async)
        self._until(result.done)
        return result.result()

    def statuses(self):
        errands = self._lists[-1].errands if self._lists else []
        return {errand.id: errand.status for errand in errands}

    def words(self, *arguments):
        """Of a `trust-planner errand` command."""
        namespace = "--ros-args", "-r", f"__ns:={self._stage.namespace}"
        return [sys.executable, "-m", "trust_planner", "errand", *arguments, *namespace]

    def command(self, *arguments):
        words = self.words(*arguments)
        return subprocess.run(words, capture_output=True, text=True, timeout=DEADLINE)


@pytest.fixture
def shift(stage):
    return ShiftClient(stage)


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
