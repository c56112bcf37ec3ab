"""Plans for a terminal."""

from collections.abc import Mapping
from itertools import zip_longest

from trust_planner.planning.plan import Plan
from trust_planner.reports.columns import aligned, figure
from trust_planner.scenario.scenario import Scenario


def plan_text(plan: Plan, scenario: Scenario) -> str:
    lines = [f"The {plan.strategy} plan for {scenario.name}", ""]
    lines += _sayings("Before it starts, the robot says:", plan.statements, after=[""])
    header, *rows = aligned(
        [["", "action", "cost", "expectedness", "explicability"]]
        + [
            [str(n), s.action, f"{s.cost:g}", figure(s.expectedness, 2), figure(s.explicability, 2)]
            for n, s in enumerate(plan.steps, 1)
        ],
        right=(0, 2, 3, 4),
    )
    lines.append(header if plan.steps else "The goal holds already, so there is nothing to do.")
    for row, step in zip(rows, plan.steps, strict=True):
        lines += [row, f'      "{step.reason}"'] if step.reason else [row]
    lines += [
        "",
        f"Cost {plan.cost:g}, explicability {figure(plan.explicability)}, "
        f"objective {figure(plan.objective)} ({_certainty(plan)}, {plan.seconds:.2f} s)",
    ]
    if scenario.features and plan.explicability is not None:
        before = plan.belief_before.knows
        chances = [[name, f"{before[name]:.2f}", f"{now:.2f}"] for name, now in plan.knows.items()]
        lines += ["", *aligned([["The person knows", "before", "after"], *chances], right=(1, 2))]
    if plan.corrections:
        lines += ["", *_sayings("At the end, so as not to mislead, it says:", plan.corrections)]
    return "\n".join(lines)


def comparison_text(plans: Mapping[str, Plan], scenario: Scenario) -> str:
    own = list(plans.values())
    rows = [["", *plans]]
    for number, steps in enumerate(zip_longest(*(plan.steps for plan in own)), 1):
        rows.append(
            [str(number), *(f"{s.action}{' *' * bool(s.reason)}" if s else "" for s in steps)]
        )
    rows += [
        [""],
        ["cost", *(f"{plan.cost:g}" for plan in own)],
        ["explicability", *(figure(plan.explicability) for plan in own)],
        ["objective", *(figure(plan.objective) for plan in own)],
        ["result", *map(_certainty, own)],
    ]
    for name in scenario.prior.features:
        rows.append([f"knows {name}", *(f"{plan.knows[name]:.2f}" for plan in own)])
    lines = [f"Three plans for {scenario.name}", "", *aligned(rows)]
    for name, plan in plans.items():
        said = [f'  first: "{text}"' for text in plan.statements]
        said += [f'  * step {n}: "{s.reason}"' for n, s in enumerate(plan.steps, 1) if s.reason]
        said += [f'  correction at the end: "{text}"' for text in plan.corrections]
        lines += ["", f"With the {name} plan the robot says", *said] if said else []
    return "\n".join(lines)


def _certainty(plan: Plan) -> str:
    if plan.exact:
        return "exact"
    return "not proven best" if plan.gap is None else f"at most {plan.gap:.3f} below the best"


def _sayings(title: str, sentences: tuple[str, ...], after: list[str] | None = None) -> list[str]:
    return [title, *(f'  "{text}"' for text in sentences), *(after or [])] if sentences else []
