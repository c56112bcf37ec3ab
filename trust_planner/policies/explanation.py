"""The result: small, picklable, and free of heavy imports."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, overload

from trust_planner.policies.verdict import FailureRate, Gate, PairedTest, Verdict

CUT_SHORT = "The time limit cut the search short. With more time it may find more."


@dataclass(frozen=True)
class Pose:
    """Metres and radians. The yaw is the heading of the action."""

    x: float
    y: float
    yaw: float
    frame: str


@dataclass(frozen=True)
class Run:
    """One way that an episode goes, from its start."""

    seed: int
    actions: tuple[Any, ...] = field(repr=False)
    total: float
    label: str
    result: str
    """What follows "it ends"."""
    failures: tuple[str, ...]
    """The kinds that it had."""
    is_time_out: bool
    """Whether it failed, but only by running out of time or points."""

    @property
    def has_failed(self) -> bool:
        return bool(self.failures)


@dataclass(frozen=True, kw_only=True)
class Example:
    """One critical state, which stands for its cluster."""

    name: str
    index: int
    """The state's place in the source; in an environment, among the states looked at."""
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
    kind: str = "critical"
    """Or "failure", in an episode that failed; "shortfall", in one that only lost points; or
    "difference", where two policies part."""
    failure_kind: str = ""
    is_blamed: bool = False
    """Whether this decision is shown to be the cause of the failure or the shortfall."""
    observation: list[Any] | None = field(default=None, hash=False)
    action_values: tuple[float | None, ...] = ()
    """The policy's Q, where it has one. None marks an action that is not open."""
    episode: int | None = None
    step: int | None = None
    runs: tuple[Run, ...] = ()
    """What happened, and then what would have happened otherwise."""

    def to_json(self) -> dict[str, Any]:
        fields = asdict(replace(self, runs=(), observation=None))
        del fields["runs"]
        # JSON has no NaN.
        fields["observation"] = json.loads(
            json.dumps(self.observation), parse_constant=lambda _: None
        )
        fields["return"] = self.runs[0].total if self.runs else None
        fields["other_return"] = self.runs[1].total if self.runs[1:] else None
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
    select: str = "criticality"
    opening: tuple[str, ...] = ()
    """Paragraphs on how the policy really did. Every output opens with them."""
    verdict: Verdict | None = None
    """Where it was run in an environment."""
    gate: Gate | None = None
    """Where a highest failure rate was given."""
    returns: tuple[float, ...] = ()
    failed_episodes: tuple[int, ...] = ()
    other_policy: str = ""
    """In a contrast, with its returns from the same starts."""
    other_returns: tuple[float, ...] = ()
    other_verdict: Verdict | None = None
    paired_test: PairedTest | None = None
    notes: tuple[str, ...] = ()
    seconds: float = 0.0

    @property
    def performance(self) -> str:
        return " ".join(self.opening)

    @property
    def message(self) -> str:
        gate = self.gate.sentence if self.gate else ""
        return " ".join(filter(None, (self.performance, gate, *self.notes)))

    @property
    def failure_rate(self) -> FailureRate | None:
        return self.verdict.rate if self.verdict else None

    @property
    def failure_kinds(self) -> dict[str, FailureRate]:
        return {kind.name: kind.rate for kind in self.verdict.kinds} if self.verdict else {}

    @property
    def by_clusters(self) -> bool:
        return self.select in ("criticality", "value")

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
        verdicts: dict[str, Any] = {"failure_rate": None, "failure_kinds": {}}
        if self.verdict:
            verdicts |= self.verdict.to_json()
        if self.other_verdict:
            verdicts |= self.other_verdict.to_json("other_")
        if self.gate:
            verdicts["gate"] = asdict(self.gate)
        if self.paired_test:
            verdicts["paired_test"] = asdict(self.paired_test)
        return {
            "performance": self.performance,
            **verdicts,
            "returns": list(self.returns),
            "failed_episodes": list(self.failed_episodes),
            **({"other_returns": list(self.other_returns)} if self.other_policy else {}),
            "select": self.select,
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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def points(total: float) -> str:
    return f"{amount(total)} point{'' if total == 1 else 's'}"


def listed(phrases: Sequence[str]) -> str:
    """As in "a, b and c"."""
    *first, last = phrases
    return f"{', '.join(first)} and {last}" if first else last
