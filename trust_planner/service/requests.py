"""What may be asked of the node. Zero values mean the default, as in srv/."""

from dataclasses import dataclass
from typing import NamedTuple

from trust_planner.errors import InputError
from trust_planner.people.messages import check_name
from trust_planner.planning.plan import Plan

MAX_REQUEST_CHARACTERS = 2 * 2**20
MAX_CHANGED_FACTS = 20_000


@dataclass(frozen=True, kw_only=True)
class PlanRequest:
    scenario: str = ""
    problem: str = ""
    person: str = ""
    strategy: str = ""
    max_statements: int = 0
    from_plan: str = ""
    after_step: int = 0
    goal: str = ""
    add_facts: tuple[str, ...] = ()
    drop_facts: tuple[str, ...] = ()

    def check(self) -> None:
        for field in ("person", "strategy", "from_plan"):
            check_name(getattr(self, field), field)
        facts = (*self.add_facts, *self.drop_facts)
        size = sum(map(len, (self.problem, self.goal, *facts)))
        if size > MAX_REQUEST_CHARACTERS or len(facts) > MAX_CHANGED_FACTS:
            raise InputError(
                f"the request is past the limits of {MAX_REQUEST_CHARACTERS >> 20} MiB of PDDL and "
                f"{MAX_CHANGED_FACTS:,} changed facts. Give the node the problem as a scenario."
            )
        if self.after_step and not self.from_plan:
            raise InputError("after_step needs from_plan: the plan whose step it is.")
        if self.problem.strip() and self.from_plan:
            raise InputError(
                "give a problem or from_plan, not both. With from_plan, say what has changed "
                "through goal, add_facts and drop_facts."
            )


@dataclass(frozen=True, kw_only=True)
class ExplainRequest:
    policy: str = ""
    budget: int = 0
    person: str = ""
    select: str = ""
    seed: int = 0


class Planned(NamedTuple):
    """A plan as the node hands it out."""

    plan: Plan
    scenario: str
    person: str
    id: str = ""
    """Empty where the node does not follow it."""
    note: str = ""
