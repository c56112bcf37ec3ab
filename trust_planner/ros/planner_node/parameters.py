"""The node's parameters, and when each may change."""

from collections.abc import Iterable
from dataclasses import replace

from rclpy.node import Node
from rclpy.parameter import Parameter

from trust_planner.errors import InputError
from trust_planner.people.database import default_store
from trust_planner.planning.choices import BACKENDS
from trust_planner.ros.parameters import Spec
from trust_planner.service.options import MAX_TIME_LIMIT, Options
from trust_planner.shipped import shipped

SPECS = {
    "scenarios": Spec((), "Scenario files. A request picks one by name; the first is the default."),
    "policies": Spec((), "Policy files. A request picks one by name; the first is the default."),
    "store": Spec("", "The SQLite file of what people know; by default under the ROS home."),
    "time_limit": Spec(Options.time_limit, "Seconds for a request.", (0.01, MAX_TIME_LIMIT)),
    "backend": Spec(Options.backend, "How expectations are computed.", BACKENDS),
    "workers": Spec(Options.workers, "Requests that are worked on at once.", (1, 64)),
    "memory_limit": Spec(Options.memory_limit, "MiB for each worker process.", (512, 1 << 20)),
    "plan_idle_time": Spec(Options.plan_idle_time, "Seconds that close a plan.", (0.1, 30 * 86400)),
    "step_wait": Spec(Options.step_wait, "Seconds until a missing step is unseen.", (0, 600)),
    "autostart": Spec(Options.autostart, "Become active without a lifecycle manager."),
}
READ_ONLY = ("scenarios", "policies", "store", "autostart")
"""Whoever reaches the node can set a parameter, and must not get to name a file."""
SET_AT_CONFIGURE = ("backend", "workers", "memory_limit")

_EXAMPLES = {
    "scenarios": ("rescue/scenario.yaml", "office/scenario.yaml", "porter/scenario.yaml"),
    "policies": ("grids/worlds.yaml", "floor/policy.yaml"),
}


def declare(node: Node) -> Options:
    """Declare every parameter, and return the values that the node was started with."""
    values = {name: spec.declare(node, name, read_only=False) for name, spec in SPECS.items()}
    values["store"] = values["store"] or str(default_store(node.get_namespace()))
    node.set_parameters([Parameter("store", value=values["store"])])
    if not (values["scenarios"] or values["policies"]):
        for name, files in _EXAMPLES.items():
            values[name] = tuple(str(shipped() / file) for file in files)
            node.set_parameters([Parameter(name, value=list(values[name]))])
    for name in READ_ONLY:
        node.set_descriptor(name, SPECS[name].descriptor(read_only=True))
    return Options(**values)


def updated(options: Options, parameters: Iterable[Parameter], configured: bool) -> Options:
    """The options with these parameters, or InputError."""
    for parameter in parameters:
        name = parameter.name
        if name not in SPECS:
            continue
        value = SPECS[name].checked(name, parameter.value)
        if configured and name in SET_AT_CONFIGURE and value != getattr(options, name):
            raise InputError(f"{name} can be set only at the start, or while unconfigured.")
        options = replace(options, **{name: value})
    return options
