"""Features: things about the robot that a person may not know, as edits to its model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from trust_planner.deadline import check_time
from trust_planner.errors import InputError, suggest
from trust_planner.scenario.pddl.durative import untimed
from trust_planner.scenario.pddl.expressions import Scope
from trust_planner.scenario.pddl.sexpr import read_group, read_groups
from trust_planner.scenario.pddl.syntax import Action, Domain, Effect, Literal, Problem, text_of

MAX_FEATURES = 14
ACTION_EDITS = ("drop_precondition", "add_precondition", "drop_effect", "add_effect", "cost")
WORLD_EDITS = ("drop_fact", "add_fact", "set_value")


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


def read_edits(entry: Mapping[str, Any], place: str, scope: Scope) -> list[Edit]:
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
        inner = scope.within(actions[action].parameters) if action else scope
        for text in given if isinstance(given, list) else [given]:
            edits += _read_edit(Edit(kind, action, place=place), str(text), inner)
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
        return [replace(edit, subject=scope.formula(group))]
    effects = list(scope.effects(group))
    if len(effects) != 1 or not isinstance(effects[0], Effect):
        raise edit.error(f"'{edit.kind}' takes one literal. To change a cost, use 'cost'.")
    effect = replace(effects[0], early=timed[:2] == ["at", "start"])
    if edit.kind == "add_effect":
        return [replace(edit, subject=effect)]
    own = scope.domain.actions[edit.action].effects
    matches = [other for other in own if other.literal == effect.literal]
    return [replace(edit, subject=match) for match in matches or [effect]]


def changing_predicates(domain: Domain, features: Sequence[Feature]) -> frozenset[str]:
    """The predicates that an action changes in some model."""
    effects = [effect for action in domain.actions.values() for effect in action.effects]
    for edit in (edit for feature in features for edit in feature.unaware):
        if edit.kind == "add_effect":
            effects.append(edit.subject)
        elif edit.kind == "add_action":
            effects.extend(edit.subject.effects)
    return frozenset(effect.literal.atom[0] for effect in effects)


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
    changing = changing_predicates(domain, features)
    for feature in features:
        for edit in feature.unaware:
            if edit.kind in WORLD_EDITS:
                _check_world_edit(edit, feature, problem, changing)
            elif edit.kind in ACTION_EDITS:
                _check_action_edit(edit, domain.actions[edit.action])


def may_define_values(feature: Feature) -> bool:
    """Whether the feature can open a way that the robot lacks, which then needs a cost."""
    return any(edit.kind in ("add_fact", "drop_precondition", "cost") for edit in feature.unaware)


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


def _check_action_edit(edit: Edit, action: Action) -> None:
    if edit.kind == "cost":
        return
    verb, part = edit.kind.split("_")
    own = action.effects if part == "effect" else action.preconditions
    if verb == "drop" and edit.subject not in own:
        texts = [str(item.literal if isinstance(item, Effect) else item) for item in own]
        hint = suggest(str(_literal(edit)), texts)
        raise edit.error(f"'{action.name}' has no {part} {_literal(edit)}. {hint}")
    if verb == "add" and edit.subject in own:
        raise edit.error(f"'{action.name}' has the {part} {_literal(edit)} already. Remove this.")


def _check_world_edit(
    edit: Edit, feature: Feature, problem: Problem, changing: frozenset[str]
) -> None:
    atom, text = edit.subject, text_of(edit.subject)
    if edit.kind == "set_value":
        if atom not in problem.values and not may_define_values(feature):
            hint = suggest(text, map(text_of, problem.values))
            raise edit.error(f"the problem gives {text} no value to change. {hint}")
    elif atom[0] in changing:
        raise edit.error(
            f"actions change '{atom[0]}', and people see the true state. "
            f"'{edit.kind}' is for predicates that no action changes."
        )
    elif edit.kind == "drop_fact" and atom not in problem.facts:
        hint = suggest(text, (text_of(fact) for fact in problem.facts if fact[0] == atom[0]))
        raise edit.error(f"the problem has no fact {text} to drop. {hint}")
    elif edit.kind == "add_fact" and atom in problem.facts:
        raise edit.error(f"the problem has the fact {text} already. Remove this edit.")
