"""What the node is told at its start."""

from dataclasses import dataclass
from functools import cached_property

from trust_planner.policies.load import policy_name
from trust_planner.service.catalogue import Catalogue, scenario_name

MAX_TIME_LIMIT = 3600.0


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each is the node's parameter of that name: see ros/parameters.py."""

    scenarios: tuple[str, ...] = ()
    policies: tuple[str, ...] = ()
    store: str = ""
    time_limit: float = 30.0
    backend: str = "auto"
    workers: int = 3
    memory_limit: int = 4096
    plan_idle_time: float = 3600.0
    step_wait: float = 3.0
    autostart: bool = True

    @cached_property
    def scenario_files(self) -> Catalogue:
        return Catalogue("scenario", self.scenarios, scenario_name)

    @cached_property
    def policy_files(self) -> Catalogue:
        return Catalogue("policy", self.policies, policy_name)
