"""What an onlooker makes of the executor's reports. Each report carries its world."""

from cachetools import LRUCache

from trust_planner.execution.progress import Progress
from trust_planner.planning.plan import Expectations
from trust_planner.planning.planner import Planner
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.world import World


class WorldView:
    """Several onlookers may share one, and so the work on what they expect."""

    def __init__(self, base: Scenario) -> None:
        self.base = base
        self._planners: LRUCache[str, Planner] = LRUCache(1)

    def scenario(self, progress: Progress) -> Scenario:
        return self._world(progress).scenario(self.base)

    def expectations(self, step: Progress) -> Expectations:
        """What each model expected in the place of a step that is done."""
        scenario = self.scenario(step)
        if scenario.key not in self._planners:
            self._planners[scenario.key] = Planner(scenario)
        return self._planners[scenario.key].expectations(self._world(step).state)

    def _world(self, progress: Progress) -> World:
        return progress.world or World(self.base.start)
