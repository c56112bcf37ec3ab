"""What the demos' launch files share."""

import atexit
import shutil
import tempfile
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, LogInfo, Shutdown
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from trust_planner.errors import InputError
from trust_planner.execution.mapping_file import load_mapping, mapping_beside
from trust_planner.planning.choices import STRATEGIES
from trust_planner.ros.isolation import isolate
from trust_planner.scenario.load import load_scenario
from trust_planner.shipped import shipped
from trust_planner.simulation.demo_spec import SIMULATED_PERSON, DemoSpec, scenario_file
from trust_planner.simulation.floor import Floor

_TRUTHS = ("true", "false", "True", "False")
_ARGUMENTS = (
    ("scenario", "rescue", "an example, or a scenario file with a mapping.yaml beside it", None),
    ("strategy", "spoken", "what the plan is chosen for", STRATEGIES),
    ("gui", "true", "show the simulator", _TRUTHS),
    ("stay", LaunchConfiguration("gui"), "keep running after the errand", _TRUTHS),
    ("rviz", "false", "start RViz", _TRUTHS),
    ("namespace", "", "of every node", None),
    ("person", SIMULATED_PERSON, "a real person's id leaves the simulated one out", None),
    ("speak", "true", "say reasons, news and corrections", _TRUTHS),
    ("feedback", "true", "the simulated person sends feedback", _TRUTHS),
    ("study_plan", "", "a saved plan, to play with pauses and without reasons", None),
    ("store", "", "keep what people know in this file; by default it is thrown away", None),
    ("isolate", "true", "stay on this machine, in a ROS domain that no robot is in", _TRUTHS),
    ("open_to_network", "false", "with isolate:=false, let other computers in", _TRUTHS),
)


def declared_arguments(use_sim_time: bool) -> list[Any]:
    clock = ("use_sim_time", str(use_sim_time).lower(), "follow /clock", _TRUTHS)
    return [
        DeclareLaunchArgument(name, default_value=default, description=text, choices=choices)
        for name, default, text, choices in (*_ARGUMENTS, clock)
    ]


class Demo:
    """The launch arguments, checked, and all the nodes but the simulator's own."""

    def __init__(self, context: Any, simulator: str) -> None:
        given = context.launch_configurations
        self._given = given
        self.gui = self._flag("gui")
        self.namespace = given["namespace"]
        self._common = {"use_sim_time": self._flag("use_sim_time")}
        if self._flag("open_to_network"):
            if self._flag("isolate"):
                raise InputError("open_to_network:=true needs isolate:=false.")
            self._common["open_to_network"] = True
        file = scenario_file(given["scenario"])
        mapping = load_mapping(mapping_beside(file), load_scenario(file))
        self.floor = Floor.of(mapping, given.get("block", "").replace(",", " ").split())
        if given["study_plan"] and not given["store"]:
            raise InputError("a study needs store:=FILE, or its answers would be thrown away.")
        self.folder = Path(tempfile.mkdtemp(prefix="trust_planner-demo-"))
        atexit.register(shutil.rmtree, self.folder, ignore_errors=True)
        self._variables = isolate() if self._flag("isolate") else {}
        executor = {"strategy": given["strategy"], "study_plan": given["study_plan"]}
        executor["rehearse"] = self._flag("isolate")  # no server of the user's is in that domain
        self._spec = DemoSpec(
            scenario=file,
            store=Path(given["store"] or self.folder / "people.sqlite").expanduser(),
            simulator=simulator,
            person=given["person"],
            executor=executor | {"speak": self._flag("speak"), "stay": self._flag("stay")},
            simulated_person={"feedback": self._flag("feedback")},
        )

    def actions(self) -> list[Any]:
        actions = [
            self.node("trust_planner", "trust-planner", spec.name, spec.parameters, spec.arguments)
            for spec in self._spec.nodes()
        ]
        if self._flag("rviz"):
            view = ["-d", str(shipped("config") / "demo.rviz")]
            actions.insert(0, self.node("rviz2", "rviz2", "rviz", {}, view))
        if self._variables:
            exports = " ".join(f"{name}={value}" for name, value in self._variables.items())
            actions.insert(0, LogInfo(msg=f"To join from another terminal: export {exports}"))
        return actions

    def node(
        self,
        package: str,
        executable: str,
        name: str,
        parameters: dict[str, Any],
        arguments: list[str] | None = None,
        **options: Any,
    ) -> Any:
        """A node in the demo's namespace. When it ends, the demo does."""
        return Node(
            package=package,
            executable=executable,
            name=name,
            namespace=self.namespace,
            arguments=arguments,
            parameters=[parameters | self._common],
            output="screen",
            on_exit=self.shut_down,
            **options,
        )

    @staticmethod
    def shut_down(event: Any, context: Any) -> Any:
        return None if context.is_shutdown else Shutdown(reason=f"{event.process_name} ended")

    def _flag(self, name: str) -> bool:
        return bool(self._given[name].lower() == "true")
