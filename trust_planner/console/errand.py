"""The errand under way: by the executor's journal, else by its reports, else by the store."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from trust_planner.console.activity import Activity, PlanStep, State
from trust_planner.console.site import Site
from trust_planner.errors import InputError
from trust_planner.execution.journal.errands import ErrandRecord
from trust_planner.execution.location import LocationFacts
from trust_planner.execution.mapping import Mapping
from trust_planner.people.plans import AT_GOAL, FollowedPlan
from trust_planner.people.store import Store
from trust_planner.reports.route_map import RouteMap, route_map
from trust_planner.scenario.pddl.sexpr import read_group
from trust_planner.scenario.places import destination_of
from trust_planner.scenario.privacy import View
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.route import ScenarioRef


@dataclass(frozen=True)
class ErrandView:
    activity: Activity
    plan: FollowedPlan | None
    """The store's, which is behind the robot while the node is away."""
    scenario: Scenario | None
    mapping: Mapping | None
    world: ScenarioRef | None
    """The robot's newest, whose news may have changed since the plan was made."""

    @property
    def done(self) -> list[str]:
        return [step.action for step in self.activity.trail]

    @property
    def ahead(self) -> list[str]:
        return list(self.activity.ahead)

    @cached_property
    def place(self) -> str:
        """Where it last arrived; empty if nothing tells."""
        for move in filter(self._is_move, reversed(self.activity.steps_since_place)):
            return self._destination(move)
        if not self.activity.place and self.scenario and self.mapping and self.plan:
            return LocationFacts(self.scenario.domain, self.mapping).place_in(self.plan.state)
        return self.activity.place

    @property
    def floor(self) -> str:
        floors = self.mapping.floors if self.mapping else {}
        return floors.get(self.place, self.activity.floor)

    @property
    def leg_ahead(self) -> list[str]:
        """The moves up to its next stop."""
        return list(takewhile(self._is_move, self.ahead))

    @property
    def next_stop(self) -> str:
        return self._destination(self.leg_ahead[-1]) if self.leg_ahead else ""

    def map(self, view: View | None = None) -> RouteMap | None:
        """Only staff see other legs, which show where else it has been and is going."""
        done = self.done
        ahead = self.ahead
        hidden = view.hidden_objects if view else frozenset()
        if view and view.is_public:
            done = list(takewhile(self._is_move, reversed(done)))[::-1]
            ahead = self.leg_ahead
        if not (self.mapping and self.scenario):
            return None
        stops = {self.place, self.next_stop} - {""}
        labels = {place: self.scenario.label_of(place) for place in stops}
        with suppress(InputError):  # the mapping lacks a place, or all are hidden
            return route_map(self.mapping, self.scenario, self.place, done, ahead, labels, hidden)
        return None

    def say(self, action: str) -> str:
        return self.scenario.say(action) if self.scenario else action

    def phrase(self, name: str) -> str:
        return self.scenario.phrase_of(name) if self.scenario else name

    def _destination(self, action: str) -> str:
        return destination_of(self.scenario.domain, action) if self.scenario else ""

    def _is_move(self, action: str) -> bool:
        if self.scenario and self.scenario.site.moves:
            return self.scenario.site.is_move(action)
        return bool(self._destination(action))


def errand_in(site: Site, store: Store, person: str | None = None) -> ErrandView | None:
    """For a person, it is never a plan that was made for somebody else."""
    return site.cached(("errand", person), lambda: _errand_in(site, store, person))


def errand_view(site: Site, store: Store, activity: Activity) -> ErrandView:
    plan = store.plans.find(activity.plan_id) if activity.plan_id else None
    if plan is None:
        return _view(site, activity, None, site.default, site.default)
    planned = tuple(step.action for step in plan.route.transitions)
    known = len(activity.actions)
    if known and planned[known - 1 : known] == activity.actions[-1:]:
        activity = replace(activity, actions=planned)  # a late listener has missed the plan
    newest = store.plans.newest_world(plan.route.scenario, of_a_robot=True)
    world = newest if newest and plan.route.is_errand else plan.route.ref
    return _view(site, activity, plan, plan.route.ref, world)


def world_of(site: Site, errand: ErrandView | None) -> ScenarioRef | None:
    """The scenario that beliefs are shown in: the errand's, with its news, or else the given."""
    return errand.world if errand and errand.scenario else site.default


def errand_name(errand: ErrandRecord, scenario: Scenario | None) -> str:
    """As it was asked for, or else the facts of its goal, with the site's words for the names."""
    request = errand.request
    if request.kind:
        arguments = ", ".join(f"{name} {text}" for name, text in request.arguments.items())
        return f"{request.kind}: {arguments}" if arguments else request.kind
    goal = read_group(errand.goal, "goal")
    atoms = [str(part) for part in goal[1:]] if goal.head == "and" else [errand.goal]
    atoms = [atom for atom in atoms if atom.count("(") == 1]  # not a bound on the battery, say
    if scenario is None or not atoms:
        return errand.goal
    phrases = {brought.name: brought.phrase for brought in request.objects if brought.phrase}
    parts = []
    for atom in atoms:
        predicate, *names = atom.strip("()").split()
        words = ", ".join(phrases.get(name) or scenario.phrase_of(name) for name in names)
        parts.append(f"{predicate}: {words}" if words else predicate)
    return "; ".join(parts)


def _view(
    site: Site,
    activity: Activity,
    plan: FollowedPlan | None,
    ref: ScenarioRef | None,
    world: ScenarioRef | None,
) -> ErrandView:
    scenario = site.scenario(ref)
    return ErrandView(activity, plan, scenario, site.mapping(scenario) if scenario else None, world)


def _errand_in(site: Site, store: Store, person: str | None) -> ErrandView | None:
    activity = site.activity or _activity_in_store(site, store, person)
    return errand_view(site, store, activity) if activity else None


def _activity_in_store(site: Site, store: Store, person: str | None) -> Activity | None:
    """For a robot that is driven by its user's own program, which tells only the node."""
    plans = [store.plans.get(plan_id) for plan_id in store.overview.latest_plans()]
    if any(plan.route.is_errand for plan in plans):
        plans = [plan for plan in plans if plan.route.is_errand]
    elif person is not None:
        plans = [plan for plan in plans if person in plan.people]
    if not plans:
        return None
    # Anyone may ask for a plan, but only a robot does its steps.
    plan = next((plan for plan in plans if plan.phase == "started"), plans[0])
    # A plan that takes over from another starts one tick of the store's clock after its last step.
    earlier = [other for other in plans if other.stamps[-1] + 1 == plan.stamps[0]][:1]
    trail = [
        PlanStep(each.id, number, step.action)
        for each in (*earlier, plan)
        for number, step in enumerate(each.done, 1)
    ]
    time = plan.stamps[-1] / 1e9 if trail else 0.0
    activity = Activity(
        state="working",
        since=time,
        last_report=time,
        is_present=not site.is_node_stopped,
        plan_id=plan.id,
        actions=tuple(step.action for step in plan.route.transitions),
        steps_done=len(plan.done),
        is_in_step=bool(trail),
        trail=tuple(trail),
        steps_since_place=tuple(step.action for step in trail),
    )
    if plan.on_route and not plan.closed:
        return activity
    state: State = "finished" if plan.closed == AT_GOAL else "gave_up"
    cause = f"Its plan is over, since {plan.closed or 'it has left that plan'}."
    return replace(activity, state=state, cause=cause, actions=(), is_in_step=False)
