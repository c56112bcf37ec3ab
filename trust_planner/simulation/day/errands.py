"""Errands that come in at random, as people ask for them."""

import random
from itertools import count

from trust_planner.execution.journal.facts import FactQueue
from trust_planner.execution.logbook import Logbook
from trust_planner.execution.mapping import Mapping
from trust_planner.scenario.pddl.syntax import atom_of, literals
from trust_planner.simulation.day.spec import DaySpec
from trust_planner.world.world import WorldChange


class ErrandSource:
    """The first comes at once. Nobody asks for what the robot is still to do."""

    def __init__(self, spec: DaySpec, logbook: Logbook, facts: FactQueue, mapping: Mapping) -> None:
        self._spec = spec
        self._logbook = logbook
        self._facts = facts
        self._places = mapping.places
        self._random = random.Random(f"errands {spec.seed}")
        self._numbers = count(1)
        self._next_at = 0.0
        self._last_ids: dict[str, str] = {}
        """By goal."""

    def add_due(self) -> None:
        while self._next_at <= self._logbook.journal.now():
            self._next_at += self._random.expovariate(self._spec.errands_an_hour / 3600)
            goal = self._random.choice(self._spec.errands)
            open_ids = {errand.id for errand in self._logbook.errands.unfinished()}
            if self._last_ids.get(goal) not in open_ids:
                self._put_back(goal)
                self._last_ids[goal] = f"errand-{next(self._numbers)}"
                self._logbook.errands.add(self._last_ids[goal], goal)

    def _put_back(self, goal: str) -> None:
        """What has been delivered before lies again where the problem has it."""
        base = self._logbook.base
        state = self._logbook.situation.world.state
        facts = {atom_of(fact): fact for fact in state | base.start if not fact.startswith("(= ")}
        wanted = (literal.atom for literal in literals(base.changed(goal=goal).problem.goal))
        things = {
            name
            for atom in wanted
            if facts.get(atom) in state
            for name in atom[1:]
            if name not in self._places
        }
        about = {fact for atom, fact in facts.items() if things.intersection(atom[1:])}
        change = WorldChange(tuple(sorted(about - state)), tuple(sorted(about - base.start)))
        if change.has_facts:
            self._facts.post(change)
