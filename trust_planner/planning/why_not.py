"""“Why not…?”: the cheapest plan with a step of that name, which is the *foil*, beside the plan."""

import math
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

from trust_planner.belief.belief import known_in
from trust_planner.deadline import STEPS_PER_SECOND, Deadline
from trust_planner.errors import BudgetError, InputError, WorkLimitError, suggest
from trust_planner.planning.plan import Plan
from trust_planner.planning.schedule import Schedule
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph
from trust_planner.scenario.foil import FOIL, is_step_named, with_step_named
from trust_planner.scenario.grounding.model_sets import ROBOT
from trust_planner.scenario.grounding.obstacles import what_blocks
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.grounding.task import ground
from trust_planner.scenario.scenario import Scenario
from trust_planner.scenario.wording import say_condition

# What may be spent on sets of features that might be the reason.
_MOST_SETS = 300  # all of 8 features, the triples of 12, or the pairs of 24
_MOST_STEPS = 2 * STEPS_PER_SECOND
_STEPS_PER_SET = 5_000  # the Python around the searches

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
    """False if the foil is not proven the cheapest, or the search for a reason was cut short."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"features": list(self.features), "foil": list(self.foil)}


def answer(schedule: Schedule, plan: Plan, asked: str, deadline: Deadline) -> Answer:
    scenario = schedule.scenario
    name = name_of(scenario, asked)
    for number, action in enumerate(plan.actions, 1):
        if is_step_named(scenario, action, name):
            text = f"I do: at step {number} I {scenario.say(action)}."
            return Answer(verdict="does", step=number, answer=text)
    changed = with_step_named(scenario, name)
    encoding = Encoding(ground(changed.models), plan.start)
    foils = _CheapestPlans(Schedule(changed, encoding, "counting"), plan.start, deadline)
    foil, cost = foils.of(ROBOT, deadline)
    step = next((scenario.say(step) for step in foil if is_step_named(scenario, step, name)), "")
    extra = 0.0 if math.isclose(cost, plan.cost) else cost - plan.cost
    if extra <= 0:
        verdict = "That would work too, and cost less." if extra < 0 else "That would work too."
        text = f"I could {step}. {verdict} {_WHY_THIS.get(plan.strategy, _LOOKS_NATURAL)}"
        return Answer(
            verdict="as_good", answer=text, extra_cost=extra, foil=foil, exact=foils.are_exact
        )
    features, exact = _reason(foils, schedule, plan.start, deadline)
    told = " ".join(
        feature.description for feature in scenario.features if feature.name in features
    )
    if not foil:
        text = f"I cannot. {told}" if told else _obstacle(scenario, encoding, plan.start)
        return Answer(verdict="cannot", answer=text, features=features, exact=exact)
    text = f"I could {step}, but that would cost {extra:.4g} more. {told}".strip()
    return Answer(
        verdict="dearer", answer=text, features=features, extra_cost=extra, foil=foil, exact=exact
    )


class _CheapestPlans:
    """Of one task from one start, in any model."""

    def __init__(self, schedule: Schedule, start: State, deadline: Deadline) -> None:
        self.everyone = schedule.everyone
        self._encoding = schedule.encoding
        self._start = self._encoding.pack(start)
        self._paths, self.are_exact = schedule.shortest_paths(self._start[None], deadline)

    def of(self, model: int, deadline: Deadline) -> tuple[tuple[str, ...], float]:
        """A plan and its cost in that model; no actions and an infinite cost if there is none."""
        actions = self._paths.cheapest(model, self._start, deadline)
        if actions is None:
            return (), math.inf
        graph = StateGraph.past_goals(self.everyone.only(model))
        cost = graph.cost_along(self._start, actions) / self._encoding.scale
        # Twelve digits drop what the scaling has added.
        return tuple(self._encoding.actions[action] for action in actions), float(f"{cost:.12g}")


def _reason(
    foils: _CheapestPlans, schedule: Schedule, start: State, deadline: Deadline
) -> tuple[tuple[str, ...], bool]:
    """The fewest features without which a person would expect the foil; none if there are none.

    They would if a cheapest plan of their model is a foil. Also returns whether that is sure.
    """
    bits = sorted(foils.everyone.features_of())
    limit = deadline.limited_to(_MOST_STEPS)
    try:
        plans = _CheapestPlans(schedule, start, deadline)
        if not (foils.are_exact and plans.are_exact):
            return (), False  # a reason that might be false is worse than none
        for lacked in _smallest_sets(bits):
            limit.spend(_STEPS_PER_SET)
            limit.check()
            _, foil_cost = foils.of(~lacked, limit)
            if foil_cost < math.inf and foil_cost <= plans.of(~lacked, limit)[1] * (1 + 1e-9):
                return known_in(lacked, schedule.scenario.prior.features), True
    except WorkLimitError:
        pass
    except BudgetError:
        return (), False
    return (), True


def _smallest_sets(bits: Sequence[int]) -> Iterator[int]:
    """Single features, then pairs and so on, as long as all of a size can be tried."""
    count = 0
    for size in range(1, len(bits) + 1):
        count += math.comb(len(bits), size)
        if count > _MOST_SETS:
            return
        yield from map(sum, combinations(bits, size))


def _obstacle(scenario: Scenario, foils: Encoding, start: State) -> str:
    """The answer where no feature explains why there is no foil."""
    with suppress(BudgetError, InputError):
        for obstacle in what_blocks(foils.task, start, FOIL):
            if obstacle.missing_link:
                return f"I cannot. There is no {obstacle.missing_link.replace('-', ' ')} for that."
            if cause := obstacle.need and say_condition(scenario, obstacle.need, holds=False):
                return f"I cannot {scenario.say(obstacle.action)}, because {cause}."
    return "I cannot. No way to my goal has such a step."


def name_of(scenario: Scenario, asked: str, hidden: Container[str] = ()) -> str:
    """A name may come as it is said, too. A hidden one is taken for unknown."""
    objects = (name for name in scenario.problem.objects if name not in hidden)
    names = [*scenario.models.schemas, *objects]
    word = " ".join(asked.lower().split())
    if word in names:
        return word
    by_phrase = {
        scenario.phrases.get(name, name).lower().removeprefix("the "): name for name in names
    }
    if name := by_phrase.get(word.removeprefix("the ")):
        return name
    raise InputError(f"'{asked[:70]}' is no action and no object. {suggest(word, names)}")
