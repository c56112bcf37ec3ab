"""News: a change to the world that is a feature, because not everyone has seen it."""

from collections.abc import Iterable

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
    edits += [
        Edit("set_value", subject=term, value=value)
        for term, value in values
        if after.values.get(term) != value
    ]
    return tuple(edits)


def still_news(features: Iterable[Feature], before: Problem, after: Problem) -> tuple[Feature, ...]:
    """The features, without the news of which any fact or value has changed again.

    Its sentence may then be false, so what is left of its change counts as known to all.
    """

    def has_changed(edit: Edit) -> bool:
        if edit.kind == "set_value":
            return before.values.get(edit.subject) != after.values.get(edit.subject)
        return (edit.subject in before.facts) != (edit.subject in after.facts)

    return tuple(
        feature
        for feature in features
        if not (feature.is_news and any(map(has_changed, feature.unaware)))
    )
