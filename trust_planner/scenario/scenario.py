"""A scenario: the robot's true model, the features that a person may not know, and settings."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from trust_planner.belief.belief import Belief
from trust_planner.belief.learning import BeliefSettings
from trust_planner.belief.mind import Mind
from trust_planner.errors import InputError, suggest
from trust_planner.files import check_printable
from trust_planner.language.language import Language
from trust_planner.scenario.errand_kinds import ErrandKind, ErrandObject
from trust_planner.scenario.features import MAX_FEATURES, Feature
from trust_planner.scenario.grounding import stepping
from trust_planner.scenario.grounding.models import Models
from trust_planner.scenario.grounding.numbers import rounded, split_state
from trust_planner.scenario.grounding.operator_cache import OperatorCache
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.news import still_news, undoing
from trust_planner.scenario.pddl.expressions import Scope
from trust_planner.scenario.pddl.reader import read_problem
from trust_planner.scenario.pddl.sexpr import read_group
from trust_planner.scenario.pddl.syntax import (
    Domain,
    Parameters,
    Problem,
    action_text,
    atom_of,
    text_of,
    value_text,
)
from trust_planner.scenario.settings import Settings
from trust_planner.scenario.site import Site

_NAME = re.compile(r"[^\W\d_][\w-]*")
_KEYWORDS = ("and", "or", "not", "imply", "forall", "exists")


@dataclass(frozen=True, eq=False, repr=False)
class Scenario:
    """Made by `load_scenario` or `scenario_from_problem`. Its methods return changed copies."""

    name: str
    domain: Domain
    problem: Problem
    features: tuple[Feature, ...]
    prior: Belief
    settings: Settings = field(default_factory=Settings)
    phrases: Mapping[str, str] = field(default_factory=dict)
    site: Site = field(default_factory=Site)
    language: Language = field(default_factory=Language)
    files: tuple[Path, ...] = ()
    operator_cache: OperatorCache = field(default_factory=OperatorCache)
    errand_kinds: Mapping[str, ErrandKind] = field(default_factory=dict)
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """What else people call an object, an action or a feature when they ask about it."""

    def __repr__(self) -> str:
        return f"<Scenario '{self.name}' with the features {list(self.prior.features)}>"

    @property
    def domain_name(self) -> str:
        return self.domain.name

    @cached_property
    def learning(self) -> BeliefSettings:
        settings = self.settings
        rates = (
            settings.adoption,
            settings.openness,
            settings.noise,
            settings.slip,
            settings.half_life,
            settings.proof,
        )
        posts = {name: post.prior(self.prior) for name, post in self.site.posts.items()}
        return BeliefSettings(self.domain.name, self.prior, *rates, post_priors=posts)

    @cached_property
    def models(self) -> Models:
        return Models(self.domain, self.problem, self.features)

    @cached_property
    def start(self) -> State:
        models = self.models
        values = self.problem.values.items()
        facts = (text_of(fact) for fact in self.problem.facts if fact[0] in models.changing)
        numbers = (
            value_text(term, rounded(value, abs(value)))
            for term, value in values
            if term[0] in models.numbers
        )
        return frozenset([*facts, *numbers])

    @cached_property
    def fixed_facts(self) -> frozenset[str]:
        """The facts and the values that no action changes."""
        models = self.models
        values = self.problem.values.items()
        facts = (text_of(fact) for fact in self.problem.facts if fact[0] not in models.changing)
        return frozenset(
            [*facts, *(value_text(*pair) for pair in values if pair[0][0] not in models.numbers)]
        )

    @cached_property
    def key(self) -> str:
        """Equal for scenarios that differ in the start state alone, which one planner can serve."""
        problem = self.problem
        domain = self.domain
        edits = [[replace(edit, place="") for edit in feature.unaware] for feature in self.features]
        parts = (
            (domain.name, domain.actions, domain.derivations),
            sorted((kind, sorted(parents)) for kind, parents in domain.supertypes.items()),
            (problem.objects, problem.goal, problem.metric, sorted(self.fixed_facts)),
            (edits, [feature.description for feature in self.features], self.prior.key),
            (self.settings, self.phrases),
        )
        text = repr(parts)
        # Stored plans name their scenario by its key, so these count only where they are used.
        if self.site != Site() or self.settings.sentences_at_once != Settings.sentences_at_once:
            text += repr((self.site, self.settings.sentences_at_once))
        if self.language != Language():
            text += repr(self.language)
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    def with_problem(self, text: str, source: str = "the problem") -> "Scenario":
        """The same robot and features, in the problem that this PDDL text states."""
        return self._in(read_problem(text, source, self.domain))

    def with_objects(self, objects: Sequence[ErrandObject]) -> "Scenario":
        """With these too, of which no fact holds yet."""
        if not objects:
            return self
        types = dict(self.problem.objects)
        for name, kind, phrase, _ in objects:
            check_printable(phrase, f"the phrase of {name!r}")
            if not _NAME.fullmatch(name) or name != name.lower():
                raise InputError(f"{name!r} is no name. Use small letters, digits and hyphens.")
            if name in types or self.has_name(name):
                raise InputError(f"the name '{name}' is taken. Give the new object another.")
            if kind not in self.domain.supertypes:
                raise InputError(f"unknown type '{kind}'. {suggest(kind, self.domain.supertypes)}")
            types[name] = (kind,)
        phrases = {brought.name: brought.phrase for brought in objects if brought.phrase}
        public = tuple(brought.name for brought in objects if brought.is_public)
        return replace(
            self,
            problem=replace(self.problem, objects=types),
            phrases={**self.phrases, **phrases},
            site=replace(self.site, public=self.site.public + public),
        )

    def has_name(self, name: str) -> bool:
        """Of anything in its PDDL. They all share one table of phrases."""
        domain = self.domain
        tables = (domain.supertypes, domain.predicates, domain.functions, domain.actions)
        return name in _KEYWORDS or any(name in table for table in (self.problem.objects, *tables))

    def with_settings(self, **settings: Any) -> "Scenario":
        return replace(self, settings=self.settings.updated(settings))

    def changed(
        self,
        state: State | None = None,
        goal: str = "",
        add_facts: Iterable[str] = (),
        drop_facts: Iterable[str] = (),
    ) -> "Scenario":
        """Start in another state, with another goal, or with changed facts and values."""
        scope = Scope(self.domain, self.problem.objects)
        facts = set(self.problem.facts)
        values = dict(self.problem.values)
        if state is not None:
            old, old_numbers = split_state(self.start)
            new, numbers = split_state(state)
            facts = (facts - old) | new
            values = {
                term: value for term, value in values.items() if term not in old_numbers
            } | numbers
        for text in drop_facts:
            group = read_group(text, "drop_facts")
            if group.head == "=":
                values.pop(scope.value(group)[0], None)
            else:
                facts.discard(scope.ground_atom(group))
        for text in add_facts:
            group = read_group(text, "add_facts")
            if group.head == "=":
                values.update([scope.value(group)])
            else:
                facts.add(scope.ground_atom(group))
        problem = replace(self.problem, facts=frozenset(facts), values=values)
        if goal.strip():
            group = read_group(goal, "goal")
            formula = scope.formula(group.group(1) if group.head == ":goal" else group)
            problem = replace(problem, goal=formula)
        return self._in(problem)

    def with_news(
        self,
        sentence: str,
        add_facts: Iterable[str] = (),
        drop_facts: Iterable[str] = (),
        name: str = "news",
    ) -> "Scenario":
        """Changed facts and values that people may not have seen: a feature of that name, until
        the change is undone. There is none if the change is to the state alone."""
        check_printable(sentence, "news")
        changed = self.changed(None, "", add_facts, drop_facts)
        edits = undoing(self.models, changed.problem)
        # What only undoes earlier news brings the world back to what everyone else believes.
        undone = {
            (edit.subject, edit.value)
            for feature in self.features
            if feature.is_news
            for edit in feature.unaware
        }
        edits = tuple(
            edit
            for edit in edits
            if (edit.subject, changed.problem.values.get(edit.subject)) not in undone
        )
        if not edits:
            return changed
        if name in changed.prior.features or len(changed.features) >= MAX_FEATURES:
            raise InputError(f"news needs a new name, and under {MAX_FEATURES} features beside it.")
        news = Feature(name, " ".join(sentence.split()), self.settings.slip, edits, is_news=True)
        return self._in(changed.problem, (*changed.features, news))

    def _in(self, problem: Problem, features: tuple[Feature, ...] | None = None) -> "Scenario":
        features = (
            still_news(self.features, self.problem, problem) if features is None else features
        )
        names = tuple(feature.name for feature in features)
        prior = self.prior
        if names != prior.features:
            new = Belief.from_chances({feature.name: feature.prior for feature in features})
            prior = Mind(prior.parts).belief(new)
        return replace(self, problem=problem, features=features, prior=prior)

    def apply(self, state: State, action: str) -> State:
        """The state after the robot's action. Raises InputError where it cannot do it."""
        return stepping.priced_step(self.models, state, action)[0]

    def walk(
        self, actions: Iterable[str], start: State | None = None, *, to_goal: bool = True
    ) -> list[State]:
        """The start, and the state after each action. Raises InputError unless that is a plan."""
        return self.priced_walk(actions, start, to_goal=to_goal)[0]

    def priced_walk(
        self, actions: Iterable[str], start: State | None = None, *, to_goal: bool = True
    ) -> tuple[list[State], list[float]]:
        """As `walk`, and the cost of each action."""
        states = [self.start if start is None else start]
        costs = []
        for number, action in enumerate(actions, 1):
            try:
                state, cost = stepping.priced_step(self.models, states[-1], action)
            except InputError as error:
                raise InputError(f"step {number}: {error}") from None
            states.append(state)
            costs.append(cost)
        if to_goal and not self.is_goal(states[-1]):
            raise InputError(
                f"after its {len(states) - 1} steps the plan has not reached the goal."
            )
        return states, costs

    def is_goal(self, state: State) -> bool:
        return stepping.is_goal(self.models, state)

    def duration(self, state: State, action: str) -> float:
        """How long the robot's action takes; 0 if it is not durative."""
        return stepping.duration(self.models, state, action)

    def say(self, action: str) -> str:
        """An action in words for people: its phrase, or else its own words."""
        name, *arguments = atom_of(action_text(action))
        if name not in self.phrases or name not in self.models.schemas:
            return " ".join([name, *(self.phrases.get(word, word) for word in arguments)])
        return self.filled(self.phrases[name], self.models.schemas[name].parameters, arguments)

    def filled(self, template: str, parameters: Parameters, arguments: Sequence[str]) -> str:
        """A user's text, with the phrase of each parameter's object in its place."""
        names = (parameter[1:] for parameter, _ in parameters)
        words = (self.phrases.get(argument, argument) for argument in arguments)
        return self.language.filled(template, dict(zip(names, words, strict=False)))

    def phrase_of(self, name: str) -> str:
        """An object, as it stands in a sentence of the catalogue.

        Where the actions' phrases supply its article, as in "drive to the {to}", it gets that.
        """
        phrase = self.phrases.get(name, name)
        kinds = self.domain.kinds_of(self.problem.objects.get(name, ()))
        article = next((word for kind, word in self._articles.items() if kind in kinds), "")
        if not article or self.language.has_article(phrase):
            return phrase
        return f"{article} {phrase}"

    def label_of(self, name: str) -> str:
        """An object, as it is written on a map."""
        return self.language.without_article(self.phrases.get(name, name))

    @cached_property
    def _articles(self) -> dict[str, str]:
        """By type, the article that an action's phrase puts before objects of it."""
        articles: dict[str, str] = {}
        for name, action in self.domain.actions.items():
            by_parameter = self.language.articles_in(self.phrases.get(name, ""))
            for parameter, kinds in action.parameters:
                if parameter[1:] in by_parameter:
                    articles |= dict.fromkeys(kinds, by_parameter[parameter[1:]])
        return articles
