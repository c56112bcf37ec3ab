"""An ordinary ROS program. `probe.py AWAITED OTHER...` prints those of these nodes that answer.

AWAITED has commas between nodes. Once they have answered, the others get a few seconds more.
"""

import sys
import time

import rclpy
from rcl_interfaces.srv import ListParameters

if __name__ == "__main__":
    awaited = sys.argv[1].split(",")
    answered = set()
    rclpy.init(args=[])
    node = rclpy.create_node("probe")
    names = [*awaited, *sys.argv[2:]]
    clients = {it: node.create_client(ListParameters, f"{it}/list_parameters") for it in names}

    def ask():
        for name, client in clients.items():
            if client.service_is_ready():
                future = client.call_async(ListParameters.Request())
                future.add_done_callback(lambda _, name=name: answered.add(name))

    node.create_timer(0.5, ask)
    limit = time.monotonic() + 60
    while time.monotonic() < limit and len(answered) < len(names):
        rclpy.spin_once(node, timeout_sec=0.1)
        if answered.issuperset(awaited):
            limit = min(limit, time.monotonic() + 5)
    print(*sorted(answered))
