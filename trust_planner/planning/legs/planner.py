"""A spoken plan, leg by leg: each route and its words, for those who will see its steps."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.legs.stops import StopTasks
from trust_planner.planning.legs.wording import with_leg_sentences
from trust_planner.planning.plan import QUALITIES, Plan, Step, mean_chances
from trust_planner.planning.request import Leg, Request
from trust_planner.planning.schedule import Schedule
from trust_planner.planning.scoring import scores
from trust_planner.planning.states.graph import StateGraph
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.legs import PlanPart, parts_of
from trust_planner.scenario.privacy import public_view

_SHARE_OF_ONE_LEG = 2
"""A leg may use this many times an equal share of the work that is left, as most need little."""
_CHEAPEST_UNPROVEN = "The task is too large to prove that the order of its stops is the cheapest."


class LegPlanner:
    """For one request. `errand` is the schedule of the whole task."""

    def __init__(
        self, errand: Schedule, stops: StopTasks, request: Request, deadline: Deadline
    ) -> None:
        self._errand = errand
        self._scenario = errand.scenario
        self._public = public_view(self._scenario)
        self._stops = stops
        self._request = request
        self._deadline = deadline
        self._encoding = errand.encoding
        self._robot = StateGraph.of(errand.everyone.robot, useful=False)
        self._state = self._encoding.pack(request.start)
        self._unchanging = request.start - self._encoding.facts_in(self._state)
        self._beliefs = request.beliefs
        self._steps: list[Step] = []
        self._legs: list[Plan] = []

    def plan(self, on_progress: Callable[[Plan], None] | None) -> Plan | None:
        """None if there is no plan. The cheapest one is reported first, without scores."""
        cheapest = self._errand.cheapest_plan(self._request.start, self._deadline)
        if cheapest is None:
            return None
        outline = cheapest
        if self._request.actions is not None:
            outline = self._errand.exact.scorer.unscored(self._request, self._request.actions)
        if on_progress:
            on_progress(replace(outline, strategy="spoken", quality="unscored", gap=None))
        packed = self._errand.exact.scorer.states_along(outline.start, outline.actions)
        states = [self._encoding.facts_in(state) for state in packed]
        parts = list(parts_of(self._scenario.site, outline.actions, states))
        for index, part in enumerate(parts):
            if part.stop:
                legs_left = sum(bool(later.stop) for later in parts[index:])
                self._add_leg(part, outline, cheapest.cost, legs_left)
            else:
                self._add_unsurprising(outline.steps[part.first : part.end])
        return self._whole_plan(cheapest)

    def _add_unsurprising(self, steps: Sequence[Step]) -> None:
        """A step that is not a move surprises nobody, teaches nothing and gets no words."""
        knows = mean_chances(self._beliefs)
        self._add(
            [replace(step, expectedness=1.0, explicability=1.0, knows=knows) for step in steps]
        )

    def _add_leg(self, part: PlanPart, outline: Plan, least_cost: float, legs_left: int) -> None:
        planned = outline.steps[part.first : part.end]
        start = self._stops.relevant(self._facts)
        request = self._leg_request(part, outline, least_cost, start)
        steps_left = max(0.0, self._deadline.nominal_steps - self._deadline.steps)
        share = steps_left * min(1.0, _SHARE_OF_ONE_LEG / legs_left)
        deadline = replace(self._deadline.limited_to(2 * share), nominal_steps=max(1.0, share))
        try:
            with self._stops.schedule(part.stop, start) as schedule:
                leg = self._best_leg(schedule, request, part, outline.actions[part.end :], deadline)
                if leg.quality == "unscored":
                    # That would leave the whole plan without words, so this leg takes more.
                    given = replace(request, actions=tuple(leg.actions))
                    leg = schedule.plan(given, self._deadline, None) or leg
        except BudgetError as error:
            cause = f"{str(error).capitalize()}."
            leg = replace(outline, steps=planned, beliefs_after=self._beliefs, cause=cause)
            leg = replace(leg, quality="unscored")
        self._legs.append(leg)
        self._beliefs = leg.beliefs_after
        self._add(with_leg_sentences(self._scenario, self._public, leg.steps, self._request))

    def _best_leg(
        self,
        schedule: Schedule,
        request: Request,
        part: PlanPart,
        rest: Sequence[str],
        deadline: Deadline,
    ) -> Plan:
        """Most routes leave enough for the rest, so that is asked of all only if the best fails."""
        assert request.leg
        facts = self._facts

        def leaves_a_way(before: State, after: State) -> bool:
            return self._reaches_goal(self._encoding.pack((facts - before) | after), rest)

        careful = replace(request, leg=replace(request.leg, leaves_a_way=leaves_a_way))
        for attempt in (request, careful):
            leg = schedule.plan(attempt, deadline, None)
            if leg and self._reaches_goal(self._state, [*leg.actions, *rest]):
                return leg
        # The cheapest plan's own route may be no candidate, where it saves the battery.
        leg = schedule.plan(replace(request, actions=part.actions), deadline, None)
        assert leg, "the given route reaches its own stop"
        return leg

    def _leg_request(
        self, part: PlanPart, outline: Plan, least_cost: float, start: State
    ) -> Request:
        request = self._request
        settings = self._scenario.settings
        planned_cost = math.fsum(step.cost for step in outline.steps[part.first : part.end])
        most_cost = math.inf
        if settings.max_cost_ratio is not None:
            cost_so_far = math.fsum(step.cost for step in self._steps)
            later_cost = math.fsum(step.cost for step in outline.steps[part.end :])
            most_cost = settings.max_cost_ratio * least_cost - cost_so_far - later_cost
        sentences = sum(len(step.reason_features) for step in self._steps)
        leg = Leg(
            planned_cost=planned_cost,
            errand_cost=least_cost,
            most_cost=max(most_cost, planned_cost),
            sentences_left=request.max_statements - sentences if request.max_statements else None,
            private=frozenset(self._scenario.prior.features) - self._public.descriptions.keys(),
        )
        actions = None if request.actions is None else part.actions
        return replace(request, start=start, beliefs=self._beliefs, actions=actions, leg=leg)

    @property
    def _facts(self) -> State:
        return self._unchanging | self._encoding.facts_in(self._state)

    def _reaches_goal(self, state: Ints, actions: Sequence[str]) -> bool:
        """With its last action, and not before."""
        states = list(self._robot.follow(state, self._encoding.numbered(actions)))
        return len(states) == len(actions) + 1 and self._robot.is_goal(states[-1])

    def _add(self, steps: Sequence[Step]) -> None:
        """Where a cost depends on a number, an earlier route may have changed it."""
        numbers = self._encoding.numbered(step.action for step in steps)
        for step, number in zip(steps, numbers, strict=True):
            cost = self._encoding.cost(step.action, self._state)
            watchers = self._request.watchers_of(step.action)
            self._steps.append(replace(step, cost=cost, watchers=watchers))
            self._state = self._robot.steps_from(self._state).get(number, self._state)

    def _whole_plan(self, cheapest: Plan) -> Plan:
        parts = [cheapest, *self._legs]
        worst = max(parts, key=lambda part: QUALITIES.index(part.quality))
        gaps = [leg.gap for leg in self._legs if leg.gap is not None]
        plan = replace(
            cheapest,
            strategy="spoken",
            steps=tuple(self._steps),
            cost=math.fsum(step.cost for step in self._steps),
            watchers=self._request.names,
            beliefs_before=self._request.beliefs,
            beliefs_after=self._beliefs,
            quality=worst.quality,
            gap=sum(gaps, 0.0) if cheapest.exact and len(gaps) == len(self._legs) else None,
            cause=worst.cause or ("" if cheapest.exact else _CHEAPEST_UNPROVEN),
        )
        if plan.quality == "unscored":
            return plan
        plan = scores.summed_up(plan, self._scenario, cheapest.cost, with_corrections=False)
        chances = [leg.static_explicability or 0.0 for leg in self._legs]
        return replace(plan, static_explicability=math.prod(chances))
