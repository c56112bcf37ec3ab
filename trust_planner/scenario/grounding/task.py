"""The ground task of every model, and which of its actions are useful."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from trust_planner.deadline import check_time
from trust_planner.scenario.grounding.bindings import check_count
from trust_planner.scenario.grounding.grounder import Condition, Grounder, Operator, Rule, Signed
from trust_planner.scenario.grounding.models import Models, ModelSet
from trust_planner.scenario.pddl.syntax import Atom


@dataclass(frozen=True)
class GroundTask:
    models: Models
    facts: list[Atom]
    operators: list[Operator]
    useful: list[ModelSet]
    """For each operator, the models in which it is not needless."""
    rules: list[Rule]
    goal: Condition

    @cached_property
    def robot_costs(self) -> dict[str, float]:
        return {op.action: op.cost for op in self.operators if op.models & self.models.robot}

    @property
    def least_positive_cost(self) -> float:
        return min((cost for cost in self.robot_costs.values() if cost > 0), default=1.0)

    def is_derived(self, fact: int) -> bool:
        return self.facts[fact][0] not in self.models.changing


def ground(models: Models) -> GroundTask:
    grounder = Grounder(models)
    calls = []
    for schema in models.schemas.values():
        calls += [(schema, arguments) for arguments in grounder.arguments_of(schema)]
        check_count(len(calls), f"the action '{schema.name}'")
    operators = []
    for schema, arguments in calls:
        operators += grounder.operators(schema, arguments)
        check_count(len(operators), f"the action '{schema.name}'")
    goal = grounder.condition(models.problem.goal, {})
    rules = grounder.rules()
    useful = _useful(operators, rules, goal)
    return GroundTask(models, grounder.facts, operators, useful, rules, goal)


def _useful(operators: list[Operator], rules: list[Rule], goal: Condition) -> list[ModelSet]:
    """The backward closure from the goal, for all models at once."""
    touching: dict[int, list[tuple[int, tuple[Signed, ...], Signed]]] = defaultdict(list)
    for index, operator in enumerate(operators):
        check_time()
        for condition, made in operator.effects:
            touching[made >> 1].append((index, condition, made))
    deriving = defaultdict(list)
    for rule in rules:
        deriving[rule.head].append(rule)
    useful = [0] * len(operators)
    wanted: dict[Signed, ModelSet] = defaultdict(int)
    waiting: dict[Signed, ModelSet] = {}

    def want(literals: tuple[Signed, ...], models: ModelSet, flip: int = 0) -> None:
        for literal in literals:
            if new := models & ~wanted[literal ^ flip]:
                wanted[literal ^ flip] |= new
                waiting[literal ^ flip] = waiting.get(literal ^ flip, 0) | new

    want(goal[1], goal[0])
    while waiting:
        check_time()
        literal, models = waiting.popitem()
        for rule in deriving.get(literal >> 1, ()):
            want(rule.body, models & rule.models, literal & 1)
        for index, condition, made in touching.get(literal >> 1, ()):
            operator = operators[index]
            having = models & operator.models
            if made != literal:
                # Keeping a useful action from undoing what is wanted is useful too.
                want(condition, having & useful[index], 1)
                continue
            want(condition, having)
            want(condition, having, 1)
            if new := having & ~useful[index]:
                useful[index] |= new
                want(operator.preconditions, new)
                for other_condition, other in operator.effects:
                    if other_condition:
                        want(other_condition, new & wanted[other ^ 1], 1)
    return useful
