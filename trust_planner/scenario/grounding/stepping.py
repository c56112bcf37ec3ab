"""One step of the robot at a time, without grounding the whole task."""

from itertools import groupby

from trust_planner.deadline import check_time
from trust_planner.errors import InputError, suggest
from trust_planner.scenario.grounding.grounder import Grounder, Signed, binding_of, fill
from trust_planner.scenario.grounding.models import Models
from trust_planner.scenario.pddl.syntax import Formula, Literal, action_text, atom_of, text_of

State = frozenset[str]
"""The facts that are true, of those that an action can change."""


class _Truth:
    """What holds in one state, for the robot."""

    def __init__(self, grounder: Grounder, state: State) -> None:
        self.grounder, self.state = grounder, state
        self.derived: set[int] = set()

    def of_formula(self, formula: Formula, binding: dict[str, str]) -> bool:
        models, needs = self.grounder.condition(formula, binding)
        self.derive()
        return bool(models & self.grounder.models.robot) and self.of(needs)

    def of(self, literals: tuple[Signed, ...]) -> bool:
        facts = self.grounder.facts
        return all(
            (need >> 1 in self.derived or text_of(facts[need >> 1]) in self.state) != need & 1
            for need in literals
        )

    def derive(self) -> None:
        robot = self.grounder.models.robot
        for _, stratum in groupby(self.grounder.rules(), key=lambda rule: rule.stratum):
            rules = [rule for rule in stratum if rule.models & robot]
            check_time()
            while new := {r.head for r in rules if r.head not in self.derived and self.of(r.body)}:
                self.derived |= new


def is_goal(models: Models, state: State) -> bool:
    return _Truth(Grounder(models), state).of_formula(models.problem.goal, {})


def step(models: Models, state: State, text: str) -> tuple[State, float]:
    """Return the state after the robot's action and its cost, or say why it cannot be done."""
    action = action_text(text)
    name, *arguments = atom_of(action)
    if name not in models.domain.actions:
        raise InputError(f"unknown action '{name}'. {suggest(name, models.domain.actions)}")
    schema, grounder = models.schemas[name], Grounder(models)
    if len(arguments) != len(schema.parameters):
        raise InputError(f"'{name}' takes {len(schema.parameters)} arguments, unlike {action}.")
    for (_, types), argument in zip(schema.parameters, arguments, strict=True):
        if argument not in (objects := grounder.objects_of(types)):
            kind = " or ".join(types)
            raise InputError(f"'{argument}' in {action} is no {kind}. {suggest(argument, objects)}")
    truth, binding = _Truth(grounder, state), binding_of(schema.parameters, tuple(arguments))
    for need in models.domain.actions[name].preconditions:
        if not truth.of_formula(need, binding):
            if isinstance(need, Literal):
                need = Literal(fill(need.atom, binding), need.positive)
            raise InputError(f"the robot cannot do {action} there: it needs {need}.")
    for operator in grounder.operators(schema, tuple(arguments)):
        if operator.models & models.robot:
            truth.derive()
            changes = {
                text_of(grounder.facts[made >> 1]): not made & 1
                for condition, made in operator.effects
                if truth.of(condition)
            }
            after = frozenset(state).difference(changes).union(filter(changes.get, changes))
            return after, operator.cost
    raise InputError(f"the robot cannot do {action}: the problem gives its cost no value.")


def duration(models: Models, action: str) -> float:
    name, *arguments = atom_of(action)
    own = models.domain.actions[name]
    binding = binding_of(own.parameters, tuple(arguments))
    values = Grounder(models).values(own.duration or 0.0, binding)
    return next((value for value, having in values if having & models.robot), 0.0)
