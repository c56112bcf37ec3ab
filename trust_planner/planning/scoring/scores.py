"""A plan's figures: each step's scores, the beliefs after it, and the sums of those."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from trust_planner.belief.belief import Belief
from trust_planner.belief.learning import BeliefSettings, misled
from trust_planner.planning.plan import Expectations, Plan, Step, mean_chances
from trust_planner.scenario.scenario import Scenario


class WatchedStep(NamedTuple):
    """A step with its scores, and the watchers' beliefs after it."""

    step: Step
    after: tuple[Belief, ...]


def watch(
    steps: Sequence[Step],
    expectations: Sequence[Expectations],
    beliefs: tuple[Belief, ...],
    learning: BeliefSettings,
) -> Iterator[WatchedStep]:
    """Everyone hears a step's `reason_features`, and then watches it."""
    for step, expected in zip(steps, expectations, strict=False):
        sight = expected.sight(step.action, with_reluctance=learning.proof > 0)
        told = [learning.told(belief, step.reason_features) for belief in beliefs]
        after = tuple(learning.watched(belief, sight) for belief in told)
        scored = replace(
            step,
            explicability=fmean([belief.mean(sight.likelihood) for belief in after]),  # Eq. 6
            expectedness=fmean([belief.mean(sight.likelihood) for belief in told]),
            knows=mean_chances(after),
        )
        yield WatchedStep(scored, after)
        beliefs = after


def explicability(steps: Sequence[Step]) -> float:
    """The mean over the steps; 1 for the empty plan."""
    return fmean([step.explicability or 0.0 for step in steps] or [1.0])


def cost_weight(scenario: Scenario, least_cost: float) -> float:
    """γ."""
    if scenario.settings.cost_weight is not None:
        return scenario.settings.cost_weight
    return 0.5 / least_cost if least_cost else 0.0


def summed_up(
    plan: Plan, scenario: Scenario, least_cost: float, with_corrections: bool = True
) -> Plan:
    """The plan with the figures that follow from its steps' scores, and with its corrections."""
    settings = scenario.settings
    corrected = misled(plan.beliefs_before, plan.beliefs_after) if with_corrections else ()
    descriptions = {feature.name: feature.description for feature in scenario.features}
    surprise = sum(1 - (step.expectedness or 0.0) for step in plan.steps)
    sentences = len(plan.statement_features) + len(corrected)
    if plan.strategy == "spoken":
        sentences += sum(len(step.reason_features) for step in plan.steps)
    detour = max(0.0, plan.cost / least_cost - 1) if least_cost else 0.0
    mean = explicability(plan.steps)
    return replace(
        plan,
        explicability=mean,
        objective=mean - cost_weight(scenario, least_cost) * plan.cost,  # Eq. 2
        surprise=surprise,
        loss=surprise + settings.sentence_price * sentences + settings.detour_price * detour,
        statements=tuple(descriptions[name] for name in plan.statement_features),
        corrections=tuple(descriptions[name] for name in corrected),
        correction_features=corrected,
    )
