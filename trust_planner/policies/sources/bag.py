"""Logs from rosbag2: a folder, or one MCAP or SQLite file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError, TrustPlannerError, suggest
from trust_planner.files import YamlFile
from trust_planner.policies.model import Array
from trust_planner.policies.policy import Policy
from trust_planner.policies.sources.arrays import MAX_ARRAY_BYTES, Arrays
from trust_planner.policies.sources.keys import NAMES, TEXT, import_extra, mapping, validated
from trust_planner.policies.sources.messages import Topic
from trust_planner.policies.sources.tabular import policy_of

TOPICS = {"type": ["array", "string"], "items": TEXT, "minItems": 1}
_SCHEMA = mapping(
    {
        **{"observations": TEXT, "topics": TOPICS, "action_topic": TEXT},
        **{"action_names": NAMES, "observation_names": NAMES},
    }
)
_SENSORS = ("LaserScan", "Float32MultiArray", "Float64MultiArray", "Image")


@dataclass(frozen=True, eq=False)
class Log:
    """A row for each message of the first topic, with the latest of each other topic."""

    entries: dict[str, Array]
    names: list[str] | None
    actions: Array | None
    """The first command after each row."""
    action_names: list[str]
    seconds: Array
    files: list[Path]

    @property
    def topics(self) -> list[str]:
        return list(self.entries)

    @property
    def observations(self) -> Any:
        return self.entries if len(self.entries) > 1 else self.entries[self.topics[0]]


def bag_in(file: YamlFile) -> Path | None:
    path = file.path.parent / str(file.data["observations"])
    return path if path.suffix.lower() in (".mcap", ".db3") or path.is_dir() else None


def read(file: YamlFile, deadline: Deadline) -> Policy:
    """A bag alone, with what the robot did."""
    keys = validated(file, _SCHEMA)
    if not (path := bag_in(file)) or "action_topic" not in keys:
        raise file.error(
            [],
            "a log needs a `network`, or must be a bag with an `action_topic`, such as /cmd_vel.",
        )
    log = read_bag(path, keys.get("topics"), deadline, keys["action_topic"])
    rows = log.observations
    if isinstance(rows, dict):
        rows = np.hstack([it.reshape(len(it), -1) for it in rows.values()])
    assert log.actions is not None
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
    return policy


def read_bag(
    path: Path, topics: Sequence[str] | None, deadline: Deadline, action_topic: str = ""
) -> Log:
    highlevel, types = (import_extra(f"rosbags.{it}", "bags") for it in ("highlevel", "typesys"))
    try:
        store = types.get_typestore(types.Stores.LATEST)
        with highlevel.AnyReader([path], default_typestore=store) as reader:
            wanted = _topics(reader, [topics] if isinstance(topics, str) else topics, action_topic)
            times, values, names = _messages(reader, wanted, deadline)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except TrustPlannerError:
        raise
    except Exception as error:  # rosbags, SQLite and the decompressors raise kinds of their own
        raise InputError(f"{path}: cannot be read as a ROS 2 bag: {error}") from None
    count = len(wanted) - bool(action_topic)
    clock = times[0][times[0] >= max(it[0] for it in times[:count])]
    clock = clock[clock <= times[-1][-1]] if action_topic else clock
    if not len(clock):
        raise InputError(f"{path}: its topics {', '.join(map(str, wanted))} never overlap in time.")
    entries = {
        str(topic): values[at][np.searchsorted(times[at], clock, side="right") - 1]
        for at, topic in enumerate(wanted[:count])
    }
    actions = None
    action_names = []
    if action_topic:
        actions = values[-1][np.searchsorted(times[-1], clock)].reshape(len(clock), -1)
        if actions.dtype.kind == "f":  # most values of a Twist are never used
            used = actions.any(axis=0) | ~actions.any()
            actions = actions[:, used]
            action_names = list(np.array(names[-1])[used])
            action_names = [name.rpartition(" ")[2] for name in action_names]
    is_image = count == 1 and values[0].ndim > 2
    return Log(
        entries=entries,
        names=None if is_image else [name for each in names[:count] for name in each],
        actions=actions,
        action_names=action_names,
        seconds=(clock - min(it[0] for it in times)) / 1e9,
        files=sorted(path.iterdir()) if path.is_dir() else [path],
    )


def _topics(reader: Any, given: Sequence[str] | None, action_topic: str) -> list[Topic]:
    kinds = {it.topic: it.msgtype.rpartition("/")[2] for it in reader.connections}
    commands = [Topic.parsed(action_topic)] if action_topic else []
    if not given:
        given = [name for name in kinds if name not in (it.name for it in commands)]
        given = given if len(given) == 1 else [it for it in given if kinds[it] in _SENSORS]
        if len(given) != 1:
            listed = ", ".join(f"{name} ({kind})" for name, kind in sorted(kinds.items())[:30])
            raise InputError(f"say in `topics` which make up the observation. It has: {listed}.")
    topics = [*map(Topic.parsed, given), *commands]
    known = [Topic.parsed(name).name for name in kinds]
    for topic in topics:
        if topic.name not in known:
            raise InputError(f"has no topic {topic.name}. {suggest(topic.name, known)}")
    return topics


def _messages(
    reader: Any, topics: list[Topic], deadline: Deadline
) -> tuple[list[Array], list[Array], list[list[str]]]:
    """For each topic: when its messages came, their numbers, and names for those."""
    places = {
        it.topic: [
            at for at, topic in enumerate(topics) if topic.name == Topic.parsed(it.topic).name
        ]
        for it in reader.connections
    }
    times: list[list[int]] = [[] for _ in topics]
    values: list[list[Array]] = [[] for _ in topics]
    names: list[list[str]] = [[] for _ in topics]
    size = 0
    for connection, time, data in reader.messages(
        [it for it in reader.connections if places[it.topic]]
    ):
        deadline.check("reading the bag")
        message = reader.deserialize(data, connection.msgtype)
        for at in places[connection.topic]:
            numbers = topics[at].numbers(message)
            names[at] = names[at] or topics[at].names(message)
            if numbers.size != len(names[at]):
                raise InputError(
                    f"message {len(values[at]) + 1:,} of {topics[at]} has {numbers.size:,} values, "
                    f"but the first has {len(names[at]):,}. Record them at one size."
                )
            times[at].append(time)
            values[at].append(numbers)
            size += numbers.nbytes
        if size > MAX_ARRAY_BYTES:
            raise InputError(f"is past the limit of {MAX_ARRAY_BYTES >> 20:,} MiB of observations.")
    for topic, found in zip(topics, times, strict=True):
        if not found:
            raise InputError(f"has no message on {topic.name}.")
    return list(map(np.array, times)), list(map(np.array, values)), names
