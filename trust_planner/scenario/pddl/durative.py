"""Durative actions, read as steps that run one after another."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from trust_planner.scenario.pddl.expressions import Scope, unsupported
from trust_planner.scenario.pddl.sexpr import Group
from trust_planner.scenario.pddl.syntax import (
    TRUE,
    Action,
    Effect,
    Formula,
    Literal,
    Quantity,
    Update,
    conjuncts,
    literals,
)

_TIMES = (["at", "start"], ["at", "end"], ["over", "all"])
_END = "Move it to the end."


def is_timed(group: Group) -> bool:
    return len(group) == 3 and group[:2] in _TIMES and isinstance(group[2], Group)


def untimed(group: Group) -> Group:
    """The expression without its `at start`, `at end` or `over all`."""
    inner = Group(group.source, group.line)
    inner.extend(untimed(item) if isinstance(item, Group) else item for item in group)
    return inner.group(2) if is_timed(group) else inner


def read_durative(action: Group, parts: Mapping[str, Group], scope: Scope) -> Action:
    duration = _duration(action, parts, scope)
    scopes = {early: replace(scope, duration=duration, early=early) for early in (True, False)}
    effects: list[Effect] = []
    updates: list[Update] = []
    for early, group in _phases(parts.get(":effect")):
        for result in scopes[early].effects(group):
            if not early:
                _refuse_if_changed_at_start(result.condition, effects, group)
            if isinstance(result, Effect):
                effects.append(replace(result, early=early))
            elif early and (result.condition != TRUE or result.variables):
                raise unsupported(group, "numeric effects at start under 'when' or 'forall'", _END)
            else:
                updates.append(replace(result, early=early))
    at_start = [effect for effect in effects if effect.early]
    certain = {effect.literal for effect in at_start if effect.condition == TRUE}
    preconditions: list[Formula] = []
    for early, group in _phases(parts.get(":condition")):
        for condition in conjuncts(scopes[early].formula(group)):
            if not early and condition in certain:
                continue
            if not early and isinstance(condition, Literal) and condition.negated in certain:
                raise group.error(
                    f"'{action.word(1)}' needs {condition} after its own start has undone it, so "
                    "another action must run meanwhile. Concurrency is not supported."
                )
            if not early and not isinstance(condition, Literal):
                _refuse_if_changed_at_start(condition, at_start, group)
            preconditions.append(condition)
    own = tuple(preconditions), tuple(effects), tuple(updates)
    return Action(action.word(1), scope.variables, *own, duration)


def needed_meanwhile(actions: Mapping[str, Action], places: Mapping[str, Group]) -> dict[str, str]:
    """Find predicates that an action needs, but that are made true only while another runs."""
    lasting = set()
    passing = {}
    for action in actions.values():
        undone = {e.literal.negated for e in action.effects if not e.early}
        for effect in action.effects:
            if effect.literal.positive and effect.early and effect.literal in undone:
                passing[effect.literal.atom[0]] = action.name
            elif effect.literal.positive:
                lasting.add(effect.literal.atom[0])
    refusals = {}
    for action in actions.values():
        for need in action.preconditions:
            name = need.atom[0] if isinstance(need, Literal) and need.positive else ""
            if name in passing and name not in lasting:
                message = (
                    f"'{action.name}' needs {need}, which holds only while '{passing[name]}' runs. "
                    "Concurrency is not supported: join the two into one action."
                )
                refusals[name] = str(places[action.name].error(message))
    return refusals


def _phases(group: Group | None) -> list[tuple[bool, Group]]:
    """Each timed part with whether it is at the start, those at the start first."""

    def walk(part: Group) -> Iterator[tuple[bool, Group]]:
        if not part or part.head == "and":
            for inner in part.groups():
                yield from walk(inner)
        elif part.head in ("forall", "when") and "(at start " in str(part[-1]):
            if "(at end " in str(part[-1]) or "(over all " in str(part[-1]):
                raise unsupported(part, f"'{part.head}'s that span two times", "Split it in two.")
            yield True, untimed(part)
        else:
            yield part[:2] == ["at", "start"] and is_timed(part), untimed(part)

    return sorted(walk(group), key=lambda phase: not phase[0]) if group else []


def _refuse_if_changed_at_start(formula: Formula, effects: list[Effect], group: Group) -> None:
    changed = {effect.literal.atom[0] for effect in effects if effect.early}
    if any(literal.atom[0] in changed for literal in literals(formula)):
        raise unsupported(
            group, "compound conditions on what the action's own start changes", "Test it at start."
        )


def _duration(action: Group, parts: Mapping[str, Group], scope: Scope) -> Quantity:
    if ":duration" not in parts:
        raise action.error(f"'{action.word(1)}' has no :duration. Add (= ?duration 5).")
    given = parts[":duration"]
    for bound in given.groups() if given.head == "and" else [given]:
        # With nothing to wait for, a step takes the least time that it may.
        if len(bound) == 3 and bound[:2] in (["=", "?duration"], [">=", "?duration"]):
            return scope.quantity(bound, 2)
    raise unsupported(given, "durations without a least value", "Write (= ?duration 5).")
