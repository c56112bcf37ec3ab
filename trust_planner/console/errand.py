"""The errand under way, as the store and the executor's reports have it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from trust_planner.console.site import Site
from trust_planner.errors import InputError
from trust_planner.execution.location import LocationFacts
from trust_planner.execution.mapping import Mapping
from trust_planner.execution.progress import Progress
from trust_planner.language.language import Language
from trust_planner.people.plans import AT_GOAL, FollowedPlan
from trust_planner.people.store import Store
from trust_planner.reports.route_map import RouteMap, route_map
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.route import ScenarioRef


@dataclass(frozen=True)
class ErrandView:
    plan: FollowedPlan
    earlier: FollowedPlan | None
    """The plan that this one took over from."""
    scenario: Scenario | None
    mapping: Mapping | None
    report: Progress | None
    """The executor's last about this plan."""
    world: ScenarioRef
    """The robot's newest, whose news may have changed since the plan was made."""

    @cached_property
    def done(self) -> list[str]:
        return [step.action for step in self.plan.done]

    @cached_property
    def ahead(self) -> list[str]:
        has_given_up = self.report and self.report.kind == "gave_up"
        if self.plan.closed or has_given_up or not self.plan.on_route:
            return []
        return [step.action for step in self.plan.route.transitions[len(self.done) :]]

    def status(self, language: Language) -> str:
        if self.ahead:
            has_set_off = self.done or self.earlier or self.report
            return language.sentence(
                "page_step_now" if has_set_off else "page_step_planned",
                number=str(len(self.done) + 1),
                count=str(len(self.done) + len(self.ahead)),
            )
        if self.plan.closed == AT_GOAL:
            return language.sentence("page_done")
        return language.sentence("page_stopped" if self.plan.on_route else "page_left_plan")

    @cached_property
    def map(self) -> RouteMap | None:
        with suppress(InputError):  # the mapping lacks a place
            if self.mapping and self.scenario:
                before = [step.action for step in self.earlier.done] if self.earlier else []
                state = self.plan.state
                here = LocationFacts(self.scenario.domain, self.mapping).place_in(state)
                return route_map(self.mapping, self.scenario, here, before + self.done, self.ahead)
        return None

    def say(self, action: str) -> str:
        return self.scenario.say(action) if self.scenario else action


def errand_in(site: Site, store: Store) -> ErrandView | None:
    return site.cached("errand", lambda: _errand_in(site, store))


def _errand_in(site: Site, store: Store) -> ErrandView | None:
    """The executor's plan if it reports one, since anyone may ask the node for others."""
    plans = [store.plans.get(plan_id) for plan_id in store.overview.latest_plans()]
    reported = dict.fromkeys(report.plan_id for report in reversed(site.heard) if report.plan_id)
    with suppress(InputError):
        reported_plans = [store.plans.get(plan_id) for plan_id in list(reported)[:2]]
        if reported_plans and not reported_plans[0].closed:
            plans = reported_plans
    if not plans:
        return None
    plan, *others = plans
    # A plan that takes over from another starts one tick of the store's clock after its last step.
    earlier = next((other for other in others if other.stamps[-1] + 1 == plan.stamps[0]), None)
    report = next((heard for heard in reversed(site.heard) if heard.plan_id == plan.id), None)
    return errand_view(site, store, plan, earlier, report)


def errand_view(
    site: Site,
    store: Store,
    plan: FollowedPlan,
    earlier: FollowedPlan | None,
    report: Progress | None,
) -> ErrandView:
    scenario = site.scenario(plan.route.ref)
    mapping = site.mapping(scenario) if scenario else None
    newest = store.plans.newest_world(plan.route.scenario, of_a_robot=True)
    world = newest if newest and plan.route.is_errand else plan.route.ref
    return ErrandView(plan, earlier, scenario, mapping, report, world)


def world_of(site: Site, errand: ErrandView | None) -> ScenarioRef | None:
    """The scenario that beliefs are shown in: the errand's, with its news, or else the given."""
    return errand.world if errand and errand.scenario else site.default
