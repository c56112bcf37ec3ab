"""What an executor reports, and a recording of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from trust_planner.execution.geometry import Pose

ENDINGS = ("finished", "gave_up")


@dataclass(frozen=True, kw_only=True)
class Progress:
    """The fields are those of Progress.msg."""

    kind: str
    text: str
    plan_id: str = ""
    step: int = 0
    action: str = ""
    people: Sequence[str] = ()
    told: Sequence[str] = ()
    add_facts: Sequence[str] = ()
    drop_facts: Sequence[str] = ()
    features: Sequence[str] = ()
    knows: Sequence[float] = ()


@dataclass
class Recording:
    story: list[Progress] = field(default_factory=list)
    """Among the executor's reports are the simulated person's, of the kind `thought`."""
    trail: list[Pose] = field(default_factory=list)
    trail_lengths: list[int] = field(default_factory=list)
    """How long the trail was at each moment of the story."""

    @property
    def ending(self) -> str:
        """One of ENDINGS, or nothing yet."""
        return next((it.kind for it in self.story if it.kind in ENDINGS), "")

    def add(self, moment: Progress) -> None:
        self.trail_lengths.append(len(self.trail))
        self.story.append(moment)

    def move(self, pose: Pose) -> None:
        if [pose] != self.trail[-1:]:
            self.trail.append(pose)
