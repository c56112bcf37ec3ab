"""Who is near the simulated robot: the people at the posts, and now and then a visitor."""

import random
from collections.abc import Sequence
from itertools import count

from trust_planner.execution.mapping import Mapping
from trust_planner.execution.progress import Progress
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.site import Site
from trust_planner.simulation.day.spec import DaySpec


class SimulatedTracker:
    """It follows the executor's reports. Whoever works at a post goes by the post's name."""

    def __init__(self, spec: DaySpec, site: Site, mapping: Mapping, start: str) -> None:
        self._spec = spec
        self._site = site
        self._mapping = mapping
        self._random = random.Random(f"visitors {spec.seed}")
        self._numbers = count(1)
        self._place = start
        self._ahead: Sequence[str] = ()
        self._visitors: dict[str, str] = {}
        """By place: who stands at the next stop, and at the one where the robot is."""

    def present(self) -> list[str]:
        in_sight = [self._place, *(atom_of(self._ahead[0])[1:] if self._ahead else ())]
        visitors = [name for place, name in self._visitors.items() if place in in_sight]
        return [*self._site.posts_seeing(in_sight), *visitors]

    def follow(self, progress: Progress) -> None:
        if progress.kind == "planned":
            self._ahead = progress.actions
        elif progress.kind == "done":
            self._ahead = self._ahead[1:]
            if progress.place != self._place:
                self._visitors.pop(self._place, None)
            self._place = progress.place
        elif progress.kind == "started":
            self._meet_at_the_stop(progress.action)

    def _meet_at_the_stop(self, action: str) -> None:
        destination = self._mapping.motion(action).arrives
        goes_on = len(self._ahead) > 1 and self._mapping.motion(self._ahead[1]).arrives
        if destination and not goes_on and self._random.random() < self._spec.visitors:
            self._visitors[destination] = f"anonymous_person_{next(self._numbers)}"
