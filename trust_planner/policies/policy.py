"""What every source yields. Clustering and selection know nothing else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from trust_planner.deadline import Deadline
from trust_planner.policies.agent import Agent
from trust_planner.policies.explanation import Pose, points
from trust_planner.policies.model import Array, Model
from trust_planner.policies.outcomes import Outcomes
from trust_planner.policies.rollouts import Rollouts
from trust_planner.policies.sources.recording import Columns


class Scene:
    """A source's own terms: names, words and poses of states. Pictures go by its class."""

    def __init__(self, action_names: Sequence[str], state_names: Array | None = None) -> None:
        self.action_names = tuple(action_names)
        self.state_names = state_names
        self.rollouts: Rollouts | None = None
        self.continuous_actions: Array | None = None

    def name(self, state: int) -> str:
        return f"state {state}" if self.state_names is None else str(self.state_names[state])

    def pose(self, state: int, action: int) -> Pose | None:
        return None

    def observation(self, state: int) -> list[Any] | None:
        return None

    def action_taken(self, state: int, action: int) -> str:
        """The name of what the policy does, where that is finer than the nearest listed action."""
        return self.action_names[action]

    def words_for(self, state: int, action: int) -> str:
        """The same, for a sentence."""
        return self.action_taken(state, action)

    def doing(self, state: int, action: int) -> str:
        """What the robot does there, as a sentence without its full stop."""
        return f"In {self.name(state)} the robot chooses {self.action_taken(state, action)}"

    def instead(self, state: int, action: int, loss: float) -> str:
        """What a worse action would lead to, likewise."""
        return f"Choosing {self.action_names[action]} would cost it {points(loss)} in the long run"


@dataclass(kw_only=True, eq=False)
class Policy:
    """States are rows and actions are columns. Some of `q`, `model` and the two below is given."""

    scene: Scene
    q: Array | None = None
    """NaN marks an action that is not open. A state with no open action is terminal."""
    model: Model | None = None
    probabilities: Array | None = None
    """The policy's own distribution, where it has one."""
    actions: Array | None = None
    """The action really taken in each state."""
    features: Array | None = None
    visits: Array | None = None
    """How much each state counts in a score, where not all count once."""
    symmetries: Array | None = None
    """Each row reorders the actions as one rotation or mirror image does."""
    temperature: float | None = None
    sampled: bool = False
    """Whether the states are samples of a continuous space, where no fixed eps means anything."""
    select: str = "trust"
    """The selection that is used unless another is asked for."""
    agent: Agent | None = None
    """Where the policy can be asked about other observations than these."""
    outcomes: Outcomes | None = None
    """Where it was run in an environment."""
    tabulate: "Callable[[Outcomes, Deadline], Policy] | None" = None
    """Where its states are those of its episodes: the policy on the states of other episodes."""
    keys: dict[str, Any] = field(default_factory=dict)
    """Those that say what it was run on, for a second policy to share."""
    topic_columns: tuple[Columns, ...] = ()
    """Where it was run on a bag: how each of the topics was read."""
    name: str = "policy"
    files: tuple[Path, ...] = ()
    notes: list[str] = field(default_factory=list)
    """What every output must say."""
    seconds: float = 0.0
    """How long it took to read."""

    def __len__(self) -> int:
        rewards = self.model.rewards if self.model else None
        tables = (self.q, rewards, self.probabilities, self.actions)
        return next(len(table) for table in tables if table is not None)

    def on_outcomes(self, outcomes: Outcomes, deadline: Deadline) -> "Policy":
        """The same policy, after other episodes."""
        if self.tabulate is None:
            return replace(self, outcomes=outcomes)
        return replace(
            self.tabulate(outcomes, deadline),
            name=self.name,
            files=self.files,
            keys=self.keys,
            notes=self.notes,
            seconds=self.seconds,
        )

    def solved(self, deadline: Deadline) -> Array | None:
        """Q, by value iteration where only the model was given. It is kept for the next call."""
        if self.q is None and self.model is not None:
            self.q = self.model.optimal_q(deadline)
        return self.q


def numbered_actions(count: int) -> list[str]:
    return [f"action {index}" for index in range(count)]
