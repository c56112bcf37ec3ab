"""An errand as it was seen from outside."""

from dataclasses import dataclass, field
from typing import NamedTuple

from trust_planner.execution.geometry import Pose2D
from trust_planner.execution.progress import ENDINGS, Progress


class Moment(NamedTuple):
    seconds: float
    """Since the shift began."""
    progress: Progress
    has_visitor: bool = False


@dataclass
class Recording:
    reports: list[Progress] = field(default_factory=list)
    """Among the executor's reports are the simulated person's, of the kind `thought`."""
    speech: list[str] = field(default_factory=list)
    trail: list[Pose2D] = field(default_factory=list)
    trail_lengths: list[int] = field(default_factory=list)
    """How long the trail was at each moment of the reports."""

    @property
    def ending(self) -> str:
        """One of ENDINGS, or nothing yet."""
        return next((moment.kind for moment in self.reports if moment.kind in ENDINGS), "")

    def moments(self, pace: float) -> list[Moment]:
        """The executor's own, at the times that they would have had in life."""
        reports = [report for report in self.reports if report.kind != "thought"]
        return [
            Moment(pace * (report.stamp - reports[0].stamp) / 1e9, report) for report in reports
        ]

    def add(self, moment: Progress) -> None:
        self.trail_lengths.append(len(self.trail))
        self.reports.append(moment)

    def move(self, pose: Pose2D) -> None:
        if [pose] != self.trail[-1:]:
            self.trail.append(pose)
