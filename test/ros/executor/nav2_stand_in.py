"""A stand-in for Nav2's navigator and its tf, which behaves as Nav2 1.3 was seen to."""

import math
from functools import partial

from geometry_msgs.msg import TransformStamped
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros.executor.kit import installed

from trust_planner.execution.geometry import Pose2D
from trust_planner.ros import qos
from trust_planner.ros.interfaces import pose_of
from trust_planner.ros.running import in_spinning_thread

ODOM_ORIGIN = (2.0, -1.0)
"""On the map, so that the robot's pose takes more than one transform."""


class Nav2StandIn:
    """`outcome(goals)` is given the places of all goals so far. It returns `succeed`, `stay` to
    succeed without moving, `hang`, or an error code to abort with.

    A new goal aborts one that hangs, with the code 0.
    """

    def __init__(self, stage, outcome=lambda goals: "succeed", pose=None, on_goal=None):
        self._on_goal = on_goal or self._accept_if_active
        self.outcome = outcome
        self.pose = pose and Pose2D(*pose)
        """With None, there is no tf."""
        self.is_active = True
        self.goals = []
        self.requests = []
        self._node = stage.node
        self._namespace = stage.namespace
        self._until = stage.watch.until
        self._actions = installed("nav2_msgs.action")
        self._hanging = []
        self._servers = []
        self._start_servers()
        if pose:
            self._publish_tf()

    def restart(self):
        """As after a kill: goals get neither a result nor a last status."""

        def replace_servers():
            for server in self._servers:
                server.destroy()
            self._hanging.clear()
            self._start_servers()

        in_spinning_thread(self._node, replace_servers)

    def send_feedback(self):
        """That the goal which hangs is as far off as ever."""
        if self._hanging:
            self._feedback()

    def end_goal(self, verb="succeed"):
        in_spinning_thread(self._node, lambda: self._wake(verb))

    def client(self, through_poses=False):
        """A function that sends a goal as another program does, and returns its future."""
        name = "navigate_through_poses" if through_poses else "navigate_to_pose"
        kind = self._actions.NavigateThroughPoses if through_poses else self._actions.NavigateToPose
        client = ActionClient(self._node, kind, f"{self._namespace}/{name}")
        self._until(client.server_is_ready)
        return lambda: client.send_goal_async(kind.Goal())

    def _start_servers(self):
        self._servers = [
            self._serve(self._actions.NavigateToPose, "navigate_to_pose"),
            self._serve(self._actions.NavigateThroughPoses, "navigate_through_poses"),
        ]

    def _serve(self, kind, name):
        async def execute(handle):
            self._wake("abort")
            request = handle.request
            stamped = request.poses if hasattr(request, "poses") else [request.pose]
            target = pose_of(stamped[-1].pose) if stamped else Pose2D(0.0, 0.0)
            self.requests.append(handle.request)
            self.goals.append((target.x, target.y))
            result = kind.Result()
            verb = self.outcome(self.goals)
            if verb == "hang":
                self._feedback = partial(
                    handle.publish_feedback, kind.Feedback(distance_remaining=3.0)
                )
                self._hanging.append(Future(executor=self._node.executor))
                verb = await self._hanging[-1]
            if isinstance(verb, int):
                if hasattr(result, "error_code"):
                    result.error_code = verb
                verb = "abort"
            if verb == "stay":
                verb = "succeed"
            elif verb == "succeed" and self.pose:
                self.pose = target
                await self._tf_has_arrived()
            getattr(handle, verb)()
            return result

        return ActionServer(
            self._node,
            kind,
            f"{self._namespace}/{name}",
            execute,
            goal_callback=self._on_goal,
            cancel_callback=lambda _: self._wake("canceled"),
            callback_group=ReentrantCallbackGroup(),
        )

    def _accept_if_active(self, _):
        return GoalResponse.ACCEPT if self.is_active else GoalResponse.REJECT

    def _wake(self, verb):
        while self._hanging:
            self._hanging.pop().set_result(verb)
        return CancelResponse.ACCEPT

    async def _tf_has_arrived(self):
        """A real robot's pose is published many times on its way to a goal."""
        for _ in range(3):
            self._next_tf.append(Future(executor=self._node.executor))
            await self._next_tf[-1]

    def _publish_tf(self):
        message_type = installed("tf2_msgs.msg").TFMessage
        moving = self._node.create_publisher(message_type, f"{self._namespace}/tf", 100)
        static = self._node.create_publisher(
            message_type, f"{self._namespace}/tf_static", qos.LATCHED
        )
        static.publish(message_type(transforms=[_transform("base_footprint", "base_link", 0, 0)]))
        self._next_tf = []
        self.tf_count = 0

        def publish():
            x = self.pose.x - ODOM_ORIGIN[0]
            y = self.pose.y - ODOM_ORIGIN[1]
            transforms = [
                _transform("map", "odom", *ODOM_ORIGIN),
                _transform("odom", "base_footprint", x, y, self.pose.yaw),
            ]
            moving.publish(message_type(transforms=transforms))
            self.tf_count += 1
            while self._next_tf:
                self._next_tf.pop().set_result(None)

        self._node.create_timer(0.05, publish)

    def carry_to(self, x, y):
        """As when somebody pushes the robot, or drives it with a joystick."""
        self.pose = Pose2D(x, y)
        count = self.tf_count
        self._until(lambda: self.tf_count > count + 3)


def _transform(parent, child, x, y, yaw=0.0):
    stamped = TransformStamped(child_frame_id=child)
    stamped.header.frame_id = parent
    stamped.transform.translation.x = float(x)
    stamped.transform.translation.y = float(y)
    stamped.transform.rotation.z = math.sin(yaw / 2)
    stamped.transform.rotation.w = math.cos(yaw / 2)
    return stamped
