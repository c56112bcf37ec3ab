"""The result: small, picklable, and free of heavy imports."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, overload


@dataclass(frozen=True)
class Pose:
    """Metres and radians. The yaw is the heading of the action."""

    x: float
    y: float
    yaw: float
    frame: str


@dataclass(frozen=True, kw_only=True)
class Example:
    """One critical state, which stands for its cluster."""

    name: str
    index: int
    """The state's place in the source."""
    action: str
    """What the policy really does there."""
    action_names: tuple[str, ...]
    action_probabilities: tuple[float, ...]
    score: float
    cluster_size: int
    sentence: str
    criticality: float
    estimated_value: float | None = None
    """Eq. 2, once this example and those before it have been seen."""
    other_action: str = ""
    """The worst action; when checking against a trusted Q, the best."""
    pose: Pose | None = None
    other_pose: Pose | None = None
    probabilities_are: str = "chance of each action"
    """In a scenario they are the person's expectation, since the robot's action is certain."""
    reason: str = ""
    """In a scenario: why the robot does not do what the person expects."""

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        return {"state": fields.pop("name"), **fields}


@dataclass(frozen=True, kw_only=True)
class Explanation(Sequence[Example]):
    """The examples in the order in which to show them."""

    policy: str
    examples: tuple[Example, ...]
    states: int
    clusters: int
    rare_states: int
    optimal_value: float | None = None
    uninformed_value: float | None = None
    checked: bool = False
    """Whether scores are losses against a trusted Q."""
    notes: tuple[str, ...] = ()
    seconds: float = 0.0

    @property
    def message(self) -> str:
        return " ".join(self.notes)

    def __len__(self) -> int:
        return len(self.examples)

    @overload
    def __getitem__(self, index: int) -> Example: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Example]: ...
    def __getitem__(self, index: int | slice) -> Example | Sequence[Example]:
        return self.examples[index]

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {
            "states": self.states,
            "clusters": self.clusters,
            "rare_states": self.rare_states,
            "optimal_value": self.optimal_value,
            "uninformed_value": self.uninformed_value,
            "examples": [example.to_json() for example in self.examples],
            "message": self.message,
            "seconds": self.seconds,
        }


def amount(value: float) -> str:
    """A number for a sentence: three figures, and no exponent at everyday sizes."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value + 0.0:.3g}"
