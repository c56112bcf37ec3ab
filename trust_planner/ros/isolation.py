"""Keeping a demo's or a test's traffic on this machine, and away from any real robot."""

import os
import secrets
import socket
from contextlib import suppress

from trust_planner.errors import TrustPlannerError

DOMAINS = range(30, 102)
"""Above those that people set by hand, and below the ports that Linux hands out."""

CONFINABLE = ("rmw_fastrtps_cpp", "rmw_fastrtps_dynamic_cpp", "rmw_cyclonedds_cpp")
"""Others ignore ROS's discovery range or, as Zenoh does, send through a router that we share."""

PEER_VARIABLES = (
    "CYCLONEDDS_URI",
    "FASTDDS_BUILTIN_TRANSPORTS",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTDDS_ENVIRONMENT_FILE",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "GZ_RELAY",
    "ROS2_EASY_MODE",
    "ROS_DISCOVERY_SERVER",
    "ROS_LOCALHOST_ONLY",
    "ROS_STATIC_PEERS",
    "ROS_SUPER_CLIENT",
)
"""Each can name peers on other machines, or add a transport that they reach."""
NO_DEFAULT_PROFILE = {"SKIP_DEFAULT_XML": "1", "SKIP_DEFAULT_XML_FILE": "1"}
"""Else Fast DDS reads one from the working folder, which can do the same."""
_claims: list[socket.socket] = []


def isolate() -> dict[str, str]:
    """Confine this process and its children to loopback, in a ROS domain that nobody here uses.

    Call it before ROS or Gazebo starts. It returns the variables, for a terminal that wants in.
    """
    variables = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_DOMAIN_ID": str(_claim_domain()),
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": f"trust_planner_{secrets.token_hex(4)}",
    }
    if (os.environ.get("RMW_IMPLEMENTATION") or CONFINABLE[0]) not in CONFINABLE:
        variables["RMW_IMPLEMENTATION"] = CONFINABLE[0]
    if os.environ.get("ROS_DISTRO") == "humble":  # it has no discovery range
        variables["ROS_LOCALHOST_ONLY"] = "1"
    for name in PEER_VARIABLES:
        os.environ.pop(name, None)
    os.environ.update(variables | NO_DEFAULT_PROFILE)
    return variables


def _claim_domain() -> int:
    """Hold a spare port of the domain until exit, so that no other caller takes the same one."""
    for domain in secrets.SystemRandom().sample(DOMAINS, len(DOMAINS)):
        if str(domain) == os.environ.get("ROS_DOMAIN_ID"):
            continue
        first_port = 7400 + 250 * domain
        with suppress(OSError):
            # DDS binds the first port for multicast, and even ones from +10 for each process.
            for offset in (0, 10, 12, 14):
                with socket.socket(type=socket.SOCK_DGRAM) as probe:
                    probe.bind(("127.0.0.1", first_port + offset))
            _claims.append(socket.socket(type=socket.SOCK_DGRAM))
            _claims[-1].bind(("127.0.0.1", first_port + 5))
            return domain
    raise TrustPlannerError(f"every ROS domain from {DOMAINS[0]} to {DOMAINS[-1]} is in use here.")
