"""Durative actions, read as steps that run one after another."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from trust_planner.errors import InputError
from trust_planner.scenario.pddl.expressions import AT_START, Scope, unsupported
from trust_planner.scenario.pddl.sexpr import Group
from trust_planner.scenario.pddl.syntax import (
    TRUE,
    Action,
    Arithmetic,
    Comparison,
    Effect,
    Formula,
    Literal,
    Quantity,
    Update,
    conjuncts,
    leaves,
    literals,
    text_of,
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
    duration, limits = _least_duration(action, parts, scope)
    is_free = not _has_fixed_duration(parts[":duration"])
    if is_free and "?duration" in str(parts.get(":condition")):
        raise _free_duration_error(action, "its condition")
    scopes = {early: replace(scope, duration=duration, early=early) for early in (True, False)}
    effects: list[Effect] = []
    updates: list[Update] = []
    for early, group in _phases(parts.get(":effect")):
        for result in scopes[early].effects(group):
            if not early:
                _refuse_if_changed_at_start(result.condition, effects, group)
            if is_free and any(map(_reads_duration, _sides(result.condition))):
                raise _free_duration_error(action, "the condition of an effect")
            if is_free and isinstance(result, Update) and _reads_duration(result.amount):
                # The least duration is the best only if nothing depends on this number.
                error = _free_duration_error(action, text_of(result.term))
                scope.domain.set_by_free_duration[result.term[0]] = str(error)
            if isinstance(result, Effect):
                effects.append(replace(result, early=early))
            elif early and (result.condition != TRUE or result.variables):
                raise unsupported(group, "numeric effects at start under 'when' or 'forall'", _END)
            else:
                updates.append(replace(result, early=early))
    at_start = [effect for effect in effects if effect.early]
    certain = {effect.literal for effect in at_start if effect.condition == TRUE}
    preconditions: list[Formula] = list(limits)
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
    return Action(
        action.word(1),
        scope.variables,
        tuple(preconditions),
        tuple(effects),
        tuple(updates),
        duration,
    )


def needed_meanwhile(actions: Mapping[str, Action], places: Mapping[str, Group]) -> dict[str, str]:
    """Find predicates that an action needs, but that are made true only while another runs."""
    lasting = set()
    passing = {}
    for action in actions.values():
        undone = {effect.literal.negated for effect in action.effects if not effect.early}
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


def _least_duration(
    action: Group, parts: Mapping[str, Group], scope: Scope
) -> tuple[Quantity, list[Comparison]]:
    """With nothing to wait for, a step takes the least time that it may.

    Also returns the preconditions under which that time meets the other bounds.
    """
    if ":duration" not in parts:
        raise action.error(f"'{action.word(1)}' has no :duration. Add (= ?duration 5).")
    given = parts[":duration"]
    bounds: dict[str, list[Quantity]] = {"=": [], ">=": [], "<=": []}
    for bound in _bounds(given):
        if len(bound) != 3 or bound.head not in bounds or bound[1] != "?duration":
            raise unsupported(bound, "such bounds on a duration", "Write (= ?duration 5).")
        bounds[bound.head].append(scope.quantity(bound, 2))
    if not bounds["="] and len(bounds[">="]) != 1:
        raise unsupported(given, "durations without one least value", "Write (= ?duration 5).")
    least, *lower = bounds["="] + bounds[">="]
    upper = bounds["="][1:] + bounds["<="]
    ordered = [(bound, least) for bound in lower] + [(least, bound) for bound in upper]
    limits = [
        Comparison("<=", shorter, longer)
        for shorter, longer in ordered
        if not (isinstance(shorter, float) and isinstance(longer, float) and shorter <= longer)
    ]
    return least, limits


def _bounds(duration: Group) -> list[Group]:
    return list(duration.groups()) if duration.head == "and" else [duration]


def _has_fixed_duration(duration: Group) -> bool:
    bounds = _bounds(duration)
    is_pinned = len(bounds) > 1 and len({str(bound[2]) for bound in bounds}) == 1
    return is_pinned or any(bound.head == "=" for bound in bounds)


def _sides(condition: Formula) -> Iterator[Quantity]:
    for leaf in leaves(condition):
        if isinstance(leaf, Comparison):
            yield leaf.left
            yield leaf.right


def _reads_duration(quantity: Quantity) -> bool:
    if not isinstance(quantity, Arithmetic):
        return False
    return quantity.operator == AT_START or any(map(_reads_duration, quantity.operands))


def _free_duration_error(action: Group, dependent: str) -> InputError:
    return action.error(
        f"'{action.word(1)}' has a variable duration, and {dependent} depends on it. Choosing "
        "a duration is not supported. Fix it, as in (= ?duration 5) or "
        "(= ?duration (/ (- 100 (battery)) 10)), or write an action for each length."
    )
