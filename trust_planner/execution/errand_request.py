"""An errand as it is asked for: a goal with its own objects and facts, or one of a site's kinds."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from trust_planner.errors import InputError, suggest
from trust_planner.files import check_printable
from trust_planner.language.placeholders import filled_in
from trust_planner.scenario.errand_kinds import ErrandKind, ErrandObject, objects_of_type
from trust_planner.scenario.pddl.sexpr import read_group
from trust_planner.scenario.scenario import Scenario

MAX_CHARACTERS = 100_000
MAX_OBJECTS = 50
MAX_PHRASE_LENGTH = 200


@dataclass(frozen=True)
class ErrandRequest:
    goal: str = ""
    objects: tuple[ErrandObject, ...] = ()
    add_facts: tuple[str, ...] = ()
    drop_facts: tuple[str, ...] = ()
    kind: str = ""
    """In place of all the above."""
    arguments: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "ErrandRequest":
        return cls(
            goal=data["goal"],
            objects=tuple(ErrandObject(*row) for row in data["objects"]),
            add_facts=tuple(data["add_facts"]),
            drop_facts=tuple(data["drop_facts"]),
            kind=data["kind"],
            arguments=data["arguments"],
        )

    def normalised(self, scenario: Scenario) -> "ErrandRequest":
        """Spelt so that the same request compares equal. A goal of one word may be a kind."""
        phrases = [*self.arguments.values(), *(brought.phrase for brought in self.objects)]
        names = [self.kind, *self.arguments, *(brought.name for brought in self.objects)]
        if sum(map(len, [self.goal, *self.add_facts, *self.drop_facts])) > MAX_CHARACTERS:
            raise InputError(f"a goal and its facts have up to {MAX_CHARACTERS:,} characters.")
        if len(phrases) > MAX_OBJECTS or max(map(len, phrases + names)) > MAX_PHRASE_LENGTH:
            raise InputError(
                f"an errand has up to {MAX_OBJECTS} objects or arguments, each of up to "
                f"{MAX_PHRASE_LENGTH} characters."
            )
        goal = self.goal.strip().lower()
        kind = self.kind.strip().lower()
        if not kind and (self.arguments or _names_a_kind(goal, scenario)):
            kind = goal
            goal = ""
        if kind and (goal or self.objects or self.add_facts or self.drop_facts):
            raise InputError("a kind has its own goal, objects and facts. Give only its arguments.")
        if goal:
            group = read_group(goal, "goal")
            goal = str(group.group(1) if group.head == ":goal" else group)
        arguments = {
            name.strip().lower(): " ".join(unicodedata.normalize("NFC", text).split())
            for name, text in self.arguments.items()
        }
        return replace(self, goal=goal, kind=kind, arguments=arguments)

    def resolved(self, scenario: Scenario, reserved: frozenset[str]) -> "ErrandRequest":
        """Checked, and with what its kind stands for. Other errands bring the `reserved` names."""
        request = _of_kind(self, scenario, reserved) if self.kind else self
        for name in sorted(reserved.intersection(brought.name for brought in request.objects)):
            raise InputError(f"another open errand brings '{name}'. Give this one another name.")
        with_objects = scenario.with_objects(request.objects)
        with_objects.changed(None, request.goal, request.add_facts, request.drop_facts)
        return request


def _names_a_kind(goal: str, scenario: Scenario) -> bool:
    """A goal may leave out its brackets, so a predicate's name is a goal unless a kind has it."""
    if goal in scenario.errand_kinds:
        return True
    is_one_word = bool(re.fullmatch(r"[\w-]+", goal))
    return is_one_word and bool(scenario.errand_kinds) and goal not in scenario.domain.predicates


def _of_kind(request: ErrandRequest, scenario: Scenario, reserved: frozenset[str]) -> ErrandRequest:
    kinds = scenario.errand_kinds
    if request.kind not in kinds:
        hint = suggest(request.kind, kinds) if kinds else "Name some under `errands`."
        raise InputError(f"the scenario has no kind of errand '{request.kind}'. {hint}")
    kind = kinds[request.kind]
    for name in sorted(request.arguments.keys() - kind.parameters.keys()):
        raise InputError(f"'{request.kind}' has no --{name}. {suggest(name, kind.parameters)}")
    given = {name: text for name, text in request.arguments.items() if text}
    usual = _usual_arguments(kind, given, scenario)
    objects: list[ErrandObject] = []
    names: dict[str, str] = {}
    for name, parameter in kind.parameters.items():
        text = given.get(name) or usual.get(name) or parameter.default
        if not text:
            raise InputError(f"'{request.kind}' needs --{name}.")
        check_printable(text, f"--{name}")
        known = _objects_by_words(scenario, parameter.type)
        match = known.get(text.lower())
        if parameter.is_new:
            names[name] = _new_name(match or text, scenario, reserved.union(names.values()))
            phrase = scenario.phrases.get(match, match) if match else text
            site = scenario.site
            is_public = (parameter.is_public or match in site.public) and match not in site.private
            objects.append(ErrandObject(names[name], parameter.type, phrase, is_public))
        elif match:
            names[name] = match
        else:
            raise InputError(f"--{name}: '{text}' is no {parameter.type}. {suggest(text, known)}")
    return replace(
        request,
        goal=str(read_group(filled_in(kind.goal, names), "goal")),
        objects=tuple(objects),
        add_facts=tuple(filled_in(fact, names) for fact in kind.add_facts),
        drop_facts=tuple(filled_in(fact, names) for fact in kind.drop_facts),
    )


def _objects_by_words(scenario: Scenario, kind: str) -> dict[str, str]:
    """By name, and by a phrase that only one of them has, with or without its article."""
    names = objects_of_type(scenario.domain, scenario.problem, kind)
    having: dict[str, set[str]] = {}
    for name in names:
        for words in (scenario.phrase_of(name), scenario.label_of(name)):
            having.setdefault(words.lower(), set()).add(name)
    by_phrase = {words: min(found) for words, found in having.items() if len(found) == 1}
    return by_phrase | {name: name for name in names}


def _usual_arguments(
    kind: ErrandKind, given: Mapping[str, str], scenario: Scenario
) -> dict[str, str]:
    """For a new object that is called like a declared one: what the problem says of that one."""
    variables = {name: f"?{name}" for name in kind.parameters}
    declared = {}
    for name, text in given.items():
        parameter = kind.parameters[name]
        match = _objects_by_words(scenario, parameter.type).get(text.lower())
        if parameter.is_new and match:
            declared[name] = match
    usual: dict[str, str] = {}
    for template in kind.add_facts:
        pattern = tuple(map(str, read_group(filled_in(template, variables | declared), "facts")))
        if set(declared.values()).isdisjoint(pattern):
            continue
        facts = [fact for fact in scenario.problem.facts if _matches(pattern, fact)]
        if len(facts) == 1:
            pairs = zip(pattern, facts[0], strict=True)
            usual |= {word[1:]: name for word, name in pairs if word.startswith("?")}
    return usual


def _matches(pattern: tuple[str, ...], fact: tuple[str, ...]) -> bool:
    pairs = zip(pattern, fact, strict=False)
    return len(pattern) == len(fact) and all(word[0] == "?" or word == name for word, name in pairs)


def _new_name(words: str, scenario: Scenario, reserved: frozenset[str]) -> str:
    stem = re.sub(r"[\W_]+", "-", scenario.language.without_article(words).lower()).strip("-")
    if not stem[:1].isalpha():
        stem = f"n{stem}"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not (name in reserved or scenario.has_name(name)))
