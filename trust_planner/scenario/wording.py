"""Facts and conditions in the scenario's own phrases."""

from trust_planner.scenario.features import filled_in
from trust_planner.scenario.pddl.syntax import Atom, Formula, Junction, Literal
from trust_planner.scenario.scenario import Scenario


def say_condition(scenario: Scenario, formula: Formula, *, holds: bool) -> str:
    """A clause that says that a ground formula holds, or does not. Empty if it has no words."""
    if isinstance(formula, Literal):
        return _say_fact(scenario, formula.atom, formula.positive == holds)
    if not isinstance(formula, Junction):
        return ""
    clauses = [say_condition(scenario, part, holds=holds) for part in formula.parts]
    conjunction = " and " if formula.every == holds else " or "
    return conjunction.join(clauses) if all(clauses) else ""


def _say_fact(scenario: Scenario, atom: Atom, is_true: bool) -> str:
    predicate, *arguments = atom
    if predicate not in scenario.domain.predicates:
        return ""
    words = [scenario.phrases.get(argument, argument) for argument in arguments]
    parameters = [name[1:] for name, _ in scenario.domain.predicates[predicate]]
    given = dict(zip(parameters, words, strict=True))
    if not is_true and f"not {predicate}" in scenario.phrases:
        return filled_in(scenario.phrases[f"not {predicate}"], given)
    # The phrase of an action or an object of the same name is no clause.
    is_ambiguous = predicate in scenario.domain.actions or predicate in scenario.problem.objects
    if predicate in scenario.phrases and not is_ambiguous:
        clause = filled_in(scenario.phrases[predicate], given)
        return clause if is_true else f"it is not so that {clause}"
    mark = predicate.replace("-", " ").replace("_", " ")
    subject = " and ".join(words) or "I"
    verb = {0: "am", 1: "is"}.get(len(words), "are")
    return f'{subject} {verb} {"marked" if is_true else "not marked"} "{mark}"'
