"""A PDDL scenario and a person: the states where what they expect loses most against the robot."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.belief.by_model import ByModel, Floats
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError, InputError, NoPlanError, suggest
from trust_planner.files import YamlFile, read_yaml
from trust_planner.planning.choices import STRATEGIES
from trust_planner.planning.plan import Expectations, Step
from trust_planner.planning.planner import Planner
from trust_planner.planning.scoring.reasons import with_reason, with_sentences
from trust_planner.planning.warm_up import warm_up
from trust_planner.policies.explanation import Example, Explanation, amount
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.load import load_scenario
from trust_planner.scenario.scenario import Scenario

MAX_STATES = 300
"""How many of the states along the robot's near-cheapest plans are looked at."""
_NEGLIGIBLE = 1e-9
_FACTS_IN_A_NAME = 8

warm_up()  # on import, like the other kernels, so that no time limit pays for it


@dataclass(frozen=True, eq=False)
class _Situation:
    index: int
    state: State
    expectations: Expectations
    actions: list[str]
    """The robot's plan from there."""
    criticality: float
    losses: Floats
    """What each expected action loses against the robot's own."""
    model_losses: ByModel
    """What each model's expectation loses."""
    dead_end_loss: float
    """The loss of an action that the robot cannot do, or cannot recover from."""

    @property
    def action(self) -> str:
        return self.actions[0]

    def loss(self, belief: Belief) -> float:
        return float(belief.mean(self.model_losses))


