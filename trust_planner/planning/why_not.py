"""“Why not…?”: the cheapest plan with a step of that name, which is the *foil*, beside the plan."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any, Literal

from trust_planner.belief.belief import known_in
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError, InputError, suggest
from trust_planner.planning.plan import Plan
from trust_planner.planning.solvers import Solvers
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph
from trust_planner.scenario.foil import FOIL, with_step_named
from trust_planner.scenario.grounding.model_sets import ROBOT
from trust_planner.scenario.grounding.obstacles import what_blocks
from trust_planner.scenario.grounding.task import ground
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.scenario import Scenario

_MOST_SETS = 2_100  # of features to try: all of 11, or the pairs of 64

_WHY_THIS = {
    "optimal": "I took the first of my cheapest ways.",
    "spoken": "I chose the way that should surprise you least, for what it costs.",
}
_LOOKS_NATURAL = "I chose the way that should look most natural to you, for what it costs."


@dataclass(frozen=True, kw_only=True)
class Answer:
    verdict: Literal["does", "cannot", "dearer", "as_good"]
    answer: str
    """What to say."""
    features: tuple[str, ...] = ()
    """Those that the asker probably lacks, and that the answer tells."""
    extra_cost: float | None = None
    """What the foil costs above the plan."""
    step: int = 0
    """For `does`, which step it is, from 1."""
    foil: tuple[str, ...] = ()
    exact: bool = True
    """False if the task was too large to prove that the foil is the cheapest."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"features": list(self.features), "foil": list(self.foil)}


def answer(scenario: Scenario, plan: Plan, asked: str, deadline: Deadline) -> Answer:
    name = _name_of(scenario, asked)
    for number, action in enumerate(plan.actions, 1):
        if name in atom_of(action):
            return Answer(
                verdict="does",
                step=number,
                answer=f"I do: at step {number} I {scenario.say(action)}.",
            )
    foils = _Foils(with_step_named(scenario, name), plan, deadline)
    actions, cost = foils.cheapest(ROBOT)
    step = next((scenario.say(action) for action in actions if name in atom_of(action)), "")
    extra = 0.0 if math.isclose(cost, plan.cost) else cost - plan.cost
    if extra <= 0:
        why = _WHY_THIS.get(plan.strategy, _LOOKS_NATURAL)
        text = f"I could {step}. That would work too{', and cost less' * (extra < 0)}. {why}"
        return Answer(
            verdict="as_good", answer=text, extra_cost=extra, foil=actions, exact=foils.exact
        )
    features = foils.fewest_features(foils.is_as_good if actions else foils.exists)
    told = " ".join(it.description for it in scenario.features if it.name in features)
    if actions:
        text = f"I could {step}, but that would cost {extra:.4g} more. {told}".strip()
        return Answer(
            verdict="dearer",
            answer=text,
            features=features,
            extra_cost=extra,
            foil=actions,
            exact=foils.exact,
        )
    return Answer(
        verdict="cannot",
        answer=f"I cannot. {told or foils.obstacle()}",
        features=features,
        exact=foils.exact,
    )


def _name_of(scenario: Scenario, asked: str) -> str:
    """A name may come as it is said, too."""
    names = [*scenario.models.schemas, *scenario.problem.objects]
    word = " ".join(asked.lower().split())
    said = {scenario.phrases.get(it, it).lower().removeprefix("the "): it for it in names}
    if name := word if word in names else said.get(word.removeprefix("the "), ""):
        return name
    raise InputError(f"'{asked[:70]}' is no action and no object. {suggest(word, names)}")


class _Foils:
    """The task whose plans are the foils, in any model."""

    def __init__(self, scenario: Scenario, plan: Plan, deadline: Deadline) -> None:
        self._scenario = scenario
        self._plan = plan
        self._deadline = deadline
        self.exact = True
        self._encoding = Encoding(ground(scenario.models), plan.start)
        self._solvers = Solvers(scenario, self._encoding, "counting")
        self._everyone = self._solvers.exact.everyone
        self._start = self._encoding.pack(plan.start)
        self._backend = self._solvers.exact.backend
        # With resources, one pass over the relaxed states is quicker than a search with levels.
        if not self._encoding.resources or not self._use_estimates(only_if_exact=True):
            try:
                self._backend.cheapest(ROBOT, self._start, deadline.part(0.3))
            except BudgetError:
                self._use_estimates(only_if_exact=False)

    def cheapest(self, model: int) -> tuple[tuple[str, ...], float]:
        actions = self._backend.cheapest(model, self._start, self._deadline)
        if actions is None:
            return (), math.inf
        return tuple(self._encoding.actions[it] for it in actions), self._cost(actions, model)

    def exists(self, model: int) -> bool:
        return bool(self.cheapest(model)[0])

    def is_as_good(self, model: int) -> bool:
        """Whether the foil costs no more there than the plan does."""
        numbers = [self._encoding.action_numbers.get(action, -1) for action in self._plan.actions]
        actions, cost = self.cheapest(model)
        return bool(actions) and cost <= self._cost(numbers, model) * (1 + 1e-9)

    def fewest_features(self, holds: Callable[[int], bool]) -> tuple[str, ...]:
        """The first of the smallest sets without which it holds; none if that takes too long."""
        bits = sorted(self._everyone.features_of())
        names = self._scenario.prior.features
        sets = (own for count in range(len(bits)) for own in combinations(bits, count + 1))
        limit = self._deadline.part(0.8, 5.0)
        with suppress(BudgetError):
            for own in islice(sets, _MOST_SETS):
                limit.check()
                if holds(~sum(own)):
                    return known_in(sum(own), names)
        return ()

    def obstacle(self) -> str:
        causes = []
        with suppress(BudgetError, InputError):
            causes = list(map(str, what_blocks(self._encoding.task, self._plan.start, FOIL)))
        return (
            f"{causes[0][0].upper()}{causes[0][1:]}."
            if causes
            else "No way to my goal has such a step."
        )

    def _use_estimates(self, only_if_exact: bool) -> bool:
        estimator = self._solvers.estimator
        backend = estimator.backend(self._start[None], self._deadline, with_tour=False)
        if backend is None or (only_if_exact and not estimator.knows_least_costs):
            return False
        self._backend = backend
        self.exact = estimator.knows_least_costs
        return True

    def _cost(self, actions: list[int], model: int) -> float:
        """In the model; infinite if it cannot do them."""
        total = StateGraph.past_goals(self._everyone.only(model)).cost_along(self._start, actions)
        return float(f"{total / self._encoding.scale:.12g}")
