"""Features: things about the robot that a person may not know, as edits to its model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from trust_planner.deadline import check_time
from trust_planner.errors import InputError, suggest
from trust_planner.language.placeholders import filled_in
from trust_planner.scenario.grounding.bindings import join
from trust_planner.scenario.pddl.durative import untimed
from trust_planner.scenario.pddl.expressions import Scope
from trust_planner.scenario.pddl.metric import cost_functions
from trust_planner.scenario.pddl.sexpr import Group, read_group, read_groups
from trust_planner.scenario.pddl.syntax import (
    Action,
    Domain,
    Effect,
    Literal,
    Problem,
    Update,
    conjuncts,
    literals,
    text_of,
)

MAX_FEATURES = 256
ACTION_EDITS = ("drop_precondition", "add_precondition", "drop_effect", "add_effect", "cost")
WORLD_EDITS = ("drop_fact", "add_fact", "set_value")
_VARIABLE = re.compile(r"\?([^\s()]+)")


@dataclass(frozen=True)
class Edit:
    """One change. `subject` is the formula, effect, fact or term; `value` a cost or a number."""

    kind: str
    action: str = ""
    subject: Any = None
    value: Any = None
    place: str = ""

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}")


@dataclass(frozen=True)
class Feature:
    name: str
    description: str
    prior: float
    unaware: tuple[Edit, ...]
    """What turns the robot's model into that of someone who does not know this."""
    is_news: bool = False


def matching(pattern: Group, scope: Scope, problem: Problem) -> list[dict[str, str]]:
    """For each fact of the problem that is like `(slow ?a ?b)`, its objects by `a` and `b`."""
    names = [word for word in pattern[1:] if isinstance(word, str) and word.startswith("?")]
    atom = scope.within(tuple((name, ("object",)) for name in names)).atom(pattern)
    facts = sorted(fact for fact in problem.facts if fact[0] == atom[0])
    rows = join(dict.fromkeys(names, problem.objects), [(atom, facts)], "for_each")
    if not rows:
        raise pattern.error(f"the problem has no fact like {pattern}. Check it, or remove this.")
    return [
        dict(zip((name[1:] for name in dict.fromkeys(names)), row, strict=True)) for row in rows
    ]


def read_edits(
    entry: Mapping[str, Any], place: str, scope: Scope, objects: Mapping[str, str]
) -> list[Edit]:
    """Read one entry under `unaware`, which may hold several edits of one action."""
    action = str(entry.get("action", "")).strip().lower()
    actions = scope.domain.actions
    if action and action not in actions:
        raise InputError(f"{place}: unknown action '{action}'. {suggest(action, actions)}")
    edits = []
    for kind, given in entry.items():
        if kind == "action":
            continue
        if (kind in WORLD_EDITS) == bool(action):
            remedy = "takes no 'action'. Give it its own '-'" if action else "needs an 'action'"
            raise InputError(f"{place}: '{kind}' {remedy}.")
        inner = scope
        if action:
            inner = replace(
                scope.within(actions[action].parameters), duration=actions[action].duration
            )
        texts = given if isinstance(given, list) else [given]
        for marked in map(str, texts):
            # In an action's edit, ?name is the action's own parameter.
            if objects and not action:
                marked = _VARIABLE.sub(r"{\1}", marked)
            edits += _read_edit(Edit(kind, action, place=place), filled_in(marked, objects), inner)
    if not edits:
        kinds = ", ".join((*ACTION_EDITS, "remove", *WORLD_EDITS))
        raise InputError(f"{place}: this edit changes nothing. Add one of {kinds}.")
    return edits


def _read_edit(edit: Edit, text: str, scope: Scope) -> list[Edit]:
    if edit.kind == "remove":
        return [edit]
    if edit.kind == "cost":
        top = read_groups(text, edit.place, numbered=False)
        if len(top) != 1:
            raise edit.error("a cost is a number, or a function term such as (metres ?a ?b).")
        return [replace(edit, value=scope.quantity(top, 0))]
    timed = read_group(text, edit.place)
    group = untimed(timed)
    if edit.kind == "set_value":
        term, value = scope.value(group)
        return [replace(edit, subject=term, value=value)]
    if edit.kind.endswith("_fact"):
        return [replace(edit, subject=scope.ground_atom(group))]
    if edit.kind.endswith("_precondition"):
        formula = scope.formula(group)
        preconditions = scope.domain.actions[edit.action].preconditions
        same = [need for need in preconditions if str(need) in map(str, conjuncts(formula))]
        numeric = edit.kind.startswith("drop") and not any(literals(formula))
        return [replace(edit, subject=subject) for subject in (numeric and same) or [formula]]
    effects = list(scope.effects(group))
    if len(effects) != 1:
        raise edit.error(f"'{edit.kind}' takes one literal, or one effect on a number.")
    effect = replace(effects[0], early=timed[:2] == ["at", "start"])
    if edit.kind == "add_effect":
        return [replace(edit, subject=effect)]
    action = scope.domain.actions[edit.action]
    matches = [
        result for result in (*action.effects, *action.updates) if _text(result) == _text(effect)
    ]
    return [replace(edit, subject=match) for match in matches or [effect]]


