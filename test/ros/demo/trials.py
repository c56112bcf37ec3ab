"""Each simulation check, written once. test_trials.py and launch_tests/ start the nodes."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pytest
from patience import DEADLINE, soon
from std_msgs.msg import Empty

from trust_planner import load_scenario, msg
from trust_planner.execution.geometry import Pose2D
from trust_planner.execution.mapping_file import load_mapping, mapping_beside
from trust_planner.ros import qos
from trust_planner.ros.client import connect
from trust_planner.ros.demo.recorder import record
from trust_planner.ros.interfaces import turtlesim_interface
from trust_planner.ros.waiting import wait_for
from trust_planner.simulation.demo_spec import SIMULATED_PERSON, DemoSpec, scenario_file
from trust_planner.simulation.floor import Floor
from trust_planner.simulation.robot import RADIUS
from trust_planner.simulation.turtle import WindowTransform

RESCUE = scenario_file("rescue")
FLOOR = Floor.of(load_mapping(mapping_beside(RESCUE), load_scenario(RESCUE)))
ACTIVE_ROUTE = ["entrance", "room-c", "room-d", "room-b", "room-a"]
CHEAPEST_ROUTE = ["entrance", "room-c", "room-d", "room-c", "room-a", "room-b"]
CORRECTION = "A short passage beside a fire does me no harm."


class Watch:
    """One robot, as seen from outside."""

    def __init__(self, client, namespace, person, is_running, with_poses=False):
        self.client = client
        self.person = person
        self._is_running = is_running
        self.seen = record(client.node, namespace)
        self.plans = []
        self.speech = self.seen.speech
        listen = client.node.create_subscription
        listen(
            msg.Plan, f"{namespace}/executor/plan", lambda it: self.plans.append(it), qos.HISTORY
        )
        if with_poses:  # or the trail might lack its start
            self.until(lambda: self.seen.trail)
        client.node.create_publisher(Empty, f"{namespace}/watching", qos.LATCHED)

    def until(self, condition):
        """A condition that holds only for a moment counts."""
        has_held = False

        def is_over():
            nonlocal has_held
            has_stopped = not self._is_running()
            has_held = bool(condition())
            return has_held or has_stopped

        wait_for(is_over, DEADLINE)
        assert has_held, [(it.kind, it.text) for it in self.seen.reports]

    def moments(self, kind):
        return [it for it in self.seen.reports if it.kind == kind]

    def finished(self):
        self.until(lambda: self.seen.ending and self.plans)
        assert self.seen.ending == "finished", self.seen.reports[-1].text

    def belief(self):
        return self.client.get_belief(person=self.person).belief

    def knows(self):
        belief = self.belief()
        return dict(zip(belief.features, belief.knows, strict=True))


@contextmanager
def watching(namespace, person=SIMULATED_PERSON, is_running=lambda: True, with_poses=False):
    with connect(f"{namespace}/trust_planner") as client:
        yield Watch(client, namespace, person, is_running, with_poses)


def rooms_visited(trail):
    inside = (
        name for x, y, _ in trail for name, room in FLOOR.rooms.items() if not room.distance(x, y)
    )
    return [name for name, _ in groupby(inside)]


def assert_route(trail, rooms):
    """On a busy machine the last poses come after the news of the goal."""
    soon(lambda: rooms_visited(trail()) == rooms)
    assert rooms_visited(trail()) == rooms, rooms_visited(trail())


def assert_clear_of_walls(trail):
    assert min(FLOOR.clearance(x, y) for x, y, _ in trail) > RADIUS + 0.05


def check_the_quiet_plan(watch, true_trail=None):
    """With speech and feedback off, the robot does the plan and the belief ends as planned."""
    watch.finished()
    trail = true_trail or (lambda: list(watch.seen.trail))
    assert_route(trail, ACTIVE_ROUTE)
    assert_clear_of_walls(trail())
    [plan] = watch.plans
    belief = watch.belief()
    assert list(belief.knows) == pytest.approx(list(plan.knows), abs=1e-9)
    assert belief.events == len(plan.steps) == 8
    assert not watch.speech


def check_the_blocked_corridor(watch):
    watch.finished()
    [failure] = watch.moments("failed")
    assert failure.action == "(move room-d room-b)"
    assert "(corridor room-d room-b)" in failure.drop_facts
    there_and_back = ["entrance", "room-c", "room-d", "room-c", "room-a", "room-b"]
    assert_route(lambda: list(watch.seen.trail), there_and_back)
    assert_clear_of_walls(watch.seen.trail)
    assert watch.belief().events == len(watch.moments("done")) + 1 == 10  # a witness of the news
    assert watch.knows()[failure.news_name] > 0.9


def check_feedback_in_mid_plan(watch):
    """One who knows the robot fully expects the cheapest way, so the robot changes to that."""
    watch.client.wait_until_ready()
    watch.until(lambda: watch.moments("started"))
    for feature in ("avoids_heat", "crosses_short_passages"):
        watch.client.feedback(person=watch.person, kind="knows", feature=feature, answer="yes")
    watch.finished()
    assert len(watch.moments("planned")) > 1
    assert "(move room-d room-b)" in [step.action for step in watch.plans[0].steps]
    assert "(move room-c room-a)" in [it.action for it in watch.moments("done")]
    watch.until(lambda: rooms_visited(list(watch.seen.trail))[-2:] == ["room-a", "room-b"])
    assert_clear_of_walls(watch.seen.trail)


def check_the_spoken_plan(watch):
    """One sentence makes the cheapest way the expected one, and nobody is misled."""
    watch.finished()
    watch.until(lambda: watch.speech and watch.moments("thought"))
    [plan] = watch.plans
    [sentence] = watch.speech
    assert_route(lambda: list(watch.seen.trail), CHEAPEST_ROUTE)
    assert "Long corridors beside a fire overheat me." in sentence
    assert [it.text for it in watch.moments("thought")] == ["I did not know that."]
    assert list(watch.belief().knows) == pytest.approx(list(plan.knows), abs=1e-9)


def check_gazebo(watch):
    """The true pose is read from the simulator itself, past the bridge."""
    words = ["gz", "topic", "-e", "-t", "/world/demo/dynamic_pose/info", "--json-output"]
    with tempfile.TemporaryDirectory() as folder, Path(folder, "poses").open("w") as file:
        echo = subprocess.Popen(words, stdout=file, stderr=subprocess.DEVNULL)

        def true_trail():
            lines = Path(file.name).read_text().split("\n")[:-1]
            poses = (it for line in lines if line for it in json.loads(line)["pose"])
            places = (it["position"] for it in poses if it["name"] == "robot")
            return [Pose2D(it["x"], it["y"]) for it in places]

        try:
            check_the_quiet_plan(watch, true_trail)
        finally:
            echo.kill()
            echo.wait()


def check_turtlesim(watch, namespace):
    poses = []
    fit = WindowTransform.of(FLOOR)

    def take(pose):
        if watch.seen.reports:  # until then the turtle draws
            poses.append(fit.to_metres(pose))

    kind = turtlesim_interface("Pose", "msg")
    watch.client.node.create_subscription(kind, f"{namespace}/turtle1/pose", take, 1000)
    check_the_quiet_plan(watch, lambda: poses)


class Trial(NamedTuple):
    check: Callable
    speak: bool = False
    person: str = "onlooker"
    block: tuple[str, ...] = ()

    def nodes(self, store, simulator="builtin"):
        executor = {"speak": self.speak, "stay": True, "use_sim_time": simulator == "gazebo"}
        options = {"person": self.person, "block": self.block, "executor": executor}
        nodes = DemoSpec(
            scenario=RESCUE, store=store, simulator=simulator, pace=6.0, **options
        ).nodes()
        nodes[-1].parameters.setdefault("wait_for", []).append("watching")
        return nodes


TRIALS = {
    # The same person and topic names in both: only the namespaces keep them apart.
    "two_robots_of_which_one_is_blocked": {
        "/free": Trial(check_the_quiet_plan),
        "/blocked": Trial(check_the_blocked_corridor, block=("room-d", "room-b")),
    },
    "feedback_in_mid_plan": {"/asked": Trial(check_feedback_in_mid_plan)},
    "spoken": {"/talker": Trial(check_the_spoken_plan, speak=True, person=SIMULATED_PERSON)},
}


def no_gazebo():
    return "" if shutil.which("gz") else "Gazebo's `gz` is not on the PATH: see docs/simulation.md"
