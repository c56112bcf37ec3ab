"""Reading a PDDL domain and problem. Sections may come in any order."""

from collections import defaultdict

from trust_planner.deadline import check_time
from trust_planner.errors import InputError, suggest
from trust_planner.scenario.pddl.durative import needed_meanwhile, read_durative
from trust_planner.scenario.pddl.expressions import (
    TOTAL_COST,
    Scope,
    read_typed_list,
    read_variables,
    unsupported,
)
from trust_planner.scenario.pddl.metric import read_metric
from trust_planner.scenario.pddl.sexpr import Group, read_groups
from trust_planner.scenario.pddl.syntax import (
    Action,
    Atom,
    Derivation,
    Domain,
    Effect,
    Parameters,
    Problem,
    Update,
    conjuncts,
    literals,
    text_of,
)
from trust_planner.scenario.pddl.terminal import is_script, script_sections

_SECTIONS = {
    "domain": ":requirements :types :constants :predicates :functions :derived :action "
    ":durative-action",
    "problem": ":domain :requirements :objects :init :goal :metric :length",
}
_ACTION_PARTS = {
    ":action": (":parameters", ":precondition", ":effect"),
    ":durative-action": (":parameters", ":duration", ":condition", ":effect"),
}
_REFUSED = {":constraints": "constraints", ":process": "processes", ":event": "events"}


def read_domain(text: str, source: str, *others: tuple[str, str]) -> Domain:
    """With the texts and sources of other files, their union, as PlanSys2 makes it."""
    names = []
    sections = defaultdict[str, list[Group]](list)
    for file in (text, source), *others:
        name, found_sections = _definition(*file, "domain")
        names.append(name)
        for title, groups in found_sections.items():
            sections[title] += groups
    domain = Domain("_".join(dict.fromkeys(names)))
    for section in sections[":types"]:
        for kind, parents in read_typed_list(section, 1):
            domain.supertypes.setdefault(kind, set()).update(parents)
            for parent in parents:
                domain.supertypes.setdefault(parent, set())
    domain.constants = _objects(sections[":constants"], domain)
    for section in sections[":predicates"]:
        for group in section.groups():
            _declare(domain.predicates, group, domain)
    domain.functions[TOTAL_COST] = ()
    for section in sections[":functions"]:
        for item in section:
            if isinstance(item, Group):
                _declare(domain.functions, item, domain)
    scope = Scope(domain, domain.constants)
    _read_derivations(sections[":derived"], scope)
    _read_actions(sections[":action"] + sections[":durative-action"], scope)
    return domain


def read_problem(text: str, source: str, domain: Domain) -> Problem:
    if is_script(text):
        sections = script_sections(text, source)
        if not sections[":goal"]:
            raise InputError(f"{source}: the script sets no goal. Add a line `set goal (and ...)`.")
    else:
        _, sections = _definition(text, source, "problem")
    scope = Scope(domain, _objects(sections[":objects"], domain))
    facts: set[Atom] = set()
    values: dict[Atom, float] = {}
    for group in (group for section in sections[":init"] for group in _init_entries(section)):
        check_time()
        if group.head == "=":
            term, value = scope.value(group)
            if values.setdefault(term, value) != value:
                raise group.error(f"{text_of(term)} is given two different values. Keep one.")
        elif group.head == "at" and isinstance(group[-1], Group):
            raise unsupported(group, "timed initial literals", "Plan again when it happens.")
        elif group.head == "not":
            scope.formula(group)  # what is not listed is false anyway
        else:
            facts.add(scope.ground_atom(group))
    metric = read_metric(sections[":metric"][-1], scope, values) if sections[":metric"] else {}
    if len(sections[":goal"]) != 1:
        raise InputError(f"{source}: a problem needs exactly one (:goal ...).")
    goal = sections[":goal"][0]
    if len(goal) > 2:
        raise goal.error("the goal has several parts. Put them in one (and ...).")
    for predicate, refusal in domain.only_meanwhile.items():
        if all(fact[0] != predicate for fact in facts):
            raise InputError(refusal)
    return Problem(scope.objects, frozenset(facts), values, scope.formula(goal.group(1)), metric)


