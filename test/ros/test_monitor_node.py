"""The monitor node as its own process, and a network's explanation, over real DDS."""

import secrets
import sys

import pytest
from shared_files import EXAMPLES, INPUTS

from trust_planner.ros.installed import missing_ros

if missing_ros():
    pytest.skip(missing_ros(), allow_module_level=True)
pytest.importorskip("onnxruntime")
pytest.importorskip("gymnasium")

from patience import soon
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Float32MultiArray
from std_srvs.srv import Trigger
from trust_planner.msg import PolicyWarning

import trust_planner as tp
from trust_planner.ros.processes import running
from trust_planner.ros.running import ros_context, spinning
from trust_planner.ros.waiting import wait_for

CARTPOLE = EXAMPLES / "cartpole" / "policy.yaml"


def test_it_warns_as_the_library_does_and_when_it_cannot_score(tmp_path):
    name = f"/robot_{secrets.token_hex(4)}"
    heard = []
    words = ["monitor", str(CARTPOLE), "--set", "episodes=3", "--ros-args", "-r", f"__ns:={name}"]
    command = [sys.executable, "-m", "trust_planner", *words, "-p", "timeout:=1"]
    command += ["-p", "share:=0.05"]
    policy = tp.load_policy(CARTPOLE, episodes=3)
    monitor = tp.Monitor(policy, share=0.05)
    with running({"monitor": command}, tmp_path) as started, ros_context() as context:
        node = Node("supervisor", namespace=name, context=context)
        publisher = node.create_publisher(Float32MultiArray, "policy_monitor/observation", 10)
        node.create_subscription(PolicyWarning, "policy_monitor/warning", heard.append, 100)

        def answer_to(values, is_expected):
            heard.clear()
            for _ in range(300):  # the subscription is best effort
                publisher.publish(Float32MultiArray(data=values))
                if wait_for(lambda: any(map(is_expected, heard)), 0.3):
                    break
            return next(filter(is_expected, heard))

        with spinning(node):
            usual = policy.scene.observations[300].tolist()
            for values in (usual, [0.0, 0.0, 0.15, 1.0]):
                expected = monitor.score(values)
                warning = answer_to(
                    values, lambda alert, wanted=expected: alert.criticality == wanted.criticality
                )
                assert (warning.critical, warning.unfamiliar) == expected[:2]
                assert warning.warning == bool(warning.message) == (values != usual)
            assert answer_to([1.0], lambda alert: "shape (4,)" in alert.message).warning
            heard.clear()
            assert soon(lambda: any("nothing new" in alert.message for alert in heard))
    assert started["monitor"].returncode == 0


def test_it_reads_joints_by_name_from_several_publishers(tmp_path):
    pytest.importorskip("rosbags")
    namespace = f"/robot_{secrets.token_hex(4)}"
    folder = INPUTS / "joint-order"
    source = [folder / "first.onnx", "--observations", folder / "bag", "--set", "output=action"]
    source += ["--set", "topics=/joint_states"]
    ros_arguments = ["--ros-args", "-r", f"__ns:={namespace}", "-p", "topics:=[joints]"]
    command = [sys.executable, "-m", "trust_planner", "monitor", *map(str, source), *ros_arguments]
    warnings = []
    with running({"monitor": command}, tmp_path), ros_context() as context:
        node = Node("supervisor", namespace=namespace, context=context)
        publisher = node.create_publisher(JointState, "joints", 10)
        node.create_subscription(PolicyWarning, "policy_monitor/warning", warnings.append, 100)

        def is_answered(positions, is_expected):
            def has_answer():
                publisher.publish(JointState(name=[*positions], position=[*positions.values()]))
                return any(map(is_expected, warnings))

            warnings.clear()
            return soon(has_answer)

        with spinning(node):
            assert is_answered({"elbow": 2.0}, lambda alert: "shoulder position" in alert.message)
            assert is_answered({"shoulder": 0.1}, lambda alert: not alert.warning)
            assert is_answered({"shoulder": 2.0, "elbow": 0.1}, lambda alert: alert.unfamiliar)
            assert is_answered({"elbow": 2.0, "shoulder": 0.1}, lambda alert: not alert.warning)


def test_it_predicts_failures_and_begins_a_run_when_it_is_told(tmp_path, monkeypatch):
    folder = INPUTS / "rare-collisions"
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=":")
    outcomes = tp.load_policy(folder / "nav_few.yaml", episodes=24).outcomes
    assert list(outcomes.failures_of(outcomes.episodes[23])) == ["crash"]
    namespace = f"/robot_{secrets.token_hex(4)}"
    source = [str(folder / "nav_few.yaml"), "--episodes", "250"]
    ros_arguments = ["--ros-args", "-r", f"__ns:={namespace}", "-p", "time_limit:=3600"]
    command = [sys.executable, "-m", "trust_planner", "monitor", *source, *ros_arguments]
    warnings = []
    with running({"monitor": command}, tmp_path), ros_context() as context:
        node = Node("supervisor", namespace=namespace, context=context)
        publisher = node.create_publisher(Float32MultiArray, "policy_monitor/observation", 10)
        node.create_subscription(PolicyWarning, "policy_monitor/warning", warnings.append, 100)
        reset = node.create_client(Trigger, "policy_monitor/reset")
        before_the_crash = outcomes.episodes[23].steps.observations[-6].tolist()

        def has_answer():
            publisher.publish(Float32MultiArray(data=before_the_crash))
            return warnings

        with spinning(node):
            assert wait_for(has_answer, 300)
            assert warnings[0].message.startswith("The robot may be about to fail.")
            assert reset.wait_for_service(60)
            assert "On runs that it was not fitted to" in reset.call(Trigger.Request()).message


def test_the_planner_node_gives_a_verdict(start_node, tmp_path):
    policy = tmp_path / "balance.yaml"
    network = EXAMPLES / "cartpole" / "network.onnx"
    policy.write_text(f"network: {network}\noutput: q\nenvironment: CartPole-v1\nepisodes: 20")
    client = start_node("--policy", policy).client
    answer = client.explain(budget=2, time_limit=120.0, max_failure_rate=0.01)
    assert answer.message.startswith("In 20 runs, too few to find rare failures, none failed")
    assert list(answer.returns) == [500] * 20
    assert (answer.failure_rate.count, answer.failure_rate.episodes) == (0, 20)
    assert answer.failure_rate.high == pytest.approx(1 - 0.025 ** (1 / 20))
    assert [rate.kind for rate in answer.failure_kinds] == ["fallen pole", "leaving the track"]
    assert (answer.below_limit, answer.more_episodes) == (False, 348)
    states = answer.critical_states
    assert [(state.kind, len(state.observation)) for state in states] == [("critical", 4)] * 2
