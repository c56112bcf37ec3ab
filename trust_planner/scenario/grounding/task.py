"""The ground task of every model."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from trust_planner.scenario.grounding.grounder import Condition, Operator, Rule
from trust_planner.scenario.grounding.models import Models
from trust_planner.scenario.grounding.numbers import Amount, Sum
from trust_planner.scenario.grounding.operator_cache import OperatorCache
from trust_planner.scenario.pddl.syntax import Atom

HAS_VALUE = ":has-value"
"""The predicate of the facts that say that a number has a value. No PDDL name has a colon."""


@dataclass(frozen=True)
class GroundTask:
    models: Models
    facts: list[Atom]
    comparisons: dict[int, Sum]
    operators: list[Operator]
    rules: list[Rule]
    goal: Condition

    @cached_property
    def by_action(self) -> dict[str, list[Operator]]:
        return {
            action: list(operators)
            for action, operators in groupby(self.operators, lambda operator: operator.action)
        }

    @cached_property
    def robot_costs(self) -> dict[str, Amount]:
        return {
            operator.action: operator.cost
            for operator in self.operators
            if operator.models.has_robot
        }

    @cached_property
    def positive_costs(self) -> list[float]:
        """The robot's, of those that depend on no changing number."""
        costs = [
            cost for cost in self.robot_costs.values() if not isinstance(cost, Sum) and cost > 0
        ]
        return costs or [1.0]

    def rationality(self, setting: float | None) -> float:
        """β: the setting, or by default 1 over the least cost."""
        return 1 / min(self.positive_costs) if setting is None else setting

    def is_derived(self, fact: int) -> bool:
        predicate = self.facts[fact][0]
        return predicate not in self.models.changing and predicate != HAS_VALUE


def ground(models: Models, cache: OperatorCache | None = None) -> GroundTask:
    grounder, operators = (cache or OperatorCache()).operators(models)
    goal = grounder.condition(models.problem.goal, {})
    rules = grounder.rules()
    return GroundTask(models, grounder.facts, grounder.comparisons, operators, rules, goal)