def changing_names(domain: Domain, features: Sequence[Feature]) -> tuple[frozenset[str], ...]:
    """The predicates, and the functions, that an action changes in some model."""
    edits = [edit for feature in features for edit in feature.unaware]
    actions = [
        *domain.actions.values(),
        *(edit.subject for edit in edits if edit.kind == "add_action"),
    ]
    results = [result for action in actions for result in (*action.effects, *action.updates)]
    results += (edit.subject for edit in edits if edit.kind == "add_effect")
    predicates = frozenset(
        result.literal.atom[0] for result in results if isinstance(result, Effect)
    )
    return predicates, frozenset(result.term[0] for result in results if isinstance(result, Update))


def check_features(features: Sequence[Feature], domain: Domain, problem: Problem) -> None:
    """Refuse edits that contradict each other, or that match nothing in the scenario's files."""
    alike: dict[object, list[tuple[str, Edit]]] = {}
    for feature in features:
        for edit in feature.unaware:
            alike.setdefault(_topic(edit), []).append((feature.name, edit))
    for edits in alike.values():
        for (name, edit), (other_name, other) in combinations(edits, 2):
            check_time()
            if _contradict(edit, other):
                names = f"features '{name}' and '{other_name}'"
                who = f"edits of '{name}'" if name == other_name else names
                raise other.error(
                    f"the {who} contradict each other: '{other.kind}' here, and '{edit.kind}' "
                    f"at {edit.place}. Keep one of the two."
                )
    changing = changing_names(domain, features)
    for feature in features:
        for edit in feature.unaware:
            if edit.kind in WORLD_EDITS:
                _check_world_edit(edit, feature, problem, changing)
            elif edit.kind in ACTION_EDITS:
                _check_action_edit(edit, domain.actions[edit.action], problem)


def may_define_values(feature: Feature) -> bool:
    """Whether the feature can open a way that the robot lacks, which then needs a cost."""
    opening = ("add_fact", "drop_precondition", "cost")
    return feature.is_news or any(edit.kind in opening for edit in feature.unaware)


def _text(part: object) -> str:
    return str(part.literal if isinstance(part, Effect) else part)


def _literal(edit: Edit) -> Any:
    return edit.subject.literal if isinstance(edit.subject, Effect) else edit.subject


def _topic(edit: Edit) -> object:
    subject = _literal(edit)
    about = subject.atom if isinstance(subject, Literal) else subject
    return edit.action, edit.kind.rpartition("_")[2], about


def _contradict(one: Edit, other: Edit) -> bool:
    if _literal(one) == _literal(other):
        return (one.kind, one.value) != (other.kind, other.value)
    return one.kind == other.kind and one.kind.startswith("add_")


def _check_action_edit(edit: Edit, action: Action, problem: Problem) -> None:
    if edit.kind == "cost":
        return
    verb, part = edit.kind.split("_")
    parts = (*action.effects, *action.updates) if part == "effect" else action.preconditions
    if isinstance(edit.subject, Update) and edit.subject.term[0] in cost_functions(problem):
        raise edit.error(f"'{edit.kind}' cannot change a cost. Use 'cost'.")
    if verb == "drop" and edit.subject not in parts:
        hint = suggest(_text(edit.subject), map(_text, parts))
        raise edit.error(f"'{action.name}' has no {part} {_literal(edit)}. {hint}")
    if verb == "add" and edit.subject in parts:
        raise edit.error(f"'{action.name}' has the {part} {_literal(edit)} already. Remove this.")


def _check_world_edit(
    edit: Edit, feature: Feature, problem: Problem, changing: tuple[frozenset[str], ...]
) -> None:
    atom = edit.subject
    text = text_of(edit.subject)
    if atom[0] in changing[edit.kind == "set_value"]:
        raise edit.error(
            f"actions change '{atom[0]}', and people see the true state. "
            f"'{edit.kind}' is for what no action changes."
        )
    if edit.kind == "set_value":
        if atom not in problem.values and not may_define_values(feature):
            hint = suggest(text, map(text_of, problem.values))
            raise edit.error(f"the problem gives {text} no value to change. {hint}")
    elif edit.kind == "drop_fact" and atom not in problem.facts:
        hint = suggest(text, (text_of(fact) for fact in problem.facts if fact[0] == atom[0]))
        raise edit.error(f"the problem has no fact {text} to drop. {hint}")
    elif edit.kind == "add_fact" and atom in problem.facts:
        raise edit.error(f"the problem has the fact {text} already. Remove this edit.")
