"""A leg on the real Nav2, against one NavigateThroughPoses along it: nav2_legs.py [RUNS]

The leg runs from the depot's reception to its packing table, in seven steps with one sentence.
Each drive is timed from the base's first move to its last.
"""

import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import median

from trust_planner.ros.isolation import isolate

isolate()

from depot import depot_map, import_depot  # noqa: E402
from geometry_msgs.msg import PoseStamped  # noqa: E402
from nav2_base import SimulatedBase  # noqa: E402
from nav2_kit import RealNav2, has_nav2  # noqa: E402
from node_kit import running_node  # noqa: E402
from rclpy.action import ActionClient  # noqa: E402

from trust_planner import Planner, load_scenario  # noqa: E402
from trust_planner.execution.geometry import Pose2D, bearing  # noqa: E402
from trust_planner.execution.mapping_file import load_mapping, mapping_beside  # noqa: E402
from trust_planner.ros.interfaces import interface, set_pose  # noqa: E402
from trust_planner.ros.processes import running  # noqa: E402
from trust_planner.ros.running import in_spinning_thread  # noqa: E402
from trust_planner.ros.waiting import wait_for  # noqa: E402
from trust_planner.simulation.demo_spec import NodeCommand, commands_of  # noqa: E402

PATIENCE = 300


def timed(base, start, drive):
    """The seconds of a drive from this point."""
    base.pose = Pose2D(start.x, start.y)
    first = len(base.trail)
    wait_for(lambda: len(base.trail) > first + 50, PATIENCE)  # for the costmaps to follow
    drive()
    moves = [now for (_, old, _), (now, new, _) in pairwise(base.trail[first + 50 :]) if old != new]
    return moves[-1] - moves[0]


def one_goal(node, client, points):
    poses = []
    for previous, point in pairwise(points):
        poses.append(PoseStamped())
        poses[-1].header.frame_id = "map"
        set_pose(poses[-1].pose, Pose2D(point.x, point.y, bearing(previous, point)))
    request = interface("nav2_msgs/NavigateThroughPoses", "action").Goal(poses=poses)
    acceptance = in_spinning_thread(node, lambda: client.send_goal_async(request))
    assert wait_for(acceptance.done, PATIENCE)
    result = in_spinning_thread(node, acceptance.result().get_result_async)
    assert wait_for(result.done, PATIENCE)
    assert not result.result().result.error_code


def executor(file, namespace, folder):
    command = NodeCommand("executor", ["execute", str(file)], {})
    with running(commands_of([command], namespace), folder) as processes:
        assert processes["executor"].wait(PATIENCE) == 0, (folder / "executor.log").read_text()


def main(runs, folder):
    file = import_depot(folder)
    scenario = load_scenario(file)
    points = load_mapping(mapping_beside(file), scenario).route(Planner(scenario).plan().actions)
    with running_node(folder, file) as planner:
        node = planner.client.node
        namespace = planner.client.name.rpartition("/")[0]
        base = SimulatedBase(node, namespace, depot_map(), points[0][:2])
        kind = interface("nav2_msgs/NavigateThroughPoses", "action")
        client = ActionClient(node, kind, f"{namespace}/navigate_through_poses")
        with RealNav2(node, namespace, folder):
            assert wait_for(client.server_is_ready, PATIENCE)
            theirs = []
            ours = []
            for _ in range(runs):
                theirs.append(timed(base, points[0], lambda: one_goal(node, client, points)))
                planner.client.forget(person="storekeeper")  # so that the sentence is said again
                ours.append(timed(base, points[0], lambda: executor(file, namespace, folder)))
                print(f"one goal {theirs[-1]:.1f} s, the executor {ours[-1]:.1f} s", flush=True)
    print(f"ratio of the medians: {median(ours) / median(theirs):.3f}")


if __name__ == "__main__":
    if not has_nav2():
        sys.exit("This needs Nav2. Install it, and source its workspace.")
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 3, Path(scratch))
