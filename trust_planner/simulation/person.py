"""A tracker of the robot's state, and a simulated person with a mind of their own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.belief.mind import Mind
from trust_planner.errors import InputError, suggest
from trust_planner.execution.progress import ENDINGS, Progress
from trust_planner.execution.world import Change
from trust_planner.planning.plan import Expectations
from trust_planner.planning.planner import Planner
from trust_planner.planning.scoring.reasons import SURPRISING
from trust_planner.scenario.scenario import Scenario


class StateTracker:
    """People see the true state, and every change to the world that is not news."""

    def __init__(self, scenario: Scenario) -> None:
        self._at_first = scenario
        self._goal = ""
        self._enter(scenario)

    def _enter(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.state = scenario.start
        self._planner: Planner | None = None

    def follow(self, progress: Progress, is_seen: bool = True) -> Expectations | None:
        """For a step that is done and seen, return what each model expected in its place."""
        if progress.add_facts or progress.drop_facts or progress.goal not in ("", self._goal):
            self._goal = progress.goal or self._goal
            facts = progress.add_facts, progress.drop_facts
            news = progress.news, progress.news_name
            self._enter(Change(*facts, progress.goal, *news).applied_to(self.scenario, self.state))
        elif progress.kind in (*ENDINGS, "ready"):  # an executor starts afresh
            self._goal = ""
            self._enter(self._at_first)
        if progress.kind != "done":
            return None
        before = self.state
        self.state = self.scenario.apply(self.state, progress.action)
        if not is_seen:
            return None
        self._planner = self._planner or Planner(self.scenario)
        return self._planner.expectations(before)


class Reaction(NamedTuple):
    thought: str
    feedback: dict[str, Any] | None = None
    """Fields of a HumanFeedback."""


class SimulatedPerson:
    """Holds one picture of the robot, which the planner never sees.

    `knows` is what is in it at first; by default, the scenario's likeliest picture.
    """

    def __init__(self, scenario: Scenario, name: str, knows: Sequence[str] | None = None) -> None:
        features = scenario.prior.features
        if knows is None:
            [(knows, _)] = scenario.prior.likeliest(1)
        for feature in knows:
            if feature not in features:
                raise InputError(f"unknown feature '{feature}'. {suggest(feature, features)}")
        self.name = name
        self.tracker = StateTracker(scenario)
        self.mind = Belief.from_chances({feature: feature in knows for feature in features})

    def watch(self, progress: Progress) -> Reaction | None:
        return self.react(progress, self.tracker.follow(progress, self.name in progress.people))

    def react(self, progress: Progress, expectations: Expectations | None) -> Reaction | None:
        """To what their tracker has followed, which several people may share."""
        features = self.tracker.scenario.prior.features
        if features != self.mind.features:  # they know of news only if they are there
            is_there = self.name in progress.people
            met = Belief.from_chances(dict.fromkeys(features, is_there))
            self.mind = Mind(self.mind.parts).belief(met)
        if self.name not in progress.people:
            return None
        if expectations:
            return self._see(progress, expectations)
        news = [feature for feature in progress.told if self.mind.knows[feature] < 0.5]
        self.mind = self.mind.told(progress.told, self.tracker.scenario.settings.slip)
        return Reaction("I did not know that.") if news else None

    def _see(self, step: Progress, expectations: Expectations) -> Reaction | None:
        scenario = self.tracker.scenario
        actions = expectations.actions
        table = expectations.table
        if step.action not in actions:
            return None
        own = actions.index(step.action)
        chances = self.mind.mean(table)
        self.mind = scenario.learning.watched(self.mind, expectations.sight(step.action))
        rival = int(np.argmax(chances))
        if chances[own] >= SURPRISING or (chances[own] > 0 and chances[own] >= chances[rival]):
            return None
        about = {"person": self.name, "plan_id": step.plan_id, "step": step.step}
        if chances[rival] >= SURPRISING:
            thought = f"I expected it to {scenario.say(actions[rival])}."
            return Reaction(thought, about | {"kind": "expected", "action": actions[rival]})
        surprise = 1 - float(chances[own])
        return Reaction("That surprises me.", about | {"kind": "surprise", "surprise": surprise})
