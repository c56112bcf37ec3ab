"""What an executor reports."""

from collections.abc import Sequence
from dataclasses import dataclass

from trust_planner.world.world import World

ENDINGS = ("finished", "gave_up")


@dataclass(frozen=True, kw_only=True)
class Progress:
    """The fields are those of Progress.msg."""

    kind: str
    text: str
    stamp: int = 0
    """In nanoseconds, by the ROS clock, once it has been published."""
    errands: Sequence[str] = ()
    place: str = ""
    floor: str = ""
    plan_id: str = ""
    step: int = 0
    action: str = ""
    people: Sequence[str] = ()
    told: Sequence[str] = ()
    add_facts: Sequence[str] = ()
    drop_facts: Sequence[str] = ()
    news: str = ""
    news_name: str = ""
    goal: str = ""
    actions: Sequence[str] = ()
    world: World | None = None
    features: Sequence[str] = ()
    knows: Sequence[float] = ()
