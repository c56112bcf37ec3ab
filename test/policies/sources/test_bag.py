import shutil

import numpy as np
import pytest
from shared_files import EXAMPLES, INPUTS

from trust_planner import InputError, explain_policy, load_policy

rosbag2 = pytest.importorskip("rosbags.rosbag2")
typesys = pytest.importorskip("rosbags.typesys")
STORE = typesys.get_typestore(typesys.Stores.ROS2_JAZZY)


def message(name, *fields):
    return STORE.types[name.replace("/", "/msg/")](*fields)


@pytest.fixture(params=["MCAP", "SQLITE3"])
def bag(request, tmp_path):
    """Forty scans, each followed by a command. At the tenth the robot backs away from a wall."""
    plugin = rosbag2.StoragePlugin[request.param]
    with rosbag2.Writer(tmp_path / "run", version=8, storage_plugin=plugin) as writer:
        topics = {}

        def write(topic, time, value):
            kind = value.__msgtype__
            if topic not in topics:
                topics[topic] = writer.add_connection(topic, kind, typestore=STORE)
            writer.write(topics[topic], time, STORE.serialize_cdr(value, kind))

        header = message("std_msgs/Header", message("builtin_interfaces/Time", 0, 0), "laser")
        for step in range(40):
            ranges = np.float32([-np.inf if step == 10 else 1 + step / 40, np.inf, np.nan])
            figures = (0, 1, 0.5, 0, 0, 0.125, 8, ranges, np.float32([]))
            write("/battery", 10**8 * step, message("std_msgs/Float32", float(step)))
            write("/scan", 10**8 * step + 1, message("sensor_msgs/LaserScan", header, *figures))
            linear, angular = (
                message("geometry_msgs/Vector3", x, 0, 0) for x in (-0.2 if step == 10 else 0.5, 0)
            )
            write("/cmd_vel", 10**8 * step + 2, message("geometry_msgs/Twist", linear, angular))
    return tmp_path / "run"


def test_a_bag_alone_shows_what_the_robot_did(bag):
    for path in (bag, next(bag.glob("run*.*"))):
        first = explain_policy(load_policy(path, action_topic="/cmd_vel"))[0]
        assert first.observation == [0.125, 8, 8]
        assert first.sentence.startswith("At 1.00 s into the log")
        assert "linear.x -0.2" in first.sentence


def test_a_network_runs_on_its_topics(bag):
    pytest.importorskip("onnxruntime")
    network = EXAMPLES / "cartpole" / "network.onnx"
    policy = load_policy(network, observations=bag, topics=["scan", "/battery:data"])
    assert policy.scene.observations[20].tolist() == [1.5, 8, 8, 20]
    assert policy.scene.observation_names[-2:].tolist() == ["scan[2]", "battery data"]


@pytest.mark.parametrize(
    ("topics", "words"),
    [(["/scna"], "Did you mean '/scan'"), (["/scan:rnages"], "Did you mean 'ranges'")],
)
def test_mistakes_are_named(bag, topics, words):
    with pytest.raises(InputError, match=words):
        load_policy(bag, topics=topics, action_topic="/cmd_vel")


def test_a_cut_file_is_refused(bag):
    path = next(bag.glob("run*.*"))
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="cannot be read as a ROS 2 bag"):
        load_policy(path, action_topic="/cmd_vel")


def joint_bag(folder, messages, compression=None):
    """Each entry is the names, positions and efforts of a JointState. A command follows it."""
    writer = rosbag2.Writer(folder / "run", version=8)
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    header = message("std_msgs/Header", message("builtin_interfaces/Time", 0, 0), "")
    with writer:
        states = writer.add_connection("/joints", "sensor_msgs/msg/JointState", typestore=STORE)
        commands = writer.add_connection("/speed", "std_msgs/msg/Float32", typestore=STORE)
        for step, (names, positions, efforts) in enumerate(messages):
            values = np.float64(positions), np.zeros(0), np.float64(efforts)
            state = message("sensor_msgs/JointState", header, names, *values)
            writer.write(states, 2 * step, STORE.serialize_cdr(state, states.msgtype))
            command = message("std_msgs/Float32", step + 0.5)
            writer.write(commands, 2 * step + 1, STORE.serialize_cdr(command, commands.msgtype))
    return folder / "run"


@pytest.mark.parametrize("topic", ["/joint_states", "/joint_states:position"])
def test_joints_are_read_by_name(topic):
    pytest.importorskip("onnxruntime")
    folder = INPUTS / "joint-order"
    keys = {"observations": folder / "bag", "output": "action", "topics": topic}
    policy = load_policy(folder / "first.onnx", **keys)
    assert policy.scene.observations.tolist() == [[0.1, 2]] * 60
    assert "in the order shoulder, elbow" in explain_policy(policy).message
    policy = load_policy(folder / "first.onnx", joints=["elbow", "shoulder"], **keys)
    assert policy.scene.observations.tolist() == [[2, 0.1]] * 60
    with pytest.raises(InputError, match="Did you mean 'elbow'"):
        load_policy(folder / "first.onnx", joints=["elbw", "shoulder"], **keys)


@pytest.mark.parametrize("compression", [None, "FILE", "MESSAGE"])
def test_several_publishers_share_a_topic(compression, tmp_path):
    messages = [
        (["left", "right"], [1, 2], []),
        (["grip"], [3], [30]),
        (["right", "left"], [5, 4], []),
        (["grip"], [6], [np.nan]),
    ]
    policy = load_policy(joint_bag(tmp_path, messages, compression), action_topic="/speed")
    assert policy.scene.observations.tolist() == [[1, 2, 3, 30], [4, 5, 3, 30], [4, 5, 6, 30]]
    assert policy.scene.observation_names[-2:].tolist() == ["grip position", "grip effort"]
    assert "stands in for each NaN. There are 1." in policy.notes[-1]


def test_values_that_do_not_match_their_names_are_refused(tmp_path):
    bag = joint_bag(tmp_path, [(["left", "right"], [1, 2], [3])])
    with pytest.raises(InputError, match="names 2 joints, but has 1 values of effort"):
        load_policy(bag, action_topic="/speed")


def test_what_is_never_measured_is_left_out_and_named():
    policy = load_policy(INPUTS / "joint-nan-effort" / "bag", action_topic="/cmd_vel")
    assert all(name.endswith("position") for name in policy.scene.observation_names)
    assert "NaN throughout /joint_states" in explain_policy(policy).message


@pytest.mark.parametrize("name", ["bag-without-metadata", "bag-empty-storage-id"])
def test_a_folder_is_read_whatever_its_metadata(name):
    assert len(load_policy(INPUTS / name / "bag", action_topic="/cmd_vel")) == 60


def test_no_file_of_a_split_bag_is_passed_over(tmp_path):
    bag = shutil.copytree(INPUTS / "bag-without-metadata" / "bag", tmp_path / "bag")
    metadata = (INPUTS / "bag-empty-storage-id" / "bag" / "metadata.yaml").read_text()
    (bag / "metadata.yaml").write_text(
        metadata.replace("emptyid", "split_0").replace("r: ''", "r: mcap")
    )
    assert len(load_policy(bag, action_topic="/cmd_vel")) == 60
    (bag / "split_0.mcap").unlink()
    with pytest.raises(InputError, match="lacks the file split_0"):
        load_policy(bag, action_topic="/cmd_vel")
