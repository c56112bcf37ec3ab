"""A scenario's check-up for a terminal."""

from trust_planner.planning.checkup import Checkup, FeatureEffect
from trust_planner.policies.explanation import counted
from trust_planner.reports.columns import aligned

_MOST_LISTED = 8


def checkup_text(checkup: Checkup) -> str:
    lines = [
        f"{checkup.scenario}: {checkup.ground_actions:,} ground actions, "
        f"{counted(len(checkup.features), 'feature')}, {counted(checkup.models, 'model')}"
    ]
    if checkup.least_cost is not None:
        lines.append(
            f"The least cost is {checkup.least_cost:g}. Rationality is "
            f"{checkup.rationality:.3g}, and the cost weight {checkup.cost_weight:.3g}."
        )
    if checkup.features:
        rows = [
            [name, f"{effect.prior:.2f}", _verdict(effect, checkup.stops)]
            for name, effect in checkup.features.items()
        ]
        lines += ["", *aligned([["feature", "prior", "changes what a person expects"], *rows])]
    if stuck := checkup.stuck_models:
        lines += [
            "",
            f"The goal is out of reach in {len(stuck):,} of the models, which hold "
            f"{checkup.stuck_weight:.0%} of the prior. Every step surprises a person who knows:",
            *(f"  {', '.join(known) or 'none of the features'}" for known in stuck[:_MOST_LISTED]),
        ]
        if len(stuck) > _MOST_LISTED:
            lines.append("  ...")
    if checkup.suggested_moves:
        lines += [
            "",
            "If people see only a part of an errand, add this to the scenario (docs/corridor.md):",
            f"  moves: [{', '.join(checkup.suggested_moves)}]",
        ]
    for warning in checkup.warnings:
        lines += ["", f"Warning: {warning}"]
    return "\n".join(lines)


def _verdict(effect: FeatureEffect, stops: int | None) -> str:
    if effect.changes_expectations:
        return f"yes: the chance of {effect.action} by {effect.change:.2g}"
    if effect.changes_expectations is None:
        return "not known: the time ran out"
    if not effect.bears_on_moves:
        return "no: it is about no move, so `spoken` never says it"
    if stops is not None:
        return f"no, on no way to the site's {counted(stops, 'stop')}, as things stand"
    return "no, in none of the states that plans pass"
