"""Plans for a terminal."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from trust_planner.planning.plan import Plan, Step
from trust_planner.reports.columns import aligned, figure
from trust_planner.scenario.scenario import Scenario

if TYPE_CHECKING:
    from trust_planner.questions.answer import Answer

BY_LEGS_NOTE = (
    "The spoken plan's watchers know only the next stop, and the others' know the whole errand. "
    "So only their costs compare."
)
_FEW_FEATURES = 8


def plan_text(plan: Plan, scenario: Scenario) -> str:
    lines = [f"The {plan.strategy} plan for {scenario.name}", ""]
    if plan.statements:
        lines += ["Before it starts, the robot says:", *_quoted(plan.statements), ""]
    table = [["", "action", "cost", "expectedness", "explicability"]]
    for number, step in enumerate(plan.steps, 1):
        scores = [figure(step.expectedness, 2), figure(step.explicability, 2)]
        table.append([str(number), step.action, f"{step.cost:g}", *scores])
    if plan.watchers and scenario.site.posts:
        seen_by = [", ".join(step.watchers) for step in plan.steps]
        for cells, names in zip(table, ["seen by", *seen_by], strict=True):
            cells.append(names)
    header, *rows = aligned(table, right=(0, 2, 3, 4))
    lines.append(header if plan.steps else "The goal holds already, so there is nothing to do.")
    for row, step in zip(rows, plan.steps, strict=True):
        if not step.reason:
            lines.append(row)
        elif plan.strategy == "spoken":  # said before the step
            lines += [f'      says: "{step.reason}"', row]
        else:
            lines += [row, f'      "{step.reason}"']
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
        lines += ["", "At the end, so as not to mislead, it says:", *_quoted(plan.corrections)]
    return "\n".join(lines)


def comparison_text(plans: Mapping[str, Plan], scenario: Scenario) -> str:
    compared = list(plans.values())
    rows = [["", *plans]]
    for number, steps in enumerate(zip_longest(*(plan.steps for plan in compared)), 1):
        rows.append([str(number), *map(_cell, steps)])
    rows += [
        [""],
        ["cost", *(f"{plan.cost:g}" for plan in compared)],
        ["explicability", *(figure(plan.explicability) for plan in compared)],
        ["objective", *(figure(plan.objective) for plan in compared)],
        ["surprise", *(figure(plan.surprise) for plan in compared)],
        ["sentences", *(str(sentences(plan)) for plan in compared)],
        ["loss", *(figure(plan.loss) for plan in compared)],
        ["result", *map(_certainty, compared)],
    ]
    shown = moving_features(compared)
    for name in shown:
        rows.append([f"knows {name}", *(f"{plan.knows[name]:.2f}" for plan in compared)])
    lines = [f"Four plans for {scenario.name}", "", *aligned(rows), *_unmoved(scenario, shown)]
    if any(plan.watchers for plan in compared):
        lines += ["", BY_LEGS_NOTE]
    for name, plan in plans.items():
        said = [f'  first: "{text}"' for text in plan.statements]
        for number, step in enumerate(plan.steps, 1):
            if step.reason:
                said.append(f'  * step {number}: "{step.reason}"')
        said += [f'  correction at the end: "{text}"' for text in plan.corrections]
        verb = "says" if name == "spoken" else "would say"
        if said:
            lines += ["", f"With the {name} plan the robot {verb}", *said]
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
    count = len(plan.statements) + len(plan.corrections)
    if plan.strategy == "spoken":
        count += sum(len(step.reason_features) for step in plan.steps)
    return count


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
            moved.update(
                name for name, chance in knows.items() if abs(chance - before[name]) >= 0.005
            )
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


def _quoted(sentences: Sequence[str]) -> list[str]:
    return [f'  "{sentence}"' for sentence in sentences]


def _cell(step: Step | None) -> str:
    """A star marks a step that has a reason."""
    if step is None:
        return ""
    return f"{step.action} *" if step.reason else step.action
