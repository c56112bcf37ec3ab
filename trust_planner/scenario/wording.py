"""Facts and conditions in the scenario's own phrases."""

from trust_planner.scenario.pddl.syntax import Atom, Formula, Junction, Literal
from trust_planner.scenario.scenario import Scenario


def say_condition(scenario: Scenario, formula: Formula, *, holds: bool) -> str:
    """A clause that says that a ground formula holds, or does not. Empty if it has no words."""
    if isinstance(formula, Literal):
        return _say_fact(scenario, formula.atom, formula.positive == holds)
    if not isinstance(formula, Junction):
        return ""
    clauses = [say_condition(scenario, part, holds=holds) for part in formula.parts]
    if not all(clauses):
        return ""
    return scenario.language.listed(clauses, "standard" if formula.every == holds else "or")


def has_phrase(scenario: Scenario, literal: Literal) -> bool:
    """Whether the scenario has words of its own to say that it holds."""
    predicate = literal.atom[0]
    is_negated = not literal.positive and f"not {predicate}" in scenario.phrases
    return is_negated or _has_clause(scenario, predicate)


def _has_clause(scenario: Scenario, predicate: str) -> bool:
    """The phrase of an action or an object of the same name is no clause."""
    is_ambiguous = predicate in scenario.domain.actions or predicate in scenario.problem.objects
    return predicate in scenario.phrases and not is_ambiguous


def _say_fact(scenario: Scenario, atom: Atom, is_true: bool) -> str:
    predicate, *arguments = atom
    language = scenario.language
    if predicate not in scenario.domain.predicates:
        return ""
    parameters = scenario.domain.predicates[predicate]
    if not is_true and f"not {predicate}" in scenario.phrases:
        return scenario.filled(scenario.phrases[f"not {predicate}"], parameters, arguments)
    if _has_clause(scenario, predicate):
        clause = scenario.filled(scenario.phrases[predicate], parameters, arguments)
        return clause if is_true else language.phrase("fact_false", fact=clause)
    count = {0: "self", 1: "one"}.get(len(arguments), "several")
    return language.phrase(
        f"marked_{count}" if is_true else f"unmarked_{count}",
        subject=language.listed([scenario.phrase_of(name) for name in arguments]),
        mark=predicate.replace("-", " ").replace("_", " "),
    )
