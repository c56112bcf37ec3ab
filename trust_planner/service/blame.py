"""Naming the change to the world that has closed the way to a goal."""

from collections.abc import Sequence

from trust_planner.errors import InputError
from trust_planner.scenario.pddl.syntax import text_of
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.route import ScenarioRef, State

MAX_NAMED = 3
MAX_TRIED = 200


def closed_way(unchanged: Scenario, start: State, plan: Sequence[str], ref: ScenarioRef) -> str:
    """Why there is no plan in the world of `ref`, where `plan` works without its changed facts."""

    def breaks_the_plan(added: Sequence[str], dropped: Sequence[str]) -> bool:
        try:
            unchanged.changed(None, "", added, dropped).walk(plan, start)
        except InputError:
            return True
        return False

    # A value that has changed is among both the added and the dropped.
    dropped = [fact for fact in ref.drop_facts if not fact.startswith("(= ")]
    causes = {
        fact: f"{fact} holds now"
        for fact in ref.add_facts[:MAX_TRIED]
        if breaks_the_plan([fact], [])
    }
    causes |= {
        fact: f"{fact} no longer holds"
        for fact in dropped[:MAX_TRIED]
        if breaks_the_plan([], [fact])
    }
    if not causes:
        return "no plan exists since the facts have changed. There was one before."
    sentences = [
        news.sentence
        for news in ref.news
        if any(text_of(subject) in causes for _, subject, _ in news.undoing)
    ]
    listed = ", and ".join(list(causes.values())[:MAX_NAMED])
    return " ".join([f"no plan exists, because {listed}.", *sentences[:MAX_NAMED]])
