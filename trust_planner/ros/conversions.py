"""The messages that several nodes use, to and from the library's types."""

import math
from dataclasses import fields, replace
from typing import Any

from rclpy.time import Time

from trust_planner import msg
from trust_planner.execution.progress import Progress
from trust_planner.planning.plan import Plan, Step
from trust_planner.scenario.errand_kinds import ErrandObject
from trust_planner.scenario.scenario import Scenario
from trust_planner.service.requests import Planned
from trust_planner.world.news import News
from trust_planner.world.world import World

_PLAIN_PROGRESS_FIELDS = [
    field.name for field in fields(Progress) if field.name not in ("stamp", "world")
]


def world_message(world: World | None) -> Any:
    if world is None:
        return msg.World()
    return msg.World(
        is_set=True,
        state=sorted(world.state),
        add_facts=world.add_facts,
        drop_facts=world.drop_facts,
        goal=world.goal,
        news=[_news_message(news) for news in world.news],
        problem=world.problem,
        objects=list(map(object_message, world.objects)),
    )


def world_from(message: Any) -> World | None:
    if not message.is_set:
        return None
    return World(
        state=frozenset(message.state),
        add_facts=tuple(message.add_facts),
        drop_facts=tuple(message.drop_facts),
        goal=message.goal,
        news=tuple(
            News.from_facts(news.name, news.sentence, news.held_before, news.not_held_before)
            for news in message.news
        ),
        problem=message.problem,
        objects=tuple(map(object_from, message.objects)),
    )


def object_message(brought: ErrandObject) -> Any:
    return msg.ErrandObject(**brought._asdict())


def object_from(message: Any) -> ErrandObject:
    kind = message.type.strip().lower() or "object"
    phrase = " ".join(message.phrase.split())
    return ErrandObject(message.name.strip().lower(), kind, phrase, message.is_public)


def progress_message(progress: Progress) -> Any:
    # Thousands of these are latched, and a problem's text may be long.
    world = progress.world and replace(progress.world, problem="")
    return msg.Progress(
        stamp=Time(nanoseconds=progress.stamp).to_msg(),
        world=world_message(world),
        **{name: getattr(progress, name) for name in _PLAIN_PROGRESS_FIELDS},
    )


def progress_from(message: Any) -> Progress:
    return Progress(
        stamp=Time.from_msg(message.stamp).nanoseconds,
        world=world_from(message.world),
        **{name: getattr(message, name) for name in _PLAIN_PROGRESS_FIELDS},
    )


def planned_from(message: Any, scenario: Scenario, start: frozenset[str]) -> Planned:
    """With what carrying it out takes: the steps and the words, but no beliefs."""
    plan = Plan(
        strategy=message.strategy,
        steps=tuple(_step_from(step) for step in message.steps),
        cost=message.cost,
        start=start,
        prior=scenario.prior,
        beliefs_before=(),
        beliefs_after=(),
        statements=tuple(message.statements),
        statement_features=tuple(message.statement_features),
        corrections=tuple(message.corrections),
        correction_features=tuple(message.correction_features),
        quality=message.quality,
        gap=None if math.isnan(message.gap) else message.gap,
    )
    return Planned(plan, message.scenario, message.person, tuple(message.people), message.id)


def _step_from(message: Any) -> Step:
    return Step(
        action=message.action,
        cost=message.cost,
        reason=message.reason,
        reason_features=tuple(message.reason_features),
    )


def _news_message(news: News) -> Any:
    return msg.News(
        name=news.name,
        sentence=news.sentence,
        held_before=news.held_before,
        not_held_before=news.not_held_before,
    )
