import numpy as np
import pytest
from shared_files import EXAMPLES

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
