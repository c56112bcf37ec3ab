"""Where people ask "why not" and no feature explains it: a feature that would, ready to paste."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import yaml

from trust_planner.belief.belief import Belief
from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.questions.blockers import Blocker, fewest_blockers, with_facts
from trust_planner.questions.foils import FoilRequest, Solve, find_foil
from trust_planner.scenario.features import Feature, check_features, read_edits
from trust_planner.scenario.grounding.bindings import binding_of, fill
from trust_planner.scenario.pddl.expressions import Scope
from trust_planner.scenario.pddl.syntax import atom_of, terms_in, text_of, value_text
from trust_planner.scenario.scenario import Scenario
from trust_planner.scenario.wording import say_condition

_PRIOR = 0.2  # people keep asking, so few of them know
_COST_SHARES = (1.0, 0.75, 0.5, 0.25, 0.05)
"""Of the true costs, that people may believe in. The nearest to the truth that explains it wins."""

Entry = dict[str, Any]
"""One under a feature's `unaware`."""


def proposed_feature(base: Scenario, change: str, solve: Solve, deadline: Deadline) -> str:
    """YAML for under `features`, from an open question's `change`.

    It has been tried: someone who lacks it expects the foil. Empty if no such feature is found,
    or the scenario has changed so that the question no longer fits.
    """
    with suppress(InputError, LookupError, TypeError, ValueError):
        data = json.loads(change)
        request = FoilRequest.from_text(data["request"])
        scenario = base.changed(goal=data["goal"])
        foil = find_foil(scenario, request, solve, deadline)
        if foil.features or (foil.extra_cost is not None and foil.extra_cost <= 0):
            return ""
        name = _free_name(scenario, request)
        for description, entries in _candidates(scenario, request, solve, deadline):
            if _explains(scenario, name, entries, request, solve, deadline):
                feature = {"description": description, "prior": _PRIOR, "unaware": entries}
                text = yaml.safe_dump(
                    {name: feature}, sort_keys=False, allow_unicode=True, width=999
                )
                return "".join(f"  {line}\n" for line in text.splitlines())
    return ""


def _candidates(
    scenario: Scenario, request: FoilRequest, solve: Solve, deadline: Deadline
) -> Iterator[tuple[str, list[Entry]]]:
    """Not knowing of the facts in the way; and, if that is not enough, taking the way for short."""
    blockers = fewest_blockers(scenario, request.start, request.change.needed)
    remedies = [blocker.remedy(scenario) for blocker in blockers]
    unblocked = with_facts(scenario, remedies)
    foil = find_foil(unblocked, replace(request, needs_reason=False), solve, deadline)
    if foil.actions is None:
        return
    facts = [
        {"add_fact" if fact.positive else "drop_fact": text_of(fact.atom)} for fact in remedies
    ]
    (pattern,) = request.change.needed
    step = next(step for step in foil.actions if pattern.matches(scenario, step))
    # Whoever goes to a place leaves it again, and both ways may seem short.
    ways = [
        each for each in foil.actions if each == step or set(pattern.names) & set(atom_of(each))
    ]
    sentences = [_fact_sentence(scenario, blocker) for blocker in blockers]
    for share in _COST_SHARES:
        if share == 1 and facts:
            yield " ".join(sentences), facts
        elif share < 1 and (costs := _lower_costs(scenario, ways, share, not pattern.names)):
            effort = scenario.language.sentence("ask_more_than_it_seems", action=scenario.say(step))
            yield " ".join([*sentences, effort]), facts + costs


def _lower_costs(
    scenario: Scenario, steps: list[str], share: float, is_action: bool
) -> list[Entry]:
    """A fixed cost is that of all the action's steps, so it changes only if that was asked."""
    entries: list[Entry] = []
    values = scenario.problem.values
    for step in dict.fromkeys(steps):
        name, *arguments = atom_of(step)
        schema = scenario.models.schemas[name]
        cost = next(cost for cost, models in schema.costs.items() if models.has_robot)
        binding = binding_of(schema.parameters, tuple(arguments))
        for term in (fill(term, binding) for term in terms_in(cost)):
            if term in values and term[0] not in scenario.models.numbers:
                entries.append(
                    {"set_value": value_text(term, float(f"{share * values[term]:.3g}"))}
                )
        if is_action and isinstance(cost, int | float):
            entries.append({"action": name, "cost": float(f"{share * cost:.3g}")})
    return entries


def _explains(
    scenario: Scenario,
    name: str,
    entries: list[Entry],
    request: FoilRequest,
    solve: Solve,
    deadline: Deadline,
) -> bool:
    """It is read and checked as the scenario file's own features are."""
    scope = Scope(scenario.domain, scenario.problem.objects)
    edits = [edit for entry in entries for edit in read_edits(entry, name, scope, {})]
    feature = Feature(name, "", _PRIOR, tuple(edits))
    check_features([*scenario.features, feature], scenario.domain, scenario.problem)
    alone = replace(scenario, features=(feature,), prior=Belief.from_chances({name: _PRIOR}))
    return find_foil(alone, request, solve, deadline).features == (name,)


def _fact_sentence(scenario: Scenario, blocker: Blocker) -> str:
    fact = say_condition(scenario, blocker.formula(scenario), holds=False)
    return scenario.language.sentence("obstacle", fact=fact)


def _free_name(scenario: Scenario, request: FoilRequest) -> str:
    (pattern,) = request.change.needed
    asked = (*pattern.names, *pattern.places, *pattern.actions)[0]
    name = "why_not_" + re.sub(r"\W", "_", asked)
    while name in scenario.prior.features:
        name += "_"
    return name