def _definition(text: str, source: str, kind: str) -> tuple[str, dict[str, list[Group]]]:
    top = read_groups(text, source)
    found = [item for item in top if isinstance(item, Group) and item.head == "define"]
    if len(found) != 1:
        raise top.error(f"expected one (define ({kind} NAME) ...), but found {len(found)}.")
    for item in top:
        if isinstance(item, Group) and item.head not in ("define", "in-package"):
            raise item.error(f"{item.brief} is outside (define ...). Look above for a spare ')'.")
    title = found[0].group(1)
    if title.head != kind:
        raise title.error(f"expected a {kind}, but found {title.brief}. Are the files swapped?")
    known = _SECTIONS[kind].split()
    sections: dict[str, list[Group]] = defaultdict(list)
    for section in found[0].groups(2):
        if section.head in _REFUSED:
            raise unsupported(section, _REFUSED[section.head], "Leave it out.")
        if section.head not in known:
            raise section.error(f"unknown section '{section.head}'. {suggest(section.head, known)}")
        sections[section.head].append(section)
    return title.word(1), sections


def _init_entries(section: Group) -> list[Group]:
    entries = section.groups()
    return entries[0].groups() if len(entries) == 1 and entries[0].head == "and" else entries


def _objects(sections: list[Group], domain: Domain) -> dict[str, tuple[str, ...]]:
    objects = dict(domain.constants)
    for section in sections:
        for name, types in read_typed_list(section, 1, domain):
            known = objects.setdefault(name, types)
            if known == types or domain.kinds_of(known).issuperset(types):
                continue
            if not domain.kinds_of(types).issuperset(known):
                both = f"{' or '.join(known)} and {' or '.join(types)}"
                raise section.error(f"'{name}' is declared as both {both}. Rename one.")
            objects[name] = types
    return objects


def _declare(declared: dict[str, Parameters], group: Group, domain: Domain) -> None:
    parameters = read_typed_list(group, 1, domain)
    known = declared.setdefault(group.word(0), parameters)
    if [types for _, types in known] != [types for _, types in parameters]:
        raise group.error(f"'{group.head}' is declared twice, with other parameters. Rename one.")


def _read_derivations(groups: list[Group], scope: Scope) -> None:
    domain = scope.domain
    for group in groups:
        group.expect(2)
        head = group.group(1)
        parameters = read_variables(head, 1, domain)
        if len(domain.predicates.setdefault(head.word(0), parameters)) != len(parameters):
            raise head.error(f"{head.brief} has other parameters than under :predicates.")
        body = scope.within(parameters).formula(group.group(2))
        domain.derivations.setdefault(head.word(0), []).append(Derivation(parameters, body))
    strata = dict.fromkeys(domain.derivations, 0)
    domain.strata = strata
    for _ in range(len(strata) + 1):
        check_time()
        before = dict(strata)
        for name, derivations in domain.derivations.items():
            for used in (literal for rule in derivations for literal in literals(rule.body)):
                if used.atom[0] in strata:
                    strata[name] = max(strata[name], strata[used.atom[0]] + (not used.positive))
        if strata == before:
            return
    raise groups[0].error("a derived predicate depends on its own negation. Break the circle.")


def _read_actions(groups: list[Group], scope: Scope) -> None:
    domain = scope.domain
    places = {}
    for group in groups:
        check_time()
        name = group.word(1)
        if name in places:
            raise group.error(f"the action '{name}' is defined twice. Rename one.")
        places[name] = group
        known = _ACTION_PARTS[group.head]
        parts = {}
        for index in range(2, len(group), 2):
            if (key := group.word(index)) not in known or key in parts:
                raise group.error(f"unexpected '{key}' in '{name}'. {suggest(key, known)}")
            parts[key] = group.group(index + 1)
        given = parts.get(":parameters")
        inner = scope.within(read_variables(given, 0, domain) if given else ())
        if group.head == ":action":
            domain.actions[name] = _instant_action(name, parts, inner)
        else:
            domain.actions[name] = read_durative(group, parts, inner)
    domain.only_meanwhile = needed_meanwhile(domain.actions, places)


def _instant_action(name: str, parts: dict[str, Group], scope: Scope) -> Action:
    given = parts.get(":precondition")
    results = list(scope.effects(parts[":effect"])) if ":effect" in parts else []
    return Action(
        name,
        scope.variables,
        conjuncts(scope.formula(given)) if given else (),
        tuple(result for result in results if isinstance(result, Effect)),
        tuple(result for result in results if isinstance(result, Update)),
    )
