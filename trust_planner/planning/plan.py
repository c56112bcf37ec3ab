"""What the planner returns."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from trust_planner.belief.belief import Belief, Floats

Quality = Literal["exact", "bounded", "estimated", "unscored"]
_QUALITIES = {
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
    likelihood: Floats
    """L(m, s, a): a row for each model, a column for each action."""
    applicable: tuple[str, ...]
    """Those of the actions that the robot can do here."""

    def of(self, action: str) -> Floats:
        """L by model. No model expects an action that none allows."""
        if action not in self.actions:
            return np.zeros(len(self.likelihood))
        return self.likelihood[:, self.actions.index(action)]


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
    explicability: float | None
    static_explicability: float | None
    objective: float | None
    belief_before: Belief
    """The belief at the first step, after the statements."""
    belief_after: Belief
    statements: tuple[str, ...] = ()
    statement_features: tuple[str, ...] = ()
    corrections: tuple[str, ...] = ()
    correction_features: tuple[str, ...] = ()
    quality: Quality = "exact"
    gap: float | None = 0.0
    """A proven bound on the objective that may be missing; None where none is known."""
    cause: str = ""
    """Why it is not exact."""
    backend: str = "counting"
    seconds: float = 0.0

    @property
    def exact(self) -> bool:
        return self.quality == "exact"

    @property
    def message(self) -> str:
        return f"{self.cause} {_QUALITIES[self.quality]}".strip()

    @property
    def actions(self) -> list[str]:
        return [step.action for step in self.steps]

    @property
    def knows(self) -> dict[str, float]:
        return self.belief_after.knows

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {
            "actions": self.actions,
            "cost": self.cost,
            "explicability": self.explicability,
            "static_explicability": self.static_explicability,
            "step_explicability": [step.explicability for step in self.steps],
            "knows": self.knows,
            "objective": self.objective,
            "step_expectedness": [step.expectedness for step in self.steps],
            "reasons": [
                {
                    "step": number,
                    "action": step.action,
                    "expected_action": step.expected_action,
                    "features": list(step.reason_features),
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
