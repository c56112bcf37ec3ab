"""What happens to a person's mind. An event holds all that its replay needs, and no PDDL."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from trust_planner.people.mind import Mind
from trust_planner.planning.belief import after_watching
from trust_planner.scenario.belief import Belief, Floats

if TYPE_CHECKING:
    from trust_planner.scenario.scenario import Scenario

WATCHED = "watched"
REVIVAL = 0.01
"""The weight spread over all models before `expected` and `surprise`, so that none stays out."""


@dataclass(frozen=True, eq=False)
class Context:
    """The part of a scenario that beliefs depend on."""

    domain: str
    prior: Belief
    adoption: float
    openness: float
    noise: float
    slip: float

    @classmethod
    def of(cls, scenario: "Scenario") -> "Context":
        given = scenario.settings
        rates = given.adoption, given.openness, given.noise, given.slip
        return cls(scenario.domain_name, scenario.prior, *rates)

    @classmethod
    def from_text(cls, text: str) -> "Context":
        fields = json.loads(text)
        prior = Belief(tuple(fields.pop("features")), np.array(fields.pop("prior")))
        return cls(prior=prior, **fields)

    @cached_property
    def text(self) -> str:
        names = "domain", "adoption", "openness", "noise", "slip"
        prior = {"features": self.prior.features, "prior": self.prior.weights.tolist()}
        return json.dumps({name: getattr(self, name) for name in names} | prior)


@dataclass(frozen=True, eq=False, kw_only=True)
class Event:
    """A step that a person watched, or a piece of their feedback."""

    person: str
    id: str
    kind: str
    stamp: int
    """Nanoseconds since 1970."""
    place: str
    """Events apply in the order of this text: see `place_of`."""
    context: Context
    plan_id: str = ""
    step: int = 0
    action: str = ""
    feature: str = ""
    answer: bool | None = None
    surprise: float | None = None
    likelihood: Floats | None = None
    """L(m, s, action) for each model."""
    choices: int = 0
    """For a watched step |A|, the robot's actions; for `expected` N, those of any model."""

    def applied_to(self, mind: Mind) -> Mind:
        context, likelihood = self.context, self.likelihood
        if likelihood is None:
            return mind.answered(context.prior, self.feature, bool(self.answer), context.slip)
        weights = mind.belief(context.prior).weights
        if self.kind == WATCHED:
            rates = context.adoption, context.openness, context.noise
            weights = after_watching(weights, likelihood, self.choices, *rates)
        else:
            weights = ((1 - REVIVAL) * weights + REVIVAL / len(weights)) * self._fit(likelihood)
        return mind.believing(Belief(context.prior.features, weights))

    def _fit(self, likelihood: Floats) -> Floats:
        """The chance of this feedback in each model."""
        slip, surprise = self.context.slip, self.surprise
        if surprise is None:
            return (1 - slip) * likelihood + slip / self.choices
        return (1 - slip) * (surprise * (1 - likelihood) + (1 - surprise) * likelihood) + slip / 2


def place_of(stamp: int, event_id: str) -> str:
    """Events apply in order of stamp, then id."""
    return f"{stamp:020d}{event_id}"


def place_at_step(stamp: int, plan_id: str, step: int, feedback_place: str = "") -> str:
    """A plan's steps keep their own order, and feedback about a step goes just before it."""
    # A tab sorts before every character of an id, and "~" after the digits that begin a place.
    return f"{place_of(stamp, plan_id)}\t{step:010d}{feedback_place or '~'}"
