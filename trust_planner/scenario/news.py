"""News: a change to the world that is a feature, because not everyone has seen it."""

from collections.abc import Iterable
from dataclasses import replace

from trust_planner.scenario.features import Edit, Feature
from trust_planner.scenario.grounding.models import Models
from trust_planner.scenario.pddl.syntax import Problem


def undoing(before: Models, after: Problem) -> tuple[Edit, ...]:
    """The edits that give back the unchanging facts and values as they were."""
    old = before.problem
    edits = [Edit("add_fact", subject=fact) for fact in sorted(old.facts - after.facts)]
    edits += [Edit("drop_fact", subject=fact) for fact in sorted(after.facts - old.facts)]
    edits = [edit for edit in edits if edit.subject[0] not in before.changing]
    values = (pair for pair in sorted(old.values.items()) if pair[0][0] not in before.numbers)
    edits += [Edit("set_value", subject=t, value=x) for t, x in values if after.values.get(t) != x]
    return tuple(edits)


def still_news(features: Iterable[Feature], problem: Problem) -> tuple[Feature, ...]:
    """The features, without the news whose change has been undone."""
    kept = (
        replace(it, unaware=tuple(edit for edit in it.unaware if _differs(edit, problem)))
        if it.is_news
        else it
        for it in features
    )
    return tuple(feature for feature in kept if feature.unaware)


def _differs(edit: Edit, problem: Problem) -> bool:
    if edit.kind == "set_value":
        return bool(problem.values.get(edit.subject) != edit.value)
    return (edit.subject in problem.facts) == (edit.kind == "drop_fact")
