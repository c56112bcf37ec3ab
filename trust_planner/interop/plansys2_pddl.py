"""Rewriting PDDL for PlanSys2, whose parser takes less than the standard has.

PlanSys2 only checks conditions and applies effects. Costs are the planner's business, so they are
left out of its copy.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from trust_planner.errors import InputError
from trust_planner.files import read_text
from trust_planner.scenario.pddl.expressions import TOTAL_COST
from trust_planner.scenario.pddl.sexpr import Group, read_groups
from trust_planner.scenario.pddl.syntax import Atom, text_of, value_text
from trust_planner.scenario.pddl.terminal import is_script
from trust_planner.scenario.scenario import Scenario

REQUIREMENTS = (
    "(:requirements :strips :typing :adl :negative-preconditions :disjunctive-preconditions "
    ":existential-preconditions :equality :derived-predicates :fluents :durative-actions)"
)
"""Its parser stops at any name that it does not know, such as :action-costs."""
_UNSUPPORTED = {
    "forall": "Write out the objects, or use `not` and `exists`.",
    "when": "Split the action into one for each case.",
    "either": "Give those types a common supertype.",
}


def write_for_plansys2(sources: Sequence[str], folder: Path) -> list[Path]:
    """Write a copy of each domain or problem file into the folder, and return their paths."""
    texts = [for_plansys2(read_text(Path(source)), source) for source in sources]
    names = [Path(source).name for source in sources]
    if len(set(names)) < len(names):
        names = [f"{number}-{name}" for number, name in enumerate(names, 1)]
    paths = [folder / name for name in names]
    if {path.resolve() for path in paths} & {Path(source).resolve() for source in sources}:
        raise InputError(f"{folder} holds the original files. Name another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}.") from None
    return paths


def for_plansys2(text: str, source: str) -> str:
    """Of a domain or a problem. Raises InputError for what PlanSys2 has no way to say."""
    if is_script(text):
        return text  # it is for PlanSys2's terminal already
    definition = _definition(text, source)
    title = definition.group(1)
    lines = [f"(define {title}"]
    negated = set()
    if title.head == "domain":
        lines.append(REQUIREMENTS)
        negated = _negated_predicates(definition)
    for section in definition.groups(2):
        lines += _section_lines(section, negated)
    return "\n".join([*lines, ")\n"])


def with_metric(problem: str, scenario: Scenario) -> str:
    """PlanSys2's problems have no metric, so they get the scenario's."""
    metric = scenario.problem.metric
    if not metric or is_script(problem):
        return problem
    definition = _definition(problem, "PlanSys2's problem")
    sections = definition.groups(2)
    if any(section.head == ":metric" for section in sections):
        return problem
    for section in sections:
        if section.head == ":init":
            section += _missing_values(section, metric)
    terms = " ".join(f"(* {weight!r} {text_of(term)})" for term, weight in metric.items())
    return f"{str(definition)[:-1]} (:metric minimize (+ 0 {terms})))"


def _missing_values(init: Group, terms: Iterable[Atom]) -> list[str]:
    given = {str(entry[1]) for entry in init.groups() if entry.head == "="}
    missing = [term for term in terms if text_of(term) not in given and term != ("total-time",)]
    return [value_text(term, 0.0) for term in missing]


def _definition(text: str, source: str) -> Group:
    top = read_groups(text, source)
    for item in top:
        if isinstance(item, Group) and item.head == "define":
            return item
    raise top.error("expected (define ...), and found none.")


def _negated_predicates(domain: Group) -> set[str]:
    """Those of which some action needs a fact not to hold."""
    actions = [section for section in domain.groups(2) if section.head == ":action"]
    conditions = [
        condition
        for action in actions
        for condition in _conjuncts(_parts_of(action).get(":precondition"))
    ]
    return {condition.group(1).head for condition in conditions if condition.head == "not"}


def _section_lines(section: Group, negated: set[str]) -> Iterator[str]:
    if section.head in (":requirements", ":metric"):
        return
    if section.head in (":predicates", ":functions", ":init"):
        # It joins domains line by line, and reads no `- number` after a function.
        entries = [item for item in section[1:] if isinstance(item, Group) and not _is_cost(item)]
        if entries or section.head == ":init":
            yield from (f"({section.head}", *map(_rewritten, entries), ")")
    elif section.head == ":action":
        yield from _durative_lines(section, negated)
    else:
        yield _rewritten(section)


def _durative_lines(action: Group, negated: set[str]) -> Iterator[str]:
    """PlanSys2 keeps two steps apart only if one's `at start` effects break the other's conditions.

    Left as it is, a plain action would have the robot drive off while it is still unloading. So
    each effect that can break a condition comes at the start: a deletion, or adding a fact of a
    `negated` predicate.
    """
    parts = _parts_of(action)
    effects = [effect for effect in _conjuncts(parts.get(":effect")) if not _is_cost(effect)]
    early = [effect for effect in effects if effect.head == "not" or effect.head in negated]
    changed_early = {(effect.group(1) if effect.head == "not" else effect).head for effect in early}
    timed_conditions = []
    for condition in _conjuncts(parts.get(":precondition")):
        phase = "at start" if _heads(condition) & changed_early else "over all"
        timed_conditions.append(f"({phase} {_rewritten(condition)})")
    timed_effects = [
        f"({'at start' if effect in early else 'at end'} {_rewritten(effect)})"
        for effect in effects
    ]
    yield f"(:durative-action {action.word(1)}"
    yield f"  :parameters {_rewritten(parts.get(':parameters', '()'))}"
    yield "  :duration (= ?duration 1)"
    yield f"  :condition (and {' '.join(timed_conditions)})"
    yield f"  :effect (and {' '.join(timed_effects)}))"


def _parts_of(action: Group) -> dict[str, Group]:
    return {action.word(index): action.group(index + 1) for index in range(2, len(action), 2)}


def _conjuncts(group: Group | None) -> list[Group]:
    if not group:
        return []
    if group.head != "and":
        return [group]
    return [conjunct for part in group.groups() for conjunct in _conjuncts(part)]


def _heads(group: Group) -> set[str]:
    """The predicates in a formula, among the other words that open a bracket."""
    inner = [item for item in group if isinstance(item, Group)]
    return {group.head}.union(*map(_heads, inner))


def _rewritten(item: Group | str) -> str:
    if isinstance(item, str):
        return item
    if item.head in _UNSUPPORTED:
        raise item.error(f"PlanSys2 cannot carry out '{item.head}'. {_UNSUPPORTED[item.head]}")
    if _is_cost(item):
        return "(and)"
    if item.head == "imply":
        return f"(or (not {_rewritten(item[1])}) {_rewritten(item[2])})"
    parts = [part for part in item if item.head != "and" or not _is_cost(part)]
    return f"({' '.join(map(_rewritten, parts))})"


def _is_cost(item: Group | str) -> bool:
    """Whether it declares, sets or increases the total cost."""
    if isinstance(item, str) or not item:
        return False
    if item[:2] in (["at", "start"], ["at", "end"]):
        return _is_cost(item[-1])
    return item.head == TOTAL_COST or (item.head in ("=", "increase") and item[1] == [TOTAL_COST])
