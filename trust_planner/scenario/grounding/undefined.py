"""Numbers without a value. As in PDDL, no action can read or increase one until it is assigned."""

from collections.abc import Collection
from dataclasses import replace

from trust_planner.scenario.grounding.grounder import GroundUpdate, Operator, Rule, Signed
from trust_planner.scenario.grounding.model_sets import ALL
from trust_planner.scenario.grounding.numbers import as_sum
from trust_planner.scenario.grounding.task import HAS_VALUE, GroundTask
from trust_planner.scenario.pddl.syntax import Atom


def terms_read(update: GroundUpdate) -> list[Atom]:
    """The numbers that must have a value for this effect to be defined."""
    terms = [term for term, _ in as_sum(update.amount).terms]
    return terms if update.assigns else [update.term, *terms]


def numbers_in_effects(task: GroundTask) -> set[Atom]:
    """The numbers that some effect needs a value of."""
    updates = (update for operator in task.operators for update in operator.updates)
    return {term for update in updates for term in terms_read(update)}


def with_undefined(task: GroundTask, terms: Collection[Atom]) -> GroundTask:
    """The task with a fact for each of these numbers, which says that it has got a value."""
    if not terms:
        return task
    facts = task.facts.copy()
    rules = task.rules.copy()
    top_stratum = len(task.models.domain.strata)

    def new_fact(atom: Atom) -> Signed:
        facts.append(atom)
        return 2 * (len(facts) - 1)

    has_value = {term: new_fact((HAS_VALUE, *term)) for term in sorted(terms)}

    def precondition(update: GroundUpdate, term: Atom) -> Signed:
        if not update.condition:
            return has_value[term]
        # A conditional effect needs the value only where it takes place.
        head = new_fact(("", str(len(facts))))
        for way in (has_value[term], *(literal ^ 1 for literal in update.condition)):
            rules.append(Rule(top_stratum + 1, head >> 1, (way,), ALL))
        return head

    def rewritten(operator: Operator) -> Operator:
        preconditions = list(operator.preconditions)
        effects = list(operator.effects)
        for update in operator.updates:
            for term in terms_read(update):
                if term in has_value:
                    preconditions.append(precondition(update, term))
            if update.assigns and update.term in has_value:
                effects.append((update.condition, has_value[update.term]))
        return operator._replace(preconditions=tuple(preconditions), effects=tuple(effects))

    operators = [rewritten(operator) for operator in task.operators]
    return replace(task, facts=facts, operators=operators, rules=rules)
