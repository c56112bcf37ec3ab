"""How often a policy fails, in figures and in words. `rates.py` works the figures out."""

from dataclasses import asdict, dataclass
from typing import Any

RARE = 0.01
"""Runs are too few unless they rule out a kind of failure that is this common."""
HOW_TO_DEFINE = (
    "To say what a failure is, set `failures`, as in "
    "--set 'failures={fall: terminated, stall: truncated}'."
)


@dataclass(frozen=True)
class FailureRate:
    """With the ends of its exact (Clopper-Pearson) 95% interval, as shares."""

    count: int
    episodes: int
    low: float
    high: float

    @property
    def share(self) -> float:
        return self.count / self.episodes

    @property
    def interval(self) -> str:
        return f"{percent(self.low)} to {percent(self.high)}"


@dataclass(frozen=True)
class FailureKind:
    name: str
    rate: FailureRate
    is_time_out: bool
    """The run only ran out of time, or of points. Nothing happened in it."""
    episodes: tuple[int, ...]
    """The numbers of those that had it."""


@dataclass(frozen=True)
class Verdict:
    rate: FailureRate
    """Of the episodes with a failure of any kind."""
    kinds: tuple[FailureKind, ...]
    """The commonest first. Those that are defined are listed even if they never occurred."""
    unseen: float
    """The highest rate that a kind of failure may have, though it never occurred."""
    is_guessed: bool
    caveats: tuple[str, ...] = ()

    @property
    def has_too_few_runs(self) -> bool:
        return self.unseen > RARE

    @property
    def headline(self) -> str:
        rate = self.rate
        runs = f"{rate.episodes:,} run{'' if rate.episodes == 1 else 's'}"
        if self.has_too_few_runs:
            runs += ", too few to find rare failures"
        failed = f"{rate.count:,}" if rate.count else "none"
        guess = ", by a guess at what failing is" if self.is_guessed else ""
        return (
            f"In {runs}, {failed} failed{guess}: "
            f"{percent(rate.share)} (95% interval {rate.interval})."
        )

    @property
    def not_ruled_out(self) -> str:
        highest = f"The runs cannot rule out a failure rate of {percent(self.rate.high)}"
        if not self.rate.count:
            return f"{highest}."
        other_kind = f"another kind of failure in {percent(self.unseen)} of runs"
        return f"{highest}, nor {other_kind}."

    @property
    def paragraphs(self) -> tuple[str, ...]:
        kinds = [
            f"{kind.name[0].upper()}{kind.name[1:]}: {kind.rate.count:,} ({kind.rate.interval})."
            for kind in self.kinds
        ]
        paragraphs = self.headline, " ".join(kinds), self.not_ruled_out, " ".join(self.caveats)
        return tuple(filter(None, paragraphs))

    def to_json(self, prefix: str = "") -> dict[str, Any]:
        return {
            f"{prefix}failure_rate": asdict(self.rate),
            f"{prefix}failure_kinds": {kind.name: asdict(kind.rate) for kind in self.kinds},
            "failures_guessed": self.is_guessed,
        }


@dataclass(frozen=True)
class Gate:
    """Whether the runs show that the failure rate is below a limit."""

    limit: float
    passed: bool
    more_episodes: int | None
    """That would show it, if they fail as often as those so far. None if no number would."""
    sentence: str


@dataclass(frozen=True)
class PairedCounts:
    """Of the seeds from which both policies ran, those on which only one had this failure."""

    kind: str
    """Empty for any failure."""
    only_first: int
    only_second: int
    p_worse: float
    """McNemar's exact test, one-sided, that the second has it more often."""


@dataclass(frozen=True)
class PairedTest:
    """Whether a second policy is worse than a first."""

    is_worse: bool
    is_better: bool
    episodes: int
    failures: tuple[PairedCounts, ...]
    """Any failure, and then each kind."""
    return_change: float
    """The mean of the second's return less the first's."""
    p_lower_return: float
    """Wilcoxon's signed-rank test, one-sided."""
    headline: str
    detail: str

    @property
    def sentence(self) -> str:
        return f"{self.headline} {self.detail}"


def percent(share: float) -> str:
    """Two figures, or more where those would round to all or nothing."""
    if 0.99 < share < 1:
        return f"{min(100 * share, 99.99):.4g}%"
    if share >= 0.1:
        return f"{100 * share:.0f}%"
    return f"{float(f'{100 * share:.2g}'):f}".rstrip("0").rstrip(".") + "%"
