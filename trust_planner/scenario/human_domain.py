"""Features from a second domain: each way in which it differs from the robot's becomes one."""

import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from itertools import count
from typing import Any

from trust_planner.errors import InputError
from trust_planner.scenario.features import Edit, Feature
from trust_planner.scenario.pddl.metric import cost_functions, priced_actions
from trust_planner.scenario.pddl.syntax import (
    TRUE,
    Action,
    Arithmetic,
    Domain,
    Effect,
    Formula,
    Literal,
    Problem,
    Quantity,
    text_of,
)

_DESCRIPTIONS = {
    "drop_precondition": "To {action}, I need {what}.",
    "add_precondition": "To {action}, I do not need {what}.",
    "drop_effect": "When I {action}, the result is {what}.",
    "add_effect": "When I {action}, the result is not {what}.",
}


def differences(robot: Domain, human: Domain, problem: Problem, source: str) -> list[Feature]:
    robot, human = (
        replace(domain, actions=priced_actions(domain, problem)) for domain in (robot, human)
    )
    costs = cost_functions(problem)
    if human.derivations != robot.derivations:
        raise InputError(f"{source}: its derived predicates differ from the robot's. Match them.")
    features: dict[str, Feature] = {}
    for words, description, edit in _edits(robot, human, costs, source):
        stem = re.sub(r"[\W_]+", "_", words).strip("_")
        name = next(name for name in _numbered(stem) if name not in features)
        features[name] = Feature(name, description, 0.5, (replace(edit, place=source),))
    return list(features.values())


def _numbered(stem: str) -> Iterator[str]:
    """Names for features whose words are the same. Stored beliefs rely on this very order."""
    yield stem
    yield f"{stem}_2"
    for number in count(4):
        yield f"{stem}_{number}"


def _edits(
    robot: Domain, human: Domain, costs: set[str], source: str
) -> Iterator[tuple[str, str, Edit]]:
    for name, robots in robot.actions.items():
        if name not in human.actions:
            yield f"can {name}", f"I can {name}.", Edit("remove", name)
            continue
        theirs = _in_own_names(human.actions[name], robots, source)
        mine, others = (
            [
                *version.effects,
                *(update for update in version.updates if update.term[0] not in costs),
            ]
            for version in (robots, theirs)
        )
        parts: dict[str, list[Any]] = {
            "drop_precondition": [
                need for need in robots.preconditions if need not in theirs.preconditions
            ],
            "add_precondition": [
                need for need in theirs.preconditions if need not in robots.preconditions
            ],
            "drop_effect": [effect for effect in mine if effect not in others],
            "add_effect": [effect for effect in others if effect not in mine],
        }
        for kind, subjects in parts.items():
            verb = "needs" if kind.endswith("precondition") else "makes"
            for subject in dict.fromkeys(subjects):
                what = _words(subject)
                yield (
                    f"{name} {'never ' if kind.startswith('add') else ''}{verb} {what}",
                    _DESCRIPTIONS[kind].format(action=name, what=f"'{what}'"),
                    Edit(kind, name, subject),
                )
        if robots.cost != theirs.cost:
            description = f"To {name} costs me {_amount(robots.cost)}, not {_amount(theirs.cost)}."
            yield f"{name} cost", description, Edit("cost", name, value=theirs.cost)
    for name, action in human.actions.items():
        if name not in robot.actions:
            yield f"cannot {name}", f"I cannot {name}.", Edit("add_action", name, action)


def _in_own_names(theirs: Action, robots: Action, source: str) -> Action:
    if [types for _, types in theirs.parameters] != [types for _, types in robots.parameters]:
        raise InputError(
            f"{source}: '{robots.name}' has other parameters than in the robot's domain. "
            "Give both the same types, in the same order."
        )
    names = {
        their_name: our_name
        for (their_name, _), (our_name, _) in zip(theirs.parameters, robots.parameters, strict=True)
    }

    def renamed(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(renamed, part))
        if is_dataclass(part) and not isinstance(part, type):
            return replace(
                part, **{field.name: renamed(getattr(part, field.name)) for field in fields(part)}
            )
        return names.get(part, part)

    action: Action = renamed(theirs)
    return action


def _words(subject: Formula | Effect) -> str:
    if isinstance(subject, Effect):
        when = "" if subject.condition == TRUE else f" if {_words(subject.condition)}"
        return _words(subject.literal) + when
    text = re.sub(r"[()]", "", str(subject)) if isinstance(subject, Literal) else str(subject)
    return text.replace("?", "")


def _amount(cost: Quantity) -> str:
    if isinstance(cost, Arithmetic):
        return f" {cost.operator} ".join(map(_amount, cost.operands)) or "0"
    return text_of(cost).replace("?", "") if isinstance(cost, tuple) else f"{cost:g}"
