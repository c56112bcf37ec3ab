"""One offline page that shows the four plans, and why the chosen one won."""

import math
from collections.abc import Mapping
from pathlib import Path

from trust_planner.errors import InputError
from trust_planner.execution.mapping_file import load_mapping, mapping_beside
from trust_planner.planning.plan import Plan
from trust_planner.planning.planner import Planner
from trust_planner.reports.output import write_output
from trust_planner.reports.page import render_page
from trust_planner.reports.plan_charts import (
    COLOURS,
    belief_chart,
    loss_chart,
    routes_chart,
    trade_chart,
)
from trust_planner.reports.plan_steps import Learned, learning_along, step_groups
from trust_planner.reports.plan_text import BY_LEGS_NOTE, moving_features, sentences
from trust_planner.scenario.scenario import Scenario

_MOST_LINES = 10
_AIMS = {
    "optimal": "The cheapest plan, whatever anyone thinks of it.",
    "explicable": "The best plan for a person who never learns from what they see.",
    "active": "The best plan for a person who learns from each step.",
    "spoken": "The route and the words that surprise the least, for what they cost.",
}


def write_plan_page(path: Path, plans: Mapping[str, Plan], chosen: str, planner: Planner) -> None:
    winner = plans[chosen]
    scenario = planner.scenario
    scored = {name: plan for name, plan in plans.items() if plan.objective is not None}
    weight = 0.0
    verdicts = []
    why_chart = None
    if winner.cost and winner.objective is not None and winner.explicability is not None:
        weight = (winner.explicability - winner.objective) / winner.cost
    others = [plan for name, plan in scored.items() if name != chosen]
    if winner.watchers:
        verdicts = [BY_LEGS_NOTE]
    elif chosen == "spoken" and chosen in scored:
        verdicts = [_verdict_on_loss(winner, plan) for plan in others]
        why_chart = loss_chart(scored, scenario.settings.sentence_price)
    elif chosen in scored:
        silent = {name: plan for name, plan in scored.items() if name != "spoken"}
        verdicts = [_verdict(winner, plan) for plan in others if plan.strategy in silent]
        why_chart = trade_chart(silent, winner, weight)
    learning = {name: learning_along(plan, planner) for name, plan in scored.items()}
    moving = moving_features(list(plans.values()))
    learning_chart = None
    if scored and moving:
        learning_chart = belief_chart(learning, _most_moved(learning, moving))
    routes, no_routes = _routes(plans, scenario)
    page = render_page(
        "plan.html",
        title=f"The {chosen} plan for {scenario.name}",
        plans=plans,
        runs=step_groups(plans, chosen),
        chosen=chosen,
        scenario=scenario,
        aims=_AIMS,
        colours=COLOURS,
        cost_weight=weight,
        sentences=sentences,
        verdicts=verdicts,
        why_chart=why_chart,
        routes=routes,
        no_routes=no_routes,
        learning=learning,
        moving=moving,
        belief_chart=learning_chart,
    )
    write_output(path, page, scenario.files)


def _routes(plans: Mapping[str, Plan], scenario: Scenario) -> tuple[bytes | None, str]:
    """The picture, or else why a mapping that is there gives none."""
    file = mapping_beside(scenario.files[0]) if scenario.files else None
    if not (file and file.exists()):
        return None, ""
    try:
        mapping = load_mapping(file, scenario).laid_out()
        return routes_chart(plans, mapping, scenario.phrases) if mapping.places else None, ""
    except InputError as error:  # it may be for another problem
        return None, str(error)


def _most_moved(learning: Mapping[str, list[Learned]], features: list[str]) -> list[str]:
    def span(name: str) -> float:
        chances = [moment.knows[name] for moments in learning.values() for moment in moments]
        return max(chances) - min(chances)

    most = sorted(features, key=span, reverse=True)[:_MOST_LINES]
    return [name for name in features if name in most]


def _verdict_on_loss(winner: Plan, other: Plan) -> str:
    dearer = 0 if math.isclose(other.cost, winner.cost) else other.cost - winner.cost
    cost = f"costs {abs(dearer):.4g} {'more' if dearer > 0 else 'less'}"
    route = "takes the same steps" if other.actions == winner.actions else "costs the same"
    return (
        f"The {other.strategy} plan {cost if dearer else route}. Without its reasons, "
        f"its surprise is {other.surprise:.2f} and its loss {other.loss:.2f}."
    )


def _verdict(winner: Plan, other: Plan) -> str:
    """How another plan measures up to the chosen one."""
    if (other.actions, other.statements) == (winner.actions, winner.statements):
        return f"The {other.strategy} plan is the same plan."
    dearer = 0 if math.isclose(other.cost, winner.cost) else other.cost - winner.cost
    clearer = (other.explicability or 0) - (winner.explicability or 0)
    ahead = (other.objective or 0) - (winner.objective or 0)
    cost = f"costs {abs(dearer):.4g} {'more' if dearer > 0 else 'less'}"
    text = (
        f"The {other.strategy} plan {cost if dearer else 'costs the same'}, and its "
        f"explicability is {abs(clearer):.3f} {'higher' if clearer > 0 else 'lower'}. "
    )
    if abs(ahead) < 1e-9:
        return text + "On balance the two tie."
    if dearer:
        text += f"That difference in cost is worth {abs(clearer - ahead):.3f}. "
    text += f"On balance it is {abs(ahead):.3f} {'better' if ahead > 0 else 'worse'}"
    if ahead > 0 and len(other.statements) > len(winner.statements):
        return text + ", before the price of its extra statements."
    return text + (f", but the {winner.strategy} plan was asked for." if ahead > 0 else ".")
