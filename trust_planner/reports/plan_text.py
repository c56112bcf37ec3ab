"""Plans for a terminal."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from trust_planner.planning.plan import Plan
from trust_planner.reports.columns import aligned, figure
from trust_planner.scenario.scenario import Scenario

if TYPE_CHECKING:
    from trust_planner.planning.why_not import Answer

_FEW_FEATURES = 8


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
        if step.reason and plan.strategy == "spoken":  # said before the step
            lines += [f'      says: "{step.reason}"', row]
        else:
            lines += [row, f'      "{step.reason}"'] if step.reason else [row]
    lines += [
        "",
        f"Cost {plan.cost:g}, explicability {figure(plan.explicability)}, "
        f"objective {figure(plan.objective)} ({_certainty(plan)}, {plan.seconds:.2f} s)",
        f"Surprise {figure(plan.surprise)}, sentences {sentences(plan)}, loss {figure(plan.loss)}",
    ]
    if plan.strategy != "spoken" and any(step.reason for step in plan.steps):
        lines.append("These are a silent robot's figures. In quotes is what it would say if asked.")
    if scenario.features and plan.explicability is not None:
        count = len(plan.beliefs_before)
        who = f"The {count} watchers know, in the mean" if count > 1 else "The person knows"
        before = plan.knows_before
        after = plan.knows
        shown = moving_features([plan])
        chances = [[name, f"{before[name]:.2f}", f"{after[name]:.2f}"] for name in shown]
        lines += ["", *aligned([[who, "before", "after"], *chances], right=(1, 2))]
        lines += _unmoved(scenario, shown)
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
        ["surprise", *(figure(plan.surprise) for plan in own)],
        ["sentences", *(str(sentences(plan)) for plan in own)],
        ["loss", *(figure(plan.loss) for plan in own)],
        ["result", *map(_certainty, own)],
    ]
    for name in (shown := moving_features(own)):
        rows.append([f"knows {name}", *(f"{plan.knows[name]:.2f}" for plan in own)])
    lines = [f"Four plans for {scenario.name}", "", *aligned(rows), *_unmoved(scenario, shown)]
    for name, plan in plans.items():
        said = [f'  first: "{text}"' for text in plan.statements]
        said += [f'  * step {n}: "{s.reason}"' for n, s in enumerate(plan.steps, 1) if s.reason]
        said += [f'  correction at the end: "{text}"' for text in plan.corrections]
        verb = "says" if name == "spoken" else "would say"
        lines += ["", f"With the {name} plan the robot {verb}", *said] if said else []
    return "\n".join(lines)


def answer_text(answer: "Answer", plan: Plan) -> str:
    lines = [f'"{answer.answer}"']
    if answer.foil:
        pairs = enumerate(zip_longest(plan.actions, answer.foil, fillvalue=""), 1)
        rows = [["", f"the {plan.strategy} plan", "the cheapest with such a step"]]
        rows += [[str(number), *pair] for number, pair in pairs]
        costs = ["cost", f"{plan.cost:g}", f"{plan.cost + (answer.extra_cost or 0):g}"]
        lines += ["", *aligned([*rows, costs])]
    return "\n".join(lines)


def sentences(plan: Plan) -> int:
    """Those that its figures count on: only a spoken plan's reasons are said unasked."""
    reasons = sum(len(step.reason_features) for step in plan.steps) * (plan.strategy == "spoken")
    return len(plan.statements) + reasons + len(plan.corrections)


def moving_features(plans: Sequence[Plan]) -> list[str]:
    """All of a few features; of many, those whose chance some plan moves or tells."""
    names = plans[0].prior.features
    if len(names) <= _FEW_FEATURES:
        return list(names)
    moved = {name for plan in plans for name in plan.statement_features + plan.correction_features}
    for plan in plans:
        moved.update(name for step in plan.steps for name in step.reason_features)
        before = plan.knows_before
        for knows in (step.knows or {} for step in plan.steps):
            moved.update(name for name, it in knows.items() if abs(it - before[name]) >= 0.005)
    return [name for name in names if name in moved]


def _unmoved(scenario: Scenario, shown: Sequence[str]) -> list[str]:
    count = len(scenario.features) - len(shown)
    return [f"({count} of the {len(scenario.features)} features do not move)"] if count else []


def _certainty(plan: Plan) -> str:
    if plan.exact:
        return "exact"
    if plan.quality != "bounded" or plan.gap is None:
        return "not proven best" if plan.quality == "bounded" else plan.quality
    return f"at most {plan.gap:.3f} {'from' if plan.strategy == 'spoken' else 'below'} the best"


def _sayings(title: str, texts: tuple[str, ...], after: list[str] | None = None) -> list[str]:
    return [title, *(f'  "{text}"' for text in texts), *(after or [])] if texts else []
