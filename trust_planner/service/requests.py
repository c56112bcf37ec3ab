"""What may be asked of the node. Zero values mean the default, as in srv/."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from trust_planner.errors import InputError
from trust_planner.files import check_printable
from trust_planner.people.messages import (
    MAX_WATCHERS,
    Feedback,
    Observation,
    check_name,
    person_id,
    person_ids,
)
from trust_planner.people.plans import FollowedPlan
from trust_planner.planning.plan import Plan
from trust_planner.questions.answer import OpenQuestion
from trust_planner.questions.ask import checked_question
from trust_planner.world.news import PREFIX, is_news
from trust_planner.world.world import World, WorldChange, fact_change

MAX_REQUEST_CHARACTERS = 2 * 2**20
MAX_CHANGED_FACTS = 20_000
MAX_NEWS_CHARACTERS = 2_000
MAX_NEWS_NAME_LENGTH = 200
MAX_TOPIC_CHARACTERS = 2_000
MAX_CHANGE_CHARACTERS = 100_000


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
    people: tuple[str, ...] = ()
    met_at: str = ""
    unseen: bool = False
    news: str = ""
    witnesses: tuple[str, ...] = ()
    news_name: str = ""
    soft_limit: float = 0.0
    world: World | None = None
    scenario_key: str = ""
    dry_run: bool = False

    @property
    def change(self) -> WorldChange:
        change = fact_change(self.add_facts, self.drop_facts, self.news)
        return replace(change, goal=self.goal.strip(), news_name=self.news_name)

    @property
    def chosen_strategy(self) -> str:
        return self.strategy.strip().lower() or "active"

    def audience(self, parent: FollowedPlan | None, has_posts: bool) -> tuple[str, tuple[str, ...]]:
        """Whose plan it is, and who is watching besides the posts."""
        people = person_ids(self.people)
        is_named = bool(people or self.person)
        if parent and not is_named:
            person = parent.person
            people = parent.people
        else:
            person = person_id(self.person or (people[0] if people else ""))
        if self.unseen or (has_posts and not is_named and not people):
            return person, ()
        return person, people or (person,)

    def check(self) -> None:
        for field in ("person", "strategy", "from_plan", "news_name", "met_at"):
            check_name(getattr(self, field), field)
        self._check_people_and_news()
        if not self.soft_limit >= 0:
            raise InputError(f"soft_limit must be 0 or more seconds, not {self.soft_limit}.")
        _check_size([self.problem, self.goal], [*self.add_facts, *self.drop_facts])
        if self.world:
            check_world_size(self.world)
        if self.world and (self.problem.strip() or self.after_step):
            raise InputError("a world is given whole. Leave out problem and after_step.")
        if self.after_step and not self.from_plan:
            raise InputError("after_step needs from_plan: the plan whose step it is.")
        if self.problem.strip() and self.from_plan:
            raise InputError(
                "give a problem or from_plan, not both. With from_plan, say what has changed "
                "through goal, add_facts and drop_facts."
            )

    def _check_people_and_news(self) -> None:
        if max(len(self.people), len(self.witnesses)) > MAX_WATCHERS:
            raise InputError(f"the request names more people than the limit of {MAX_WATCHERS:,}.")
        if self.unseen and self.people:
            raise InputError("give people or unseen, not both.")
        if len(self.news) > MAX_NEWS_CHARACTERS:
            raise InputError(f"news is a sentence of at most {MAX_NEWS_CHARACTERS:,} characters.")
        if (self.witnesses or self.news_name) and not self.news.strip():
            raise InputError(
                "witnesses and news_name need news: without it, everyone sees a change."
            )
        is_valid_name = is_news(self.news_name) and len(self.news_name) <= MAX_NEWS_NAME_LENGTH
        if self.news_name and not is_valid_name:
            raise InputError(
                f"news_name must start with '{PREFIX}', and have up to {MAX_NEWS_NAME_LENGTH} "
                "characters."
            )


@dataclass(frozen=True, kw_only=True)
class RecordRequest:
    steps: tuple[Observation, ...] = ()
    feedback: tuple[Feedback, ...] = ()
    questions: tuple[OpenQuestion, ...] = ()
    age: float = 0.0
    scenario: str = ""
    world: World | None = None

    @property
    def events(self) -> tuple[Observation | Feedback, ...]:
        return (*self.steps, *self.feedback)

    def check(self) -> None:
        if not 0 <= self.age < math.inf:
            raise InputError(f"age must be 0 or more seconds, not {self.age}.")
        for question in self.questions:
            check_name(question.id, "a question's id")
            checked_question(question.text)
            if (
                len(question.topic) > MAX_TOPIC_CHARACTERS
                or len(question.change) > MAX_CHANGE_CHARACTERS
            ):
                raise InputError("a question's topic or change is too long to keep.")
        if not all(feedback.id for feedback in self.feedback):
            raise InputError("each feedback needs an id, by which a repeat of it is known.")
        if self.world:
            check_world_size(self.world)
        if self.world and not all(step.action.strip() for step in self.steps):
            raise InputError("a step that comes with its world needs its action.")


@dataclass(frozen=True, kw_only=True)
class ExplainRequest:
    policy: str = ""
    budget: int = 0
    person: str = ""
    select: str = ""
    seed: int = 0
    max_failure_rate: float = 0.0


class Planned(NamedTuple):
    """A plan as the node hands it out."""

    plan: Plan
    scenario: str
    person: str
    people: tuple[str, ...]
    id: str = ""
    """Empty where the node does not follow it."""
    note: str = ""


def check_world_size(world: World) -> None:
    for news in world.news:
        check_name(news.name, "the name of news")
        check_printable(news.sentence, "news")
    sentences = [news.sentence for news in world.news]
    facts = [*world.state, *world.add_facts, *world.drop_facts]
    objects = [brought.name + brought.phrase for brought in world.objects]
    _check_size([world.problem, world.goal, *sentences], facts + objects)


def _check_size(texts: list[str], facts: list[str]) -> None:
    if sum(map(len, texts + facts)) > MAX_REQUEST_CHARACTERS or len(facts) > MAX_CHANGED_FACTS:
        raise InputError(
            f"the request is past the limits of {MAX_REQUEST_CHARACTERS >> 20} MiB of PDDL and "
            f"{MAX_CHANGED_FACTS:,} changed facts. Give the node the problem as a scenario."
        )
