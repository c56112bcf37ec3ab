"""What happens to a person's mind. An event holds all that its replay needs, and no PDDL."""

import json
from dataclasses import dataclass
from functools import lru_cache

from trust_planner.belief.belief import Belief
from trust_planner.belief.by_model import ByModel
from trust_planner.belief.learning import BeliefSettings, Sight
from trust_planner.belief.mind import Mind

WATCHED = "watched"


@lru_cache(32)
def settings_text(settings: BeliefSettings) -> str:
    names = "domain", "adoption", "openness", "noise", "slip", "half_life", "proof"
    parts = [(part.features, part.values.tolist()) for part in settings.prior.parts]
    prior = {"features": settings.prior.features, "parts": parts}
    return json.dumps({name: getattr(settings, name) for name in names} | prior)


def settings_from(text: str) -> BeliefSettings:
    fields = json.loads(text)
    features = fields.pop("features")
    weights_of_format_1 = fields.pop("prior", None)
    given = fields.pop("parts", [(features, weights_of_format_1)])
    parts = [part for names, weights in given for part in Belief(names, weights).parts]
    prior = Belief.of_parts(features, parts)
    return BeliefSettings(prior=prior, **fields)


@dataclass(frozen=True, eq=False, kw_only=True)
class Event:
    """A step that a person watched, or a piece of their feedback."""

    person: str
    id: str
    kind: str
    stamp: int
    """Nanoseconds since 1970."""
    sort_key: str
    """Events apply in the order of this text: see `sort_key_of`."""
    context: BeliefSettings
    plan_id: str = ""
    step: int = 0
    action: str = ""
    feature: str = ""
    answer: bool | None = None
    surprise: float | None = None
    likelihood: ByModel | None = None
    """L(m, s, action), over the features that it depends on."""
    reluctance: ByModel | None = None
    choices: int = 0
    """For a watched step |A|, the robot's actions; for `expected` N, those of any model."""

    def applied_to(self, mind: Mind) -> Mind:
        context = self.context
        likelihood = self.likelihood
        if likelihood is None:
            return mind.answered(context.prior, self.feature, bool(self.answer), context.slip)
        belief = mind.belief(context.prior)
        if self.kind == WATCHED:
            return mind.believing(
                context.watched(belief, Sight(likelihood, self.choices, self.reluctance))
            )
        if self.surprise is None:
            return mind.believing(context.expected(belief, likelihood, self.choices))
        return mind.believing(context.surprised(belief, likelihood, self.surprise))


def sort_key_of(time: int, event_id: str) -> str:
    """Events apply in order of store time, then id."""
    return f"{time:020d}{event_id}"


def sort_key_at_step(time: int, plan_id: str, step: int, feedback_key: str = "") -> str:
    """A plan's steps keep their own order, and feedback about a step goes just before it."""
    # A tab sorts before every character of an id, and "~" after the digits that begin a key.
    return f"{sort_key_of(time, plan_id)}\t{step:010d}{feedback_key or '~'}"


def time_in(sort_key: str) -> int:
    return int(sort_key[:20])


def feedback_key_in(sort_key: str) -> str:
    """What `sort_key_at_step` was given."""
    return sort_key.partition("\t")[2][10:]
