"""The artist's node: it draws the building and each strategy's route in turtlesim."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from std_msgs.msg import Empty

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.geometry import Point, Pose2D
from trust_planner.execution.mapping_file import load_mapping, mapping_beside
from trust_planner.planning.planner import Planner
from trust_planner.planning.warm_up import warm_up
from trust_planner.reports.plan_charts import COLOURS
from trust_planner.ros import qos
from trust_planner.ros.interfaces import turtlesim_interface
from trust_planner.ros.parameters import parameter, read_parameters
from trust_planner.ros.runtime import NodeRuntime, node_runtime
from trust_planner.scenario.load import load_scenario
from trust_planner.simulation.floor import Floor
from trust_planner.simulation.turtle import WindowTransform, strokes

PATIENCE = 120.0


@dataclass(frozen=True)
class ArtistOptions:
    mapping: str = parameter("", "The mapping file; by default mapping.yaml beside the scenario.")


class Pen:
    """turtle1 itself draws, and then waits at the start."""

    def __init__(self, runtime: NodeRuntime, fit: WindowTransform) -> None:
        self._runtime = runtime
        self._fit = fit
        node = runtime.node
        self._pen = node.create_client(turtlesim_interface("SetPen", "srv"), "turtle1/set_pen")
        teleport = turtlesim_interface("TeleportAbsolute", "srv")
        self._teleport = node.create_client(teleport, "turtle1/teleport_absolute")
        self._pose: Any = None
        pose_type = turtlesim_interface("Pose", "msg")
        node.create_subscription(pose_type, "turtle1/pose", self._on_pose, 1)
        for client in (self._pen, self._teleport):
            runtime.expect(client.srv_name, client.service_is_ready, PATIENCE)

    def jump(self, at: Point | Pose2D) -> None:
        self._call(self._pen, off=1)
        self.move(at)

    def lower(self, colour: str, width: int) -> None:
        red, green, blue = bytes.fromhex(colour[1:])
        self._call(self._pen, r=red, g=green, b=blue, width=width)

    def move(self, at: Point | Pose2D) -> None:
        """turtlesim teleports at its next frame, with the pen as it is by then: wait for it."""
        x, y = self._fit.to_window(at)
        self._call(self._teleport, x=x, y=y, theta=at.yaw or 0.0)
        self._runtime.expect(
            "the turtle to move",
            lambda: self._pose and Point(x, y).distance(self._pose) < 0.01,
            PATIENCE,
        )

    def _on_pose(self, pose: Any) -> None:
        self._pose = pose

    def _call(self, client: Any, **fields: Any) -> None:
        for _ in range(5):  # a service that has only just been found can lose an answer
            if self._runtime.until(client.call_async(client.srv_type.Request(**fields)).done, 5.0):
                return
        raise TrustPlannerError(f"{client.srv_name} gave no answer.")


def run(scenario_file: str, ros_arguments: Sequence[str]) -> None:
    warm_up()
    with node_runtime("artist", ros_arguments) as runtime:
        options = read_parameters(runtime.node, ArtistOptions)
        scenario = load_scenario(scenario_file)
        mapping = load_mapping(options.mapping or mapping_beside(scenario_file), scenario)
        floor = Floor.of(mapping)
        plans = Planner(scenario).compare()
        routes = {COLOURS[name]: mapping.route(plan.actions) for name, plan in plans.items()}
        pen = Pen(runtime, WindowTransform.of(floor))
        for colour, width, points in strokes(floor, routes):
            for number, point in enumerate(points):
                if number:
                    pen.move(point)
                else:
                    pen.jump(point)
                    pen.lower(colour, width)
        pen.jump(floor.start)
        pen.lower("#000000", 2)
        runtime.log.info("Optimal is blue, explicable orange, active green, and spoken pink.")
        runtime.node.create_publisher(Empty, "~/drawn", qos.LATCHED).publish(Empty())
        runtime.stop.wait()
