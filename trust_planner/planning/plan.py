"""What the planner returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.belief.by_model import ByModel, Floats
from trust_planner.belief.learning import Sight, where_unexpected

Quality = Literal["exact", "bounded", "estimated", "unscored"]
QUALITIES = ("exact", "bounded", "estimated", "unscored")
"""From the best to the worst."""
_MEANINGS = {
    "exact": "",
    "bounded": "The plan's figures are exact, but another plan may be better by up to the gap.",
    "estimated": "The plan is valid. All its figures but the cost are estimates.",
    "unscored": "The plan is valid, but it has no scores or reasons, and `knows` is unchanged.",
}


@dataclass(frozen=True)
class Expectations:
    """What every model expects in one state."""

    actions: tuple[str, ...]
    """The actions that some model allows here, in alphabetical order."""
    table: ByModel
    """L(m, s, a), with a column for each action, over the features that matter."""
    applicable: tuple[str, ...]
    """Those of the actions that the robot can do here."""
    features: tuple[str, ...]
    """All of the scenario's."""
    reluctances: tuple[ByModel | None, ...]
    """By applicable action."""
    error: float = 0.0
    """0 if exact. For an estimate, how far L is off for the worst action, in the mean over sampled
    models that it was not fitted to; infinite where that is unknown."""

    @property
    def likelihood(self) -> Floats:
        """The table with a row for every model."""
        likelihood = self.table.over(self.features)
        likelihood.flags.writeable = False
        return likelihood

    def of(self, action: str) -> ByModel:
        """Its L. No model expects an action that none allows."""
        if action not in self.actions:
            return ByModel((), np.zeros(1))
        return ByModel(self.table.features, self.table.values[:, self.actions.index(action)])

    def sight(self, action: str, with_reluctance: bool = True) -> Sight:
        """What watching the robot do it gives a person to go by."""
        likelihood = self.of(action)
        reluctance = None
        if with_reluctance and action in self.applicable:
            reluctance = self.reluctances[self.applicable.index(action)]
        if reluctance is not None:
            reluctance = where_unexpected(reluctance, likelihood)
        return Sight(likelihood, len(self.applicable) or 1, reluctance)


@dataclass(frozen=True, kw_only=True)
class Step:
    """One action of a plan. Its figures are None where the time ran out before they were known."""

    action: str
    cost: float
    duration: float | None = None
    """Where the domain has durative actions."""
    explicability: float | None = None
    expectedness: float | None = None
    knows: dict[str, float] | None = None
    """The chance per feature after this step."""
    expected_action: str = ""
    reason: str = ""
    reason_features: tuple[str, ...] = ()
    """The features that the reason tells."""
    named_actions: tuple[str, ...] = ()
    """For each of those, the action that it forbids, allows or prices differently, or ""."""
    watchers: tuple[str, ...] = ()
    """Those of the plan's watchers who see it."""

    @property
    def name(self) -> str:
        return self.action[1:-1].split()[0]

    @property
    def arguments(self) -> list[str]:
        return self.action[1:-1].split()[1:]


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A plan that is valid for the robot, with its scores. `message` names any that are absent."""

    strategy: str
    steps: tuple[Step, ...]
    cost: float
    start: frozenset[str]
    explicability: float | None = None
    static_explicability: float | None = None
    objective: float | None = None
    surprise: float | None = None
    loss: float | None = None
    prior: Belief = field(repr=False)
    beliefs_before: tuple[Belief, ...]
    """Each watcher's belief at the first step, after the statements."""
    beliefs_after: tuple[Belief, ...]
    watchers: tuple[str, ...] = ()
    """Their names, where the plan was made leg by leg. Otherwise everyone sees every step."""
    statements: tuple[str, ...] = ()
    statement_features: tuple[str, ...] = ()
    corrections: tuple[str, ...] = ()
    correction_features: tuple[str, ...] = ()
    quality: Quality = "exact"
    gap: float | None = 0.0
    """A proven bound on the objective that may be missing, or the loss too much, if known."""
    cause: str = ""
    """Why it is not exact."""
    backend: str = "counting"
    seconds: float = 0.0

    @property
    def exact(self) -> bool:
        return self.quality == "exact"

    @property
    def message(self) -> str:
        return f"{self.cause} {_MEANINGS[self.quality]}".strip()

    @property
    def actions(self) -> list[str]:
        return [step.action for step in self.steps]

    @property
    def belief_before(self) -> Belief:
        """The first watcher's; with nobody watching, the prior."""
        return (*self.beliefs_before, self.prior)[0]

    @property
    def belief_after(self) -> Belief:
        return (*self.beliefs_after, self.prior)[0]

    @property
    def knows_before(self) -> dict[str, float]:
        return mean_chances(self.beliefs_before or [self.prior])

    @property
    def knows(self) -> dict[str, float]:
        """The chance of each feature after the plan, in the mean over the watchers."""
        return mean_chances(self.beliefs_after or [self.prior])

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        by_sight: dict[str, Any] = {}
        if self.watchers:
            beliefs = zip(self.watchers, self.beliefs_after, strict=True)
            by_sight = {
                "step_watchers": [list(step.watchers) for step in self.steps],
                "watchers_know": {name: belief.knows for name, belief in beliefs},
            }
        return {
            "actions": self.actions,
            "cost": self.cost,
            "explicability": self.explicability,
            "static_explicability": self.static_explicability,
            "step_explicability": [step.explicability for step in self.steps],
            "knows": self.knows,
            "objective": self.objective,
            "surprise": self.surprise,
            "loss": self.loss,
            "step_expectedness": [step.expectedness for step in self.steps],
            **by_sight,
            "reasons": [
                {
                    "step": number,
                    "action": step.action,
                    "expected_action": step.expected_action,
                    "features": list(step.reason_features),
                    "named_actions": list(step.named_actions),
                    "reason": step.reason,
                }
                for number, step in enumerate(self.steps, 1)
                if step.reason
            ],
            "statements": list(self.statements),
            "corrections": list(self.corrections),
            "exact": self.exact,
            "quality": self.quality,
            "gap": self.gap,
            "message": self.message,
            "backend": self.backend,
            "seconds": self.seconds,
        }


def mean_chances(beliefs: Sequence[Belief]) -> dict[str, float]:
    if len(beliefs) == 1:
        return beliefs[0].knows
    means = np.mean([belief.chances for belief in beliefs], axis=0)
    return dict(zip(beliefs[0].features, means.tolist(), strict=True))
