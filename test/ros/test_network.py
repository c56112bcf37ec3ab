"""Who can reach the nodes, between two network namespaces that are joined to nothing else."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from shared_files import EXAMPLES

pytest.importorskip("rclpy", reason="the nodes need ROS 2")

from trust_planner.errors import InputError
from trust_planner.ros import network
from trust_planner.ros.isolation import isolate
from trust_planner.ros.processes import running
from trust_planner.ros.waiting import wait_for

ROBOT = "10.77.0.1"
LAPTOP = "10.77.0.2"
RESCUE = str(EXAMPLES / "rescue" / "scenario.yaml")
DEFAULTS = ["env", "-u", "ROS_AUTOMATIC_DISCOVERY_RANGE", "-u", "SKIP_DEFAULT_XML_FILE"]
PROFILE = f"""<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<participant profile_name="site" is_default_profile="true"><rtps><builtin><initialPeersList>
<locator><udpv4><address>{LAPTOP}</address></udpv4></locator>
</initialPeersList></builtin></rtps></participant></profiles>"""


@pytest.fixture
def computers():
    """For the robot and a laptop, the words that run a command there."""
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        pytest.skip("this needs util-linux and iproute2")
    if subprocess.run(["unshare", "-rn", "ip", "link", "add", "type", "veth"]).returncode:
        pytest.skip("network namespaces are not permitted here")
    with ExitStack() as stack:

        def hold(*words):
            """The namespace lasts until its input closes."""
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            holder = subprocess.Popen([*words, "sh", "-c", "echo; exec cat"], **pipes)
            assert stack.enter_context(holder).stdout.readline()
            return holder.pid, ["nsenter", f"-t{holder.pid}", "-U", "-n", "--preserve-credentials"]

        _, robot = hold("unshare", "-rn")
        pid, laptop = hold(*robot, "unshare", "-n")
        cable = f"ip link add name wire type veth peer name wire netns {pid}"
        subprocess.run([*robot, *cable.split()], check=True)
        for computer, address in (robot, ROBOT), (laptop, LAPTOP):
            setup = f"ip addr add {address}/24 dev wire; ip link set wire up; ip link set lo up"
            subprocess.run([*computer, "sh", "-ec", setup], check=True)
        yield [*robot, *DEFAULTS], [*laptop, *DEFAULTS]


def test_other_computers_reach_only_the_nodes_that_were_opened(computers, tmp_path):
    robot, laptop = computers
    (tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml").write_text(PROFILE)
    (file := tmp_path / "site.yaml").write_text(
        "/opened/*: {ros__parameters: {open_to_network: true}}"
    )
    site = [
        f"--chdir={tmp_path}",
        f"FASTRTPS_DEFAULT_PROFILES_FILE={tmp_path}/DEFAULT_FASTRTPS_PROFILES.xml",
        f"ROS_STATIC_PEERS={LAPTOP}",
        "ROS_LOCALHOST_ONLY=1",
        "ROS_SECURITY_STRATEGY=Enforce",  # which is not enforced unless security is enabled too
    ]

    def node(command, namespace, *arguments, settings=()):
        store = ["--store", f"{tmp_path}/{namespace}.sqlite"] * (command == "serve")
        words = [sys.executable, "-m", "trust_planner", command, RESCUE, *store, "--ros-args"]
        return [*robot, *settings, *words, "-r", f"__ns:=/{namespace}", *map(str, arguments)]

    opened = {
        "/opened/trust_planner": node("serve", "opened", "--params-file", file),
        "/asked/trust_executor": node("execute", "asked", "-p", "open_to_network:=true"),
    }
    closed = {
        "/plain/trust_planner": node("serve", "plain"),
        "/alone/trust_executor": node("execute", "alone"),
        "/site/trust_executor": node("execute", "site", "--params-file", file, settings=site),
    }
    commands = {name.split("/")[1]: words for name, words in (opened | closed).items()}
    for words in commands.values():
        words += ["-p", "driver:=none"]

    def reached(computer, awaited, others=()):
        words = [*computer, sys.executable, Path(__file__).with_name("probe.py"), ",".join(awaited)]
        done = subprocess.run([*words, *others], capture_output=True, text=True, check=True)
        return set(done.stdout.split())

    def log(name):
        return (tmp_path / f"{name}.log").read_text()

    with running(commands, tmp_path):
        assert wait_for(lambda: all("Ready" in log(it) for it in ("opened", "plain")), 300)
        assert reached(robot, opened | closed) == {*opened, *closed}
        assert reached(laptop, opened, closed) == set(opened)
        assert reached([*laptop, f"ROS_STATIC_PEERS={ROBOT}"], opened, closed) == set(opened)
    for name in commands:
        first = "Open to the network" if name in ("opened", "asked") else "this computer alone"
        assert first in log(name).splitlines()[0]
    [wait] = [line for line in log("alone").splitlines() if "Waiting for" in line]
    assert "open_to_network:=true" in wait


@pytest.fixture
def environment(monkeypatch):
    """A copy, so that nothing set here reaches ROS."""
    monkeypatch.setattr(os, "environ", dict(os.environ))
    return os.environ


def test_enforced_security_is_left_to_guard_the_node(environment):
    environment |= {"ROS_SECURITY_ENABLE": "true", "ROS_SECURITY_STRATEGY": "Enforce"}
    before = dict(environment)
    assert "SROS 2" in network.limit_reach("executor", []).statement
    assert environment == before
    environment["ROS_SECURITY_STRATEGY"] = "Permissive"
    assert "this computer alone" in network.limit_reach("executor", []).statement


def test_a_demo_leaves_zenoh_whose_router_listens_everywhere(environment):
    environment["RMW_IMPLEMENTATION"] = "rmw_zenoh_cpp"
    assert isolate()["RMW_IMPLEMENTATION"] == environment["RMW_IMPLEMENTATION"] != "rmw_zenoh_cpp"


def test_on_humble_a_closed_node_needs_every_program_on_loopback(environment):
    environment["ROS_DISTRO"] = "humble"
    with pytest.raises(InputError, match=r"ROS_LOCALHOST_ONLY=1.*open_to_network:=true"):
        network.limit_reach("executor", [])
    environment |= {"ROS_LOCALHOST_ONLY": "1", "FASTRTPS_DEFAULT_PROFILES_FILE": "site.xml"}
    assert network.limit_reach("executor", []) == network.LOCAL
    assert environment["ROS_LOCALHOST_ONLY"] == "1"
    assert "FASTRTPS_DEFAULT_PROFILES_FILE" not in environment
