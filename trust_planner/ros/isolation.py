"""Keeping a demo's or a test's traffic on this machine, and away from any real robot."""

import os
import secrets
import socket
from contextlib import suppress

from trust_planner.errors import TrustPlannerError

DOMAINS = range(30, 102)
"""Above those that people set by hand, and below the ports that Linux hands out."""

# Each of these can name peers on other machines.
_UNSET = (
    "CYCLONEDDS_URI",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "GZ_RELAY",
    "ROS_DISCOVERY_SERVER",
    "ROS_LOCALHOST_ONLY",
    "ROS_STATIC_PEERS",
)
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
    for name in _UNSET:
        os.environ.pop(name, None)
    os.environ.update(variables)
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
