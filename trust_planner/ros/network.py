"""Keeping a node out of other computers' reach, until its user opens it.

ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST only stops a node from looking for others: it still answers
a computer that names this one as a peer. So the middleware itself is bound to loopback.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rclpy.node import Node
from rclpy.utilities import get_rmw_implementation_identifier

from trust_planner.errors import InputError
from trust_planner.ros.isolation import CONFINABLE, NO_DEFAULT_PROFILE, PEER_VARIABLES
from trust_planner.ros.parameters import Spec
from trust_planner.ros.running import ros_context
from trust_planner.shipped import module_command

PARAMETER = "open_to_network"
SPEC = Spec(False, "Let other computers reach this node, and so what is held about people.")

_FAST_DDS = str(Path(__file__).with_name("loopback.xml"))
_LOOPBACK = {
    "FASTDDS_DEFAULT_PROFILES_FILE": _FAST_DDS,
    "FASTRTPS_DEFAULT_PROFILES_FILE": _FAST_DDS,
    **NO_DEFAULT_PROFILE,
    "CYCLONEDDS_URI": (
        '<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>'
        "<AllowMulticast>false</AllowMulticast></General>"
        "<Discovery><ParticipantIndex>auto</ParticipantIndex><SPDPInterval>500ms</SPDPInterval>"
        '<MaxAutoParticipantIndex>119</MaxAutoParticipantIndex><Peers><Peer address="127.0.0.1"/>'
        "</Peers></Discovery>"
    ),
}


class Reach(NamedTuple):
    """Who can reach a node, in words for its log."""

    statement: str
    hint: str
    """For a wait that may be in vain because of it."""

    def announce(self, node: Node) -> None:
        SPEC.declare(node, PARAMETER)
        node.get_logger().info(self.statement)


_PEER_HINT = f"A trust_planner node on another computer needs {PARAMETER}:=true."
_CYCLONE_HINT = "Programs here must list `lo` among the interfaces in their CYCLONEDDS_URI."
LOCAL = Reach(
    f"Reachable from this computer alone. Set {PARAMETER}:=true to let others in.",
    f"This node reaches this computer alone: for anything on another, set {PARAMETER}:=true.",
)
OPEN = Reach(
    f"Open to the network ({PARAMETER}): anyone in the ROS domain can read and change what is "
    "held about people.",
    f"This node is open to the network. {_PEER_HINT}",
)
SECURED = Reach(
    "Open to the network, to those whom the enforced SROS 2 policy allows.",
    "SROS 2 is enforced: check that the policy allows it.",
)


def limit_reach(name: str, ros_arguments: Sequence[str]) -> Reach:
    """Set this process's environment for the node of this name. Call it before ROS starts."""
    middleware = get_rmw_implementation_identifier()
    security = os.environ.get("ROS_SECURITY_ENABLE"), os.environ.get("ROS_SECURITY_STRATEGY")
    # Not every release of rmw_zenoh heeds these variables.
    if security == ("true", "Enforce") and "zenoh" not in middleware:
        return SECURED
    if _is_opened(name, ros_arguments):
        return OPEN
    if middleware not in CONFINABLE:
        raise InputError(
            f"under {middleware} the node cannot keep other computers from what it holds about "
            f"people. Use Fast DDS or Cyclone DDS, or guard the network and set {PARAMETER}:=true."
        )
    if os.environ.get("ROS_DISTRO") == "humble" and "fastrtps" in middleware:
        _keep_to_localhost_on_humble()
        return LOCAL
    _bind_to_loopback()
    if "cyclone" in middleware:
        return Reach(*(f"{text} {_CYCLONE_HINT}" for text in LOCAL))
    return LOCAL


def _keep_to_localhost_on_humble() -> None:
    """On loopback, Fast DDS 2.6 sees only those programs that are on loopback too."""
    if os.environ.get("ROS_LOCALHOST_ONLY") != "1":
        raise InputError(
            "on Humble, a node that is closed to the network cannot see programs that are open "
            "to it, such as Nav2 on this computer. Export ROS_LOCALHOST_ONLY=1 for all of the "
            f"robot's programs, or guard the network and set {PARAMETER}:=true."
        )
    _drop_peer_settings()
    os.environ.update(NO_DEFAULT_PROFILE, ROS_LOCALHOST_ONLY="1")


def _drop_peer_settings() -> None:
    # A discovery server passes on addresses and no data, and local programs may depend on it.
    server = os.environ.get("ROS_DISCOVERY_SERVER", "")
    for name in PEER_VARIABLES:
        os.environ.pop(name, None)
    if "127.0.0.1" in server or "localhost" in server:
        os.environ["ROS_DISCOVERY_SERVER"] = server


def _bind_to_loopback() -> None:
    _drop_peer_settings()
    os.environ.update(_LOOPBACK)
    # LOCALHOST would add a transport on every interface.
    if os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") != "OFF":
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SYSTEM_DEFAULT"


def _is_opened(name: str, ros_arguments: Sequence[str]) -> bool:
    """Only a node can say which parameters are its own, and a process configures its middleware
    once. So a short-lived node in another process is asked."""
    if not any(PARAMETER in word or word == "--params-file" for word in ros_arguments):
        return False
    words = [*module_command(__name__), name, *ros_arguments]
    return subprocess.run(words, capture_output=True, check=False).stdout.endswith(b"True\n")


if __name__ == "__main__":
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "OFF"
    _bind_to_loopback()
    with ros_context(sys.argv[2:]) as context:
        print(SPEC.declare(Node(sys.argv[1], context=context), PARAMETER))
