"""The answer to "why not mine first?"."""

from collections.abc import Sequence

from trust_planner.execution.journal.errands import OPEN, ErrandRecord
from trust_planner.scenario.privacy import View


def why_not_first(
    errand: ErrandRecord, errands: Sequence[ErrandRecord], view: View, now: float
) -> str:
    """It says nothing of what the others carry, or for whom. Empty for an errand that has ended.

    `errands` has the open ones, oldest first, and `now` is by the journal's clock.
    """
    language = view.scenario.language
    if errand.status not in OPEN:
        return ""
    if errand.status == "active":
        is_merged = sum(other.status == "active" for other in errands) > 1
        return language.sentence("errand_in_round" if is_merged else "errand_under_way")
    if errand.waits_for == "priority":
        return language.sentence("errand_behind_urgent")
    if errand.waits_for == "lapse":
        duration = language.duration(max(1.0, errand.lapse_due - now))
        news = view.descriptions.get(errand.blocking_news, "")
        return f"{news} {language.sentence('errand_has_no_way', duration=duration)}".strip()
    position = _position(errand, errands)
    if position == 1:
        return language.sentence("errand_is_next")
    return language.sentence("errand_in_turn", position=str(position))


def _position(errand: ErrandRecord, errands: Sequence[ErrandRecord]) -> int:
    """Among the queued errands that can begin. One that merges joins when the step ends."""
    if errand.merge:
        return 1
    ahead = [
        other.id
        for other in errands
        if other.waits_for == "turn" and not (other.merge or other.is_cancelled)
    ]
    return ahead.index(errand.id) + 1 if errand.id in ahead else 1
