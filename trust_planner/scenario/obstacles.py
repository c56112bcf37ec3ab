"""Why there is no plan: a goal that is out of reach, and the precondition that blocks it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from trust_planner.errors import BudgetError, InputError
from trust_planner.scenario.grounding import Grounder, Signed, binding_of, fill
from trust_planner.scenario.models import Schema
from trust_planner.scenario.pddl import Atom, Formula, Literal, conjuncts, text_of
from trust_planner.scenario.reachability import reachable
from trust_planner.scenario.stepping import State
from trust_planner.scenario.task import GroundTask

_MOST_NAMED = 3


def why_no_plan(task: GroundTask, start: State, check_time: Callable[[], None]) -> str:
    """For a task that the robot is known not to solve."""
    analysis = _Analysis(task, start, check_time)
    for goal in conjuncts(task.models.problem.goal):
        missing = analysis.missing(goal, {})
        if missing is None:
            return f"no plan exists: the goal {goal} is false, and no action changes it."
        if missing:
            opening = f"no plan exists: the goal {goal} is out of reach."
            with suppress(BudgetError, InputError):
                return f"{opening} {analysis.blame(missing)}"
            return opening
    goals = [str(goal) for goal in conjuncts(task.models.problem.goal)]
    listed = ", ".join(goals[:_MOST_NAMED]) + (", ..." if len(goals) > _MOST_NAMED else "")
    return (
        f"no plan exists: no single precondition blocks the goal {listed}, but every way there "
        "undoes or uses up something that is needed later. Try the goals one at a time."
    )


class _Analysis:
    def __init__(self, task: GroundTask, start: State, check_time: Callable[[], None]) -> None:
        self._task, self._check_time = task, check_time
        self._models, self._grounder = task.models, Grounder(task.models)
        true = {number for number, fact in enumerate(task.facts) if text_of(fact) in start}
        reached, usable = reachable(task, true, task.models.robot)
        deleted = {made >> 1 for i in usable for _, made in task.operators[i].effects if made & 1}
        self._true_somewhere = {text_of(task.facts[fact]) for fact in reached} | start
        self._true_always = start - {text_of(task.facts[fact]) for fact in deleted}

    def missing(self, formula: Formula, binding: dict[str, str]) -> list[Literal] | None:
        """What the formula needs and can never have; None if unchanging facts make it false."""
        models, needs = self._grounder.condition(formula, binding)
        if not models & self._models.robot:
            return None
        literals = (Literal(self._grounder.facts[need >> 1], not need & 1) for need in needs)
        return [one for one in literals if one.atom[0] and not self._is_possible(one)]

    def blame(self, missing: list[Literal]) -> str:
        """Look behind the missing literals for an action that one precondition alone holds back."""
        wanted, unmade = self._behind(missing)
        blocked = sorted(
            found
            for schema in self._models.schemas.values()
            for found in self._blocked(schema, wanted)
        )
        # A fact that nothing at all makes true says more than an unlikely new hall does.
        hopeless = [one for one in unmade if one not in missing and len(one.atom) <= 2]
        if hopeless and (not blocked or blocked[0][0] > 2):
            blocked, unmade = [], hopeless
        if blocked:
            named = [text for rank, text in blocked if rank == blocked[0][0]][:_MOST_NAMED]
            return f"It is blocked because {'; or because '.join(named)}."
        if unmade:
            return (
                f"It needs {unmade[0]}, which does not hold, and which no action can bring about."
            )
        return "Each action that leads there needs something that only another of them provides."

    def _is_possible(self, literal: Literal) -> bool:
        text = text_of(literal.atom)
        return text in self._true_somewhere if literal.positive else text not in self._true_always

    def _behind(self, missing: list[Literal]) -> tuple[list[Literal], list[Literal]]:
        """The impossible literals that would lead to these, and those that nothing makes true."""
        task, needs = self._task, defaultdict(list)

        def literal_of(signed: Signed) -> Literal:
            return Literal(task.facts[signed >> 1], not signed & 1)

        for operator in task.operators:
            for condition, made in operator.effects if operator.models & task.models.robot else ():
                needs[made].append(operator.preconditions + condition)
        for rule in task.rules:
            needs[2 * rule.head].append(rule.body)
        by_literal = {literal_of(made): ways for made, ways in needs.items()}
        wanted, seen = list(missing), set(missing)
        for literal in wanted:
            self._check_time()
            for need in {need for way in by_literal.get(literal, ()) for need in way}:
                if (other := literal_of(need)) not in seen and not self._is_possible(other):
                    seen.add(other)
                    wanted.append(other)
        return wanted, [one for one in wanted if one not in by_literal and one.atom[0]]

    def _blocked(self, schema: Schema, wanted: list[Literal]) -> Iterator[tuple[int, str]]:
        """Rank a cause by its arguments: a missing badge says more than one more missing hall."""
        robot = self._models.robot
        needs = [need for need, models in schema.preconditions.items() if models & robot]
        parameters = {name for name, _ in schema.parameters}
        made = {effect.literal for effect, models in schema.effects.items() if models & robot}
        for effect in sorted(made, key=str) if schema.models & robot else ():
            targets = [
                w.atom
                for w in wanted
                if (w.atom[0], w.positive) == (effect.atom[0], effect.positive)
            ]
            if not targets or any(t[0] == "?" and t not in parameters for t in effect.atom):
                continue
            for left_out in (None, *needs):
                self._check_time()
                others = [need for need in needs if need != left_out]
                loose = replace(schema, models=robot, preconditions=dict.fromkeys(others, robot))
                for arguments in self._grounder.arguments_of(loose, [(effect.atom, targets)]):
                    self._check_time()
                    binding = binding_of(schema.parameters, arguments)
                    if all(self.missing(need, binding) == [] for need in others):
                        yield from self._cause(schema, arguments, left_out)

    def _cause(
        self, schema: Schema, arguments: Atom, need: Formula | None
    ) -> Iterator[tuple[int, str]]:
        action, binding = (
            text_of((schema.name, *arguments)),
            binding_of(schema.parameters, arguments),
        )
        if need is None:
            if not any(
                o.models & self._models.robot for o in self._grounder.operators(schema, arguments)
            ):
                yield -2, f"the problem gives the cost of {action} no value"
        elif self.missing(need, binding) is None:
            rank = 2
            if isinstance(need, Literal):
                need = Literal(fill(need.atom, binding), need.positive)
                rank = 2 * len(need.atom) - 2 - (not need.positive) + 8 * (need.atom[0] == "=")
            yield rank, f"{action} needs {need}, which is false and which no action changes"