@dataclass(eq=False)
class ScenarioPolicy:
    """The policy is what the strategy does first from each state, for the given person."""

    scenario: Scenario
    strategy: str = "active"
    name: str = "scenario"
    files: tuple[Path, ...] = ()
    notes: list[str] = field(default_factory=list)
    seconds: float = 0.0

    def __post_init__(self) -> None:
        if self.strategy not in STRATEGIES:
            raise InputError(
                f"unknown strategy '{self.strategy}'. {suggest(self.strategy, STRATEGIES)}"
            )
        self._planner = Planner(self.scenario)

    def explain(self, budget: int, belief: Belief | None, deadline: Deadline) -> Explanation:
        """One lesson to an example. Each is learned by a copy of the belief before the next."""
        belief = belief or self.scenario.prior
        situations, notes = self._situations(belief, deadline)
        examples: list[Example] = []
        taught: set[str] = set()
        lessons = self._lessons(situations, belief)
        count = len(lessons)
        while len(examples) < budget:
            open_lessons = [lesson for lesson in lessons if not taught.issuperset(lesson)]
            if not open_lessons:
                break
            members = lessons[open_lessons[0]]
            situation, step = members[0]
            examples.append(self._example(situation, step, belief, len(members)))
            taught.update(open_lessons[0])
            belief = self._after(belief, situation, step)
            situations.remove(situation)
            lessons = self._lessons(situations, belief)
        if len(examples) < budget:
            further = "further " if examples else ""
            notes.append(f"These states hold no {further}lesson for the person.")
        return Explanation(
            policy=self.name,
            examples=tuple(examples),
            states=len(situations) + len(examples),
            clusters=max(count, len(examples)),
            rare_states=0,
            notes=tuple(notes),
            seconds=deadline.seconds,
        )

    def _situations(self, belief: Belief, deadline: Deadline) -> tuple[list[_Situation], list[str]]:
        planner = self._planner
        situations = []
        inexact = 0
        states = planner.states_near_plans(MAX_STATES, _left(deadline))
        notes = []
        if len(states) == MAX_STATES:
            notes.append(f"Only the {MAX_STATES} states nearest the start were looked at.")
        errand_cost = 0.0
        if states:
            errand_cost = -max(planner.action_values(planner.start, _left(deadline)).values())
        try:
            for index, state in enumerate(states):
                deadline.check(f"planning from state {index + 1} of {len(states)}")
                try:
                    plan = planner.plan(belief, self.strategy, _left(deadline) / 4, start=state)
                except BudgetError:
                    raise
                except NoPlanError:
                    continue
                situations.append(
                    self._situation(index, state, plan.actions, errand_cost, deadline)
                )
                inexact += not plan.exact
        except BudgetError:
            if not situations:
                raise
            notes = [f"The time ran out after {len(situations)} of {len(states)} states."]
        if inexact:
            notes.append(f"In {inexact} states the robot's plan is not proven the best.")
        return situations, notes

    def _situation(
        self, index: int, state: State, actions: list[str], errand_cost: float, deadline: Deadline
    ) -> _Situation:
        """What the robot cannot do, or cannot recover from, loses a whole errand more than the
        worst that it can. So does expecting that it cannot go on at all."""
        expectations = self._planner.expectations(state, _left(deadline))
        values = self._planner.action_values(state, _left(deadline))
        finite = {name: value for name, value in values.items() if np.isfinite(value)}
        lowest_value = min(finite.values()) - (errand_cost or 1)
        losses = np.array(
            [
                values[actions[0]] - finite.get(action, lowest_value)
                for action in expectations.actions
            ]
        )
        dead_end_loss = values[actions[0]] - lowest_value
        features, likelihood = expectations.table
        stuck = 1 - likelihood.sum(axis=1)
        model_losses = ByModel(features, likelihood @ losses + stuck * dead_end_loss)
        action_values = [finite.get(name, lowest_value) for name in values]
        criticality = max(action_values) - float(np.mean(action_values))
        return _Situation(
            index, state, expectations, actions, criticality, losses, model_losses, dead_end_loss
        )

    def _lessons(
        self, situations: list[_Situation], belief: Belief
    ) -> dict[tuple[str, ...], list[tuple[_Situation, Step]]]:
        """The states with a loss, by what they teach. Lessons and their states run worst first."""
        lessons: dict[tuple[str, ...], list[tuple[_Situation, Step]]] = {}
        for situation in sorted(situations, key=lambda other: -round(other.loss(belief), 9)):
            if situation.loss(belief) > _NEGLIGIBLE:
                step = self._reasoned(situation, belief)
                choice = f"{step.name} or {step.expected_action.strip('()').partition(' ')[0]}"
                lessons.setdefault(step.reason_features or (choice,), []).append((situation, step))
        return lessons

    def _reasoned(self, situation: _Situation, belief: Belief) -> Step:
        """A surprising step has the reason that a plan would give. Any other gets the feature
        whose telling takes away most of the loss."""
        scenario = self.scenario
        expectations = situation.expectations
        find = self._planner.difference_finder(situation.state, situation.actions)
        step = with_reason(
            Step(action=situation.action, cost=0), expectations, [belief], scenario, find
        )
        if step.reason:
            return step
        shares = belief.mean(expectations.table) * situation.losses
        rival = expectations.actions[int(shares.argmax())] if shares.max() > _NEGLIGIBLE else ""
        opening = "You might think that I cannot reach my goal from here."
        if rival:
            opening = f"You might expect me to {scenario.say(rival)}."
        gains = [
            situation.loss(belief) - situation.loss(scenario.learning.told(belief, [name]))
            for name in belief.features
        ]
        if max(gains, default=0) > 0.1 * situation.loss(belief):
            said = replace(step, reason_features=(belief.features[int(np.argmax(gains))],))
            return replace(
                with_sentences(said, expectations, [belief], scenario, find), expected_action=rival
            )
        if rival and situation.losses[int(shares.argmax())] < situation.dead_end_loss:
            because = f"That would cost {amount(situation.losses[int(shares.argmax())])} more."
        else:
            because = "That would not get me to my goal." if rival else "I can."
        return Step(
            action=step.action,
            cost=0,
            expected_action=rival,
            reason=f"{opening} {because}",
        )

    def _after(self, belief: Belief, situation: _Situation, step: Step) -> Belief:
        """The person sees the action, and hears the reason."""
        learning = self.scenario.learning
        expected = situation.expectations
        seen = learning.watched(belief, expected.sight(step.action))
        return learning.told(seen, step.reason_features)

    def _example(self, situation: _Situation, step: Step, belief: Belief, size: int) -> Example:
        start = self.scenario.start
        state = situation.state
        changes = sorted(state - start) or [f"(not {fact})" for fact in sorted(start - state)]
        name = f"the start, changed to {' '.join(changes)}" if changes else "the start"
        if changes and 0 < len(state) <= _FACTS_IN_A_NAME:
            name = " ".join(sorted(state))
        expected = belief.mean(situation.expectations.table)
        return Example(
            name=name,
            index=situation.index,
            action=step.action,
            action_names=situation.expectations.actions,
            action_probabilities=tuple(map(float, expected)),
            probabilities_are="what the person expects",
            score=situation.loss(belief),
            cluster_size=size,
            sentence=f"From {name} I {self.scenario.say(step.action)}. {step.reason}",
            criticality=situation.criticality,
            other_action=step.expected_action,
            reason=step.reason,
        )


def _left(deadline: Deadline) -> float:
    return max(deadline.left, 1e-6)


def read(file: YamlFile, deadline: Deadline) -> ScenarioPolicy:
    """Keys given beside the file are the strategy, or else settings of the scenario."""
    on_file = read_yaml(file.path).data
    given = {key: value for key, value in file.data.items() if value != on_file.get(key)}
    strategy = str(given.pop("strategy", "active"))
    problem = given.pop("problem", None)
    scenario = load_scenario(file.path, problem and str(problem), given)
    return ScenarioPolicy(scenario, strategy, files=scenario.files)
