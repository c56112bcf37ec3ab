"""The half of bridge.py that speaks Gazebo's transport. It runs in the Python beside `gz`."""

import json
import os
import sys
from functools import partial

from gz.msgs.clock_pb2 import Clock
from gz.msgs.odometry_pb2 import Odometry
from gz.msgs.twist_pb2 import Twist
from gz.transport import Node, SubscribeOptions


def odometry(message):
    position = {axis: getattr(message.pose.position, axis) for axis in "xyz"}
    orientation = {axis: getattr(message.pose.orientation, axis) for axis in "xyzw"}
    return {"pose": {"pose": {"position": position, "orientation": orientation}}}


def clock(message):
    return {"clock": {"sec": message.sim.sec, "nanosec": message.sim.nsec}}


def forward(topic, convert, message):
    os.write(1, json.dumps([topic, convert(message)]).encode() + b"\n")


def main():
    node = Node()
    publishers = {}
    options = SubscribeOptions()
    options.msgs_per_sec = 50
    kinds = {"gz.msgs.Odometry": (Odometry, odometry), "gz.msgs.Clock": (Clock, clock)}
    for entry in json.loads(sys.argv[1]):
        topic = entry["gz_topic_name"]
        if entry["direction"] == "ROS_TO_GZ":
            publishers[topic] = node.advertise(topic, Twist)
        else:
            kind, convert = kinds[entry["gz_type_name"]]
            node.subscribe(kind, topic, partial(forward, topic, convert), options)
    for line in sys.stdin:
        twist = Twist()
        topic, twist.linear.x, twist.angular.z = json.loads(line)
        publishers[topic].publish(twist)
    os._exit(0)  # the transport's threads still call into Python


if __name__ == "__main__":
    main()
