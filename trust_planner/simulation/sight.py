"""What an onlooker makes of the executor's reports. Each report carries its world."""

from cachetools import LRUCache

from trust_planner.execution.progress import Progress
from trust_planner.planning.plan import Expectations
from trust_planner.planning.planner import Planner
from trust_planner.scenario.legs import Stop, stops_of
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.world import World


class WorldView:
    """Several onlookers may share one, and so the work on what they expect.

    Where the scenario has `moves`, they know the next stop and not the errand.
    """

    def __init__(self, base: Scenario) -> None:
        self.base = base
        self._planners: LRUCache[str, Planner] = LRUCache(1)
        self._plan_id = ""
        self._stops: list[Stop] = []

    def follow(self, progress: Progress) -> None:
        """Give it every report."""
        if (
            progress.kind == "planned"
            and progress.plan_id != self._plan_id
            and self.base.site.moves
        ):
            start = self._world(progress).state
            states = self.scenario(progress).walk(progress.actions, start, to_goal=False)
            self._stops = stops_of(self.base.site, progress.actions, states)
            self._plan_id = progress.plan_id

    def scenario(self, progress: Progress) -> Scenario:
        return self._world(progress).scenario(self.base)

    def expectations(self, step: Progress) -> Expectations | None:
        """What each model expected in the place of a step that is done. None if it is no move."""
        stop = self._stops[step.step - 1] if step.plan_id == self._plan_id and self._stops else None
        if self.base.site.moves and not stop:
            return None
        scenario = self.scenario(step)
        if scenario.key not in self._planners:
            self._planners[scenario.key] = Planner(scenario)
        return self._planners[scenario.key].expectations(self._world(step).state, stop=stop)

    def _world(self, progress: Progress) -> World:
        return progress.world or World(self.base.start)
