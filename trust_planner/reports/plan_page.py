"""One offline page that shows the three plans, and why the chosen one won."""

import math
from collections.abc import Mapping
from pathlib import Path

from trust_planner.planning.plan import Plan
from trust_planner.reports.page import render_page, write_output
from trust_planner.reports.plan_charts import COLOURS, belief_chart, trade_chart
from trust_planner.scenario.scenario import Scenario

_AIMS = {
    "optimal": "The cheapest plan, whatever anyone thinks of it.",
    "explicable": "The best plan for a person who never learns from what they see.",
    "active": "The best plan for a person who learns from each step.",
    "spoken": "The route and the words that surprise the least, for what they cost.",
}


def write_plan_page(path: Path, plans: Mapping[str, Plan], chosen: str, scenario: Scenario) -> None:
    winner = plans[chosen]
    scored = {name: plan for name, plan in plans.items() if plan.objective is not None}
    weight = 0.0
    if winner.cost and winner.objective is not None and winner.explicability is not None:
        weight = (winner.explicability - winner.objective) / winner.cost
    page = render_page(
        "plan.html",
        title=f"The {chosen} plan for {scenario.name}",
        plans=plans,
        chosen=chosen,
        scenario=scenario,
        aims=_AIMS,
        colours=COLOURS,
        cost_weight=weight,
        verdicts=[_verdict(winner, plan) for name, plan in scored.items() if name != chosen]
        if chosen in scored
        else [],
        belief_chart=belief_chart(scored) if scored and scenario.features else None,
        trade_chart=trade_chart(scored, winner, weight) if chosen in scored else None,
    )
    write_output(path, page)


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
