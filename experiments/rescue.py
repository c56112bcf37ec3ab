"""Table I: the order in which each strategy collects the valuables."""

from common import EXAMPLES, publish, published_plans, table

import trust_planner as tp

PAPER = {"optimal": "C D A B", "explicable": "D C A B", "active": "C D B A"}


def run():
    rows = []
    for name, plan in published_plans(tp.Planner(tp.load_scenario(EXAMPLES / "rescue"))).items():
        order = " ".join(step.arguments[0].upper() for step in plan.steps if step.name == "collect")
        rows.append([name, PAPER[name], order, f"{plan.cost:g}", f"{plan.explicability:.3f}"])
    publish("rescue", table(["strategy", "paper", "ours", "cost", "explicability"], rows))
