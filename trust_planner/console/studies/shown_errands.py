"""The errands of one condition, and which of their steps a participant sees."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from trust_planner.belief.belief import Belief
from trust_planner.console.studies.design import Study
from trust_planner.errors import InputError, suggest
from trust_planner.execution.rules import check_saved_plan
from trust_planner.interop.plan_files import read_plan
from trust_planner.planning.plan import Plan
from trust_planner.planning.planner import Planner
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.legs import Stop, stops_of
from trust_planner.scenario.scenario import Scenario
from trust_planner.scenario.site import Post


@dataclass(frozen=True)
class ShownErrand:
    planner: Planner
    plan: Plan
    speaks: bool
    post: Post | None
    """Where the participant stands. Without one they follow the robot."""

    @cached_property
    def states(self) -> list[State]:
        return self.planner.scenario.walk(self.plan.actions)

    @cached_property
    def stops(self) -> list[Stop]:
        return stops_of(self.planner.scenario.site, self.plan.actions, self.states)

    @cached_property
    def seen(self) -> list[int]:
        """The indices of the steps."""
        steps = enumerate(self.plan.steps)
        return [
            index for index, step in steps if not self.post or self.post.sees_any(step.arguments)
        ]

    def told(self, index: int) -> tuple[str, ...]:
        return self.plan.steps[index].reason_features if self.speaks else ()

    def choices(self, index: int) -> tuple[str, ...]:
        """The actions that someone might expect in a step's place."""
        if not self.post:
            return self.planner.expectations(self.states[index]).actions
        if not self.stops[index]:
            return ()
        return self.planner.expectations(self.states[index], stop=self.stops[index]).actions


def planners_of(study: Study, scenario: Scenario) -> list[Planner]:
    """One for each errand. All of them begin where the problem does."""
    planners = []
    for number, goal in enumerate(study.file.data.get("errands", [""])):
        try:
            planners.append(Planner(scenario.changed(goal=goal) if goal else scenario))
        except InputError as error:
            raise study.file.error(["errands", number], str(error)) from None
    return planners


def post_of(study: Study, scenario: Scenario) -> Post | None:
    name = study.text("post")
    posts = scenario.site.posts
    if name and name not in posts:
        raise study.file.error(
            ["post"], f"the scenario has no post '{name}'. {suggest(name, posts)}"
        )
    return posts.get(name)


def shown_errands(
    study: Study, planners: list[Planner], keys: dict[str, Any]
) -> Iterator[ShownErrand]:
    """The robot remembers, from errand to errand, what it has taught."""
    strategy = keys.get("strategy", "given")
    speaks = keys.get("speak", strategy == "spoken")
    post = post_of(study, planners[0].scenario)
    follower = None if post else planners[0].scenario.prior
    posts: dict[str, Belief] = {}
    for planner in planners:
        if "plan" in keys:
            path = study.path(keys["plan"])
            actions = read_plan(path)
            check_saved_plan(planner.scenario, actions, str(path))
            plan = planner.score(actions, follower, strategy=strategy)
        elif post and strategy == "optimal":
            plan = planner.plan([], strategy)
        else:
            plan = planner.plan(follower, strategy, posts=posts)
        if post:
            posts = dict(zip(plan.watchers, plan.beliefs_after, strict=False))
            plan = replace(plan, strategy="spoken")  # so that its steps are recorded leg by leg
        else:
            follower = plan.belief_after
        yield ShownErrand(planner, plan, speaks, post)
