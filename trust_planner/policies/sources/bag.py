"""Logs from rosbag2: a folder, or one MCAP or SQLite file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError, TrustPlannerError, suggest
from trust_planner.files import YamlFile, read_yaml
from trust_planner.policies.load import BAG_SUFFIXES
from trust_planner.policies.model import Array
from trust_planner.policies.policy import Policy
from trust_planner.policies.sources.arrays import MAX_ARRAY_BYTES, Arrays
from trust_planner.policies.sources.keys import NAMES, TEXT, import_extra, mapping, validated
from trust_planner.policies.sources.messages import Topic
from trust_planner.policies.sources.recording import Columns, TopicRecording, TopicTable
from trust_planner.policies.sources.tabular import policy_of

BAG_KEYS = {
    "topics": {"type": ["array", "string"], "items": TEXT, "minItems": 1},
    "joints": {"type": "array", "items": TEXT, "minItems": 1, "uniqueItems": True},
}
_SCHEMA = mapping(
    {
        **BAG_KEYS,
        "observations": TEXT,
        "action_topic": TEXT,
        "action_names": NAMES,
        "observation_names": NAMES,
    }
)
_SENSOR_TYPES = ("LaserScan", "Float32MultiArray", "Float64MultiArray", "Image")


@dataclass(frozen=True, eq=False)
class BagLog:
    """A row for each message of the first topic, with the latest of each other topic."""

    entries: dict[str, Array]
    names: list[str] | None
    actions: Array | None
    """The first command after each row."""
    action_names: list[str]
    seconds: Array
    files: list[Path]
    columns: tuple[Columns, ...]
    """For each topic."""
    notes: list[str]

    @property
    def topics(self) -> list[str]:
        return list(self.entries)

    @property
    def observations(self) -> Any:
        return self.entries if len(self.entries) > 1 else self.entries[self.topics[0]]


def bag_in(file: YamlFile) -> Path | None:
    path = file.path.parent / str(file.data["observations"])
    return path if path.suffix.lower() in BAG_SUFFIXES or path.is_dir() else None


def read(file: YamlFile, deadline: Deadline) -> Policy:
    """A bag alone, with what the robot did."""
    keys = validated(file, _SCHEMA)
    path = bag_in(file)
    if not path or "action_topic" not in keys:
        raise file.error(
            [],
            "a log needs a `network`, or must be a bag with an `action_topic`, such as /cmd_vel.",
        )
    log = read_bag(path, keys, deadline)
    rows = log.observations
    if isinstance(rows, dict):
        rows = np.hstack([entry.reshape(len(entry), -1) for entry in rows.values()])
    arrays = {
        "observations": rows,
        "actions": log.actions,
        "observation_names": keys.get("observation_names", log.names),
        "action_names": keys.get("action_names", log.action_names or None),
        "state_names": np.char.mod("%.2f s into the log", log.seconds),
    }
    policy = policy_of(Arrays(str(path), arrays), None, deadline)
    policy.files = tuple(log.files)
    policy.keys = {"observations": path, "topics": log.topics}
    if "joints" in keys:
        policy.keys["joints"] = keys["joints"]
    policy.notes += log.notes
    return policy


def read_bag(path: Path, keys: Mapping[str, Any], deadline: Deadline) -> BagLog:
    """The keys that count are `topics`, `joints` and `action_topic`."""
    tables = _read_tables(path, keys, deadline)
    observed = tables[:-1] if "action_topic" in keys else tables
    times = observed[0][1].times
    times = times[times >= max(table.times[0] for _, table in observed)]
    if "action_topic" in keys:
        times = times[times <= tables[-1][1].times[-1]]
    if not len(times):
        names = ", ".join(str(topic) for topic, _ in tables)
        raise InputError(f"{path}: its topics {names} never overlap in time.")
    entries = {
        str(topic): table.rows[np.searchsorted(table.times, times, side="right") - 1]
        for topic, table in observed
    }
    actions = None
    action_names: list[str] = []
    if "action_topic" in keys:
        actions, action_names = _commands_after(tables[-1][1], times)
    is_image = len(observed) == 1 and observed[0][1].rows.ndim > 2
    return BagLog(
        entries=entries,
        names=None if is_image else [name for _, table in observed for name in table.names],
        actions=actions,
        action_names=action_names,
        seconds=(times - min(table.times[0] for _, table in tables)) / 1e9,
        files=sorted(path.iterdir()) if path.is_dir() else [path],
        columns=tuple(table.columns for _, table in observed),
        notes=[note for _, table in tables for note in table.notes],
    )


def _commands_after(commands: TopicTable, times: Array) -> tuple[Array, list[str]]:
    actions = commands.rows[np.searchsorted(commands.times, times)].reshape(len(times), -1)
    if actions.dtype.kind != "f":
        return actions, []
    # Most values of a Twist are never used.
    used = np.flatnonzero(actions.any(axis=0) | ~actions.any())
    names = [commands.names[place] for place in used]
    if not commands.columns.joint_values:
        names = [name.rpartition(" ")[2] for name in names]  # without the topic's name
    return actions[:, used], names


def _read_tables(
    path: Path, keys: Mapping[str, Any], deadline: Deadline
) -> list[tuple[Topic, TopicTable]]:
    """One for each topic of the observation, and then one for the action topic."""
    highlevel = import_extra("rosbags.highlevel", "bags")
    typesys = import_extra("rosbags.typesys", "bags")
    storage = _storage_paths(path)
    joints = keys.get("joints", ())
    try:
        types = typesys.get_typestore(typesys.Stores.LATEST)
        with highlevel.AnyReader(storage, default_typestore=types) as reader:
            recordings = [TopicRecording(topic) for topic in _topics(reader, keys)]
            _record(reader, recordings, deadline)
        tables = [(recording.topic, recording.table(joints)) for recording in recordings]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except TrustPlannerError:
        raise
    except Exception as error:  # rosbags, SQLite and the decompressors raise kinds of their own
        raise InputError(
            f"{path}: cannot be read as a ROS 2 bag: {error} If the recorder was killed, try "
            "`mcap recover` and `ros2 bag reindex`. A compressed bag needs its metadata.yaml."
        ) from None
    found = {joint for recording in recordings for joint in recording.joints}
    for joint in joints:
        if joint not in found:
            raise InputError(f"{path}: has no joint '{joint}'. {suggest(joint, found)}")
    return tables


def _storage_paths(path: Path) -> list[Path]:
    """A folder's own files, since its metadata.yaml may be missing, stale or incomplete.

    A killed recorder leaves none, and Humble's `ros2 bag reindex` names no storage plugin in it.
    """
    if not path.is_dir():
        return [path]
    metadata = _metadata(path / "metadata.yaml")
    if metadata.get("compression_format"):
        return [path]
    for name in metadata.get("relative_file_paths") or ():
        if not (path / Path(name).name).exists():
            raise InputError(f"{path}: lacks the file {name}, which its metadata.yaml lists.")
    files = sorted(file for file in path.iterdir() if file.suffix.lower() in BAG_SUFFIXES)
    if not files or any(path.glob("*.zstd")):
        raise InputError(
            f"{path}: holds no plain .mcap or .db3 files. A compressed bag needs its "
            "metadata.yaml: unpack its files with `zstd -d`, and run `ros2 bag reindex`."
        )
    return files


def _metadata(path: Path) -> dict[str, Any]:
    """A recorder that was killed as it wrote the file may have left it empty."""
    data = read_yaml(path).data if path.is_file() else None
    information = data.get("rosbag2_bagfile_information") if isinstance(data, dict) else None
    return information if isinstance(information, dict) else {}


def _topics(reader: Any, keys: Mapping[str, Any]) -> list[Topic]:
    types = {
        Topic.parsed(connection.topic).name: connection.msgtype.rpartition("/")[2]
        for connection in reader.connections
    }
    commands = [Topic.parsed(keys["action_topic"])] if "action_topic" in keys else []
    given = keys.get("topics") or _only_sensor(types, commands)
    if isinstance(given, str):
        given = [given]
    topics = [*map(Topic.parsed, given), *commands]
    for topic in topics:
        if topic.name not in types:
            raise InputError(f"has no topic {topic.name}. {suggest(topic.name, types)}")
    return topics


def _only_sensor(types: Mapping[str, str], commands: Sequence[Topic]) -> str:
    candidates = [name for name in types if name not in [topic.name for topic in commands]]
    if len(candidates) > 1:
        candidates = [name for name in candidates if types[name] in _SENSOR_TYPES]
    if len(candidates) != 1:
        listed = ", ".join(f"{name} ({kind})" for name, kind in sorted(types.items())[:30])
        raise InputError(f"say in `topics` which make up the observation. It has: {listed}.")
    return candidates[0]


def _record(reader: Any, recordings: Sequence[TopicRecording], deadline: Deadline) -> None:
    listeners: dict[str, list[TopicRecording]] = {}
    for connection in reader.connections:
        name = Topic.parsed(connection.topic).name
        listeners[connection.topic] = [
            recording for recording in recordings if recording.topic.name == name
        ]
    connections = [connection for connection in reader.connections if listeners[connection.topic]]
    for connection, time, data in reader.messages(connections):
        deadline.check("reading the bag")
        message = reader.deserialize(data, connection.msgtype)
        for recording in listeners[connection.topic]:
            recording.add(time, message)
        if sum(recording.size for recording in recordings) > MAX_ARRAY_BYTES:
            raise InputError(f"is past the limit of {MAX_ARRAY_BYTES >> 20:,} MiB of observations.")
