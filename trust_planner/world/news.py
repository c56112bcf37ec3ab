"""News as a world holds it: its names, what it changed, and how much of it is kept."""

import secrets
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from trust_planner.belief.belief import Belief
from trust_planner.belief.learning import BeliefSettings
from trust_planner.belief.mind import Mind
from trust_planner.scenario.features import Edit, Feature
from trust_planner.scenario.pddl.sexpr import Group, read_group
from trust_planner.scenario.pddl.syntax import Atom, action_text, atom_of, text_of, value_text
from trust_planner.scenario.privacy import PRIVATE_NEWS
from trust_planner.scenario.scenario import Scenario

PREFIX = "news:"
MAX_NEWS = 32
"""The pieces that a world holds, and that lie dormant in a mind. The oldest give way."""


class News(NamedTuple):
    name: str
    sentence: str
    undoing: tuple[tuple[str, tuple[str, ...], float | None], ...]
    """The kind, subject and value of each edit that gives back the world as it was."""

    @property
    def held_before(self) -> list[str]:
        """The facts and the values that the change has taken away."""
        return [
            text_of(subject) if value is None else value_text(subject, value)
            for kind, subject, value in self.undoing
            if kind != "drop_fact"
        ]

    @property
    def not_held_before(self) -> list[str]:
        return [text_of(subject) for kind, subject, _ in self.undoing if kind == "drop_fact"]

    @classmethod
    def from_facts(
        cls, name: str, sentence: str, held_before: Iterable[str], not_held_before: Iterable[str]
    ) -> "News":
        held = [read_group(text, "news") for text in held_before]
        facts = [atom_of(action_text(str(group))) for group in held if group.head != "="]
        values = [_term_and_value(group) for group in held if group.head == "="]
        undoing = (
            *(("add_fact", fact, None) for fact in facts),
            *(("drop_fact", atom_of(action_text(text)), None) for text in not_held_before),
            *(("set_value", term, value) for term, value in values),
        )
        return cls(name, sentence, undoing)

    @classmethod
    def from_json(cls, row: list[Any]) -> "News":
        name, sentence, edits = row
        return cls(
            name, sentence, tuple((kind, tuple(subject), value) for kind, subject, value in edits)
        )


def _term_and_value(group: Group) -> tuple[Atom, float]:
    try:
        return atom_of(action_text(str(group.group(1)))), float(group.word(2))
    except ValueError:
        raise group.error(f"expected a number in {group.brief}.") from None


def fresh_name(is_private: bool = False) -> str:
    prefix = PRIVATE_NEWS if is_private else PREFIX
    return f"{prefix}{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


def is_news(feature: str) -> bool:
    return feature.startswith(PREFIX)


def witness_event_id(name: str) -> str:
    return f"{name}/witnessed"


def news_in(scenario: Scenario) -> tuple[News, ...]:
    return tuple(
        News(
            feature.name,
            feature.description,
            tuple((edit.kind, edit.subject, edit.value) for edit in feature.unaware),
        )
        for feature in scenario.features
        if feature.is_news
    )[-MAX_NEWS:]


def scenario_with(scenario: Scenario, news: Iterable[News]) -> Scenario:
    """A scenario whose world has changed already, with the features that tell of it."""
    features = tuple(
        Feature(
            name,
            sentence,
            scenario.settings.slip,
            tuple(Edit(kind, subject=subject, value=value) for kind, subject, value in undoing),
            is_news=True,
        )
        for name, sentence, undoing in news
    )
    prior = settings_with(scenario.learning, [feature.name for feature in features]).prior
    return replace(scenario, features=scenario.features + features, prior=prior)


def settings_with(settings: BeliefSettings, names: Iterable[str]) -> BeliefSettings:
    """With this news too, which nobody is likely to know."""
    new = Belief.from_chances(dict.fromkeys(names, settings.slip))
    if not new.features:
        return settings

    def extended(prior: Belief) -> Belief:
        return Belief.of_parts(prior.features + new.features, prior.parts + new.parts)

    post_priors = {post: extended(prior) for post, prior in settings.post_priors.items()}
    return replace(settings, prior=extended(settings.prior), post_priors=post_priors)


def without_stale_news(mind: Mind, prior: Belief) -> Mind:
    """Some stays dormant, since an event may be of a scenario that has not had the news."""
    names = [name for part in mind.parts for name in part.features]
    stale = [name for name in names if is_news(name) and name not in prior.features][:-MAX_NEWS]
    if not stale:
        return mind
    parts = (
        part.summed_to([name for name in part.features if name not in stale]) for part in mind.parts
    )
    return Mind(tuple(part for part in parts if part.features))
