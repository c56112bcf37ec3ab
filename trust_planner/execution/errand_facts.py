"""An errand's own objects and facts: they come when it begins, and leave with it.

What the robot still carries stays until it is unloaded, and is not delivered after all.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from trust_planner.errors import InputError
from trust_planner.execution.journal.errands import ErrandRecord
from trust_planner.execution.situation import (
    ErrandFact,
    Situation,
    by_subject,
    change_between,
    subjects_in,
)
from trust_planner.scenario.cargo import carried
from trust_planner.scenario.pddl.sexpr import Group, read_group
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.world import WorldChange, words_in


def with_errand(situation: Situation, base: Scenario, errand: ErrandRecord) -> Situation:
    """Raises InputError if what it brings no longer fits the scenario."""
    request = errand.request
    world = replace(situation.world, objects=situation.world.objects + request.objects)
    change = WorldChange(request.add_facts, request.drop_facts)
    before = by_subject(world.facts(base))
    before |= {fact.subject: fact.before for fact in situation.errand_facts}
    changed, _ = replace(situation, world=world).changed(base, change)
    now = by_subject(changed.world.facts(base))
    own = tuple(
        ErrandFact(errand.id, subject, before.get(subject, ""), now.get(subject, ""))
        for subject in sorted(subjects_in(change, world.scenario(base)))
    )
    # An errand that asks for a thing on board lifts the ban on delivering it.
    asked_for = words_in(errand.goal).intersection(carried(base.domain, world.state))
    return replace(
        changed,
        timers=situation.timers,
        errand_facts=situation.errand_facts + own,
        withheld=tuple(fact for fact in changed.withheld if asked_for.isdisjoint(words_in(fact))),
    )


def without_errand(
    situation: Situation, base: Scenario, errand: ErrandRecord, others: Sequence[ErrandRecord]
) -> Situation:
    """A fact stays that has changed since, or that one of the other open errands has set too."""
    kept = tuple(fact for fact in situation.errand_facts if fact.errand != errand.id)
    still_needed = {fact.subject for fact in kept}
    now = by_subject(situation.world.facts(base))
    undoing = change_between(
        (fact.now, fact.before)
        for fact in situation.errand_facts
        if fact.subject not in still_needed and now.get(fact.subject, "") == fact.now
    )
    with suppress(InputError):  # after an edit to the scenario, what held before may not fit
        situation = replace(situation, world=situation.world.changed(base, undoing))
    cargo = left_on_board(situation, base, errand, others)
    unreached = [
        fact
        for fact in _goal_facts(read_group(errand.goal, "goal"))
        if words_in(fact).intersection(cargo) and fact not in situation.world.facts(base)
    ]
    situation = replace(situation, errand_facts=kept, withheld=(*situation.withheld, *unreached))
    return without_leftovers(situation, base, others)


def left_on_board(
    situation: Situation, base: Scenario, errand: ErrandRecord, others: Sequence[ErrandRecord]
) -> list[str]:
    """The things of this errand that the robot carries, and that no other has begun to ask for."""
    its_things = _things_of([errand]) - _things_of(others)
    return [name for name in carried(base.domain, situation.world.state) if name in its_things]


def without_leftovers(
    situation: Situation, base: Scenario, errands: Sequence[ErrandRecord]
) -> Situation:
    """Without the brought objects that are neither on board nor of one of these open errands."""
    world = situation.world
    cargo = set(carried(base.domain, world.state))
    gone = {brought.name for brought in world.objects} - cargo - _things_of(errands)

    def stays(text: str) -> bool:
        return gone.isdisjoint(words_in(text))

    return replace(
        situation,
        world=world.without(gone),
        timers=tuple(timer for timer in situation.timers if stays(timer.subject)),
        errand_facts=tuple(fact for fact in situation.errand_facts if stays(fact.subject)),
        withheld=tuple(
            fact for fact in situation.withheld if cargo & words_in(fact) and stays(fact)
        ),
    )


def joint_goal(situation: Situation, errands: Sequence[ErrandRecord]) -> str:
    """To make room on its tray, a robot would otherwise make a delivery that was cancelled."""
    goals = [errand.goal for errand in errands]
    bans = [f"(not {fact})" for fact in situation.withheld]
    return f"(and {' '.join(goals + bans)})"


def _things_of(errands: Sequence[ErrandRecord]) -> set[str]:
    """Among other words."""
    begun = [errand for errand in errands if errand.has_begun]
    brought = {thing.name for errand in begun for thing in errand.request.objects}
    return brought.union(*(words_in(errand.goal) for errand in begun))


def _goal_facts(goal: Group) -> Iterator[str]:
    if goal.head in ("and", "or"):
        for part in goal.groups():
            yield from _goal_facts(part)
    elif goal.head not in ("", "=") and all(isinstance(word, str) for word in goal):
        yield str(goal)
