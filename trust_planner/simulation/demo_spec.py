"""The nodes of a demo, once for `trust-planner demo`, the launch files and the tests."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from trust_planner.errors import InputError, suggest
from trust_planner.shipped import shipped

SIMULATED_PERSON = "simulated-person"


class NodeCommand(NamedTuple):
    """One `trust-planner` command that runs a node."""

    name: str
    arguments: list[str]
    parameters: dict[str, Any]

    def words(self, namespace: str = "") -> list[str]:
        words = [*self.arguments, "--ros-args", "-r", f"__ns:=/{namespace.strip('/')}"]
        for name, value in self.parameters.items():
            words += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        return words


def commands_of(nodes: Sequence[NodeCommand], namespace: str = "") -> dict[str, list[str]]:
    python = [sys.executable, "-m", "trust_planner"]
    return {node.name: [*python, *node.words(namespace)] for node in nodes}


def scenario_file(name: str) -> Path:
    """A shipped example's file, or the user's own."""
    examples = {path.parent.name: path for path in shipped().glob("*/scenario.yaml")}
    if name in examples:
        return examples[name]
    path = Path(name).expanduser()
    if not path.exists():
        raise InputError(f"'{name}' is no example and no file. {suggest(name, examples)}")
    return (path / "scenario.yaml" if path.is_dir() else path).absolute()


@dataclass(frozen=True, kw_only=True)
class DemoSpec:
    scenario: Path
    store: Path
    simulator: str = "builtin"
    """Or turtlesim, gazebo, or none for a robot that stands still."""
    person: str = SIMULATED_PERSON
    """Any other id is a real person's, and no simulated one is started."""
    block: Sequence[str] = ()
    pace: float = 1.0
    staff: Sequence[str] = ()
    """With these simulated people, the executor works a shift."""
    shift: Path | None = None
    """Its file; by default the shift.yaml beside the scenario."""
    executor: dict[str, Any] = field(default_factory=dict)
    simulated_person: dict[str, Any] = field(default_factory=dict)

    def nodes(self) -> list[NodeCommand]:
        file = str(self.scenario)
        wait_for = []
        nodes = [NodeCommand("trust_planner", ["serve", file, "--store", str(self.store)], {})]
        executor: dict[str, Any] = {"person": self.person, "driver": "odometry", "rehearse": True}
        people = self.simulated_person
        if self.staff:
            shift = {"shift": str(self.shift or "")}
            nodes.append(NodeCommand("shift", ["simulate", "shift", file], shift))
            people = people | {"people": list(self.staff)}
            executor |= {
                "take_errands": True,
                "state_file": str(self.store.with_suffix(".journal")),
            }
            executor |= {"people_topic": "people", "people_type": "std_msgs/msg/String"}
        if self.person == SIMULATED_PERSON:
            nodes.append(NodeCommand("person", ["simulate", "person", file], people))
            wait_for.append("person/thoughts")
        if self.simulator == "builtin":
            robot = {"pace": self.pace, "block": list(self.block or [""])}
            nodes.append(NodeCommand("robot", ["simulate", "robot", file], robot))
        elif self.simulator == "turtlesim":
            nodes.append(NodeCommand("artist", ["simulate", "turtlesim", file], {}))
            wait_for.append("artist/drawn")
            executor["driver"] = "turtlesim"
        elif self.simulator == "none":
            executor["driver"] = "none"
        if wait_for:
            executor["wait_for"] = wait_for
        return [*nodes, NodeCommand("executor", ["execute", file], executor | self.executor)]
