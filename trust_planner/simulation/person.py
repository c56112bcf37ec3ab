"""A simulated person, with a mind of their own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.belief.mind import Mind
from trust_planner.errors import InputError, suggest
from trust_planner.execution.audience import LIKELY
from trust_planner.execution.progress import Progress
from trust_planner.planning.scoring.reasons import SURPRISING
from trust_planner.scenario.scenario import Scenario
from trust_planner.simulation.sight import WorldView


class Reaction(NamedTuple):
    thought: str
    feedback: dict[str, Any] | None = None
    """Fields of a HumanFeedback."""


class SimulatedPerson:
    """Holds one picture of the robot, which the planner never sees.

    `knows` is what is in it at first; by default, the scenario's likeliest picture.
    """

    def __init__(self, view: WorldView, name: str, knows: Sequence[str] | None = None) -> None:
        prior = view.base.prior
        if knows is None:
            [(knows, _)] = prior.likeliest(1)
        for feature in knows:
            if feature not in prior.features:
                raise InputError(f"unknown feature '{feature}'. {suggest(feature, prior.features)}")
        self.name = name
        self.mind = Belief.from_chances({feature: feature in knows for feature in prior.features})
        self._view = view

    def watch(self, progress: Progress) -> Reaction | None:
        self._view.follow(progress)
        scenario = self._view.scenario(progress)
        is_there = self.name in progress.people
        features = scenario.prior.features
        if features != self.mind.features:  # they know of news only if they see it happen
            witnessed = {name: is_there and name == progress.news_name for name in features}
            self.mind = Mind(self.mind.parts).belief(Belief.from_chances(witnessed))
        if not is_there:
            return None
        if progress.kind == "done":
            return self._see(progress, scenario)
        is_new = any(self.mind.knows[feature] < LIKELY for feature in progress.told)
        self.mind = self.mind.told(progress.told, scenario.settings.slip)
        return Reaction("I did not know that.") if is_new else None

    def _see(self, step: Progress, scenario: Scenario) -> Reaction | None:
        expectations = self._view.expectations(step)
        if expectations is None or step.action not in expectations.actions:
            return None
        actions = expectations.actions
        chances = self.mind.mean(expectations.table)
        self.mind = scenario.learning.watched(self.mind, expectations.sight(step.action))
        chance = chances[actions.index(step.action)]
        likeliest = int(np.argmax(chances))
        if chance >= SURPRISING or (chance > 0 and chance >= chances[likeliest]):
            return None
        about = {"person": self.name, "plan_id": step.plan_id, "step": step.step}
        if chances[likeliest] >= SURPRISING:
            thought = f"I expected it to {scenario.say(actions[likeliest])}."
            return Reaction(thought, about | {"kind": "expected", "action": actions[likeliest]})
        surprise = 1 - float(chance)
        return Reaction("That surprises me.", about | {"kind": "surprise", "surprise": surprise})
