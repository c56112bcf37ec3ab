"""Stands in for ros_gz_bridge, on the same `config_file`, for the types that the demo uses.

Gazebo's bindings live in another Python than ROS does: bridge_gazebo.py runs there, on pipes.
"""

import json
import shutil
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import yaml

from trust_planner.ros.interfaces import interface, with_fields
from trust_planner.ros.runtime import node_runtime

PAIRS = {
    ("geometry_msgs/msg/Twist", "gz.msgs.Twist", "ROS_TO_GZ"),
    ("nav_msgs/msg/Odometry", "gz.msgs.Odometry", "GZ_TO_ROS"),
    ("rosgraph_msgs/msg/Clock", "gz.msgs.Clock", "GZ_TO_ROS"),
}
KEYS = {"ros_topic_name", "gz_topic_name", "ros_type_name", "gz_type_name", "direction"}


def to_gazebo(pipe, topic, twist):
    print(json.dumps([topic, twist.linear.x, twist.angular.z]), file=pipe, flush=True)


def from_gazebo(pipe, publishers):
    for line in pipe:
        topic, fields = json.loads(line)
        publishers[topic].publish(with_fields(publishers[topic].msg_type(), fields))


def main():
    with node_runtime("bridge", sys.argv[1:]) as runtime:
        node = runtime.node
        publishers = {}
        entries = yaml.safe_load(Path(node.declare_parameter("config_file", "").value).read_text())
        python = Path(shutil.which("gz")).resolve().with_name("python")
        words = [python, "-I", Path(__file__).with_name("bridge_gazebo.py"), json.dumps(entries)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        # In a session of its own, it ends when its input does, and not at Ctrl-C.
        with subprocess.Popen(words, start_new_session=True, **pipes) as other_half:
            for entry in entries:
                assert entry.keys() == KEYS, entry
                assert (entry["ros_type_name"], entry["gz_type_name"], entry["direction"]) in PAIRS
                kind = interface(entry["ros_type_name"], "msg")
                topic = entry["ros_topic_name"]
                if entry["direction"] == "GZ_TO_ROS":
                    publishers[entry["gz_topic_name"]] = node.create_publisher(kind, topic, 10)
                else:
                    send = partial(to_gazebo, other_half.stdin, entry["gz_topic_name"])
                    commands = node.create_subscription(kind, topic, send, 10)
            reader = threading.Thread(target=from_gazebo, args=[other_half.stdout, publishers])
            reader.start()
            runtime.stop.wait()
            commands.callback = lambda _: None
            other_half.stdin.close()
            reader.join()


if __name__ == "__main__":
    main()
