"""Why there is no plan: a goal that is out of reach, and the precondition that blocks it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from trust_planner.deadline import check_time
from trust_planner.errors import BudgetError, InputError
from trust_planner.scenario.grounding.bindings import fill
from trust_planner.scenario.grounding.grounder import Grounder, Signed
from trust_planner.scenario.grounding.model_sets import ALL
from trust_planner.scenario.grounding.models import Schema
from trust_planner.scenario.grounding.reachability import reachable
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.grounding.task import GroundTask
from trust_planner.scenario.pddl.syntax import Atom, Formula, Literal, conjuncts, text_of

_MOST_NAMED = 3
_MOST_TRIED = 30


class _Cause(NamedTuple):
    rank: int
    """Lower with fewer arguments: a missing badge says more than one more missing hall."""
    text: str
    gain: Literal
    """What would become possible without it."""


def why_no_plan(task: GroundTask, start: State) -> str:
    """For a task that the robot is known not to solve."""
    analysis = _Analysis(task, start)
    goals = conjuncts(task.models.problem.goal)
    for goal in goals:
        missing = analysis.missing(goal, {})
        if missing is None:
            return f"no plan exists: the goal {goal} is false, and no action changes it."
        if missing:
            opening = f"no plan exists: the goal {goal} is out of reach"
            with suppress(BudgetError, InputError):
                if causes := analysis.blame(missing[0]):
                    return f"{opening}, because {'; or because '.join(causes)}."
            return f"{opening}: no action can bring it about from this start."
    listed = ", ".join(map(str, goals[:_MOST_NAMED])) + ", ..." * (len(goals) > _MOST_NAMED)
    return (
        f"no plan exists: no single precondition blocks the goal {listed}, but every way there "
        "undoes or uses up something that is needed later. Try the goals one at a time."
    )


def what_blocks(task: GroundTask, start: State, goal: Literal) -> list[str]:
    """The preconditions that keep a fact out of the robot's reach, if any do."""
    analysis = _Analysis(task, start)
    return analysis.blame(goal) if analysis.missing(goal, {}) else []


class _Analysis:
    def __init__(self, task: GroundTask, start: State) -> None:
        self._task = task
        self._start = start
        self._grounder = Grounder(task.models)
        self._is_possible = self._possibility(start)

    def missing(self, formula: Formula, binding: dict[str, str]) -> list[Literal] | None:
        """What the formula needs and can never have; None if unchanging facts make it false."""
        models, needs = self._grounder.condition(formula, binding)
        if not models.has_robot:
            return None
        literals = (Literal(self._grounder.facts[need >> 1], not need & 1) for need in needs)
        return [one for one in literals if one.atom[0] and not self._is_possible(one)]

    def blame(self, goal: Literal) -> list[str]:
        """The plainest causes, of which removing any one would bring the goal within reach."""
        wanted = self._behind(goal)
        causes = [
            _Cause(_rank(need) + 1, f"{action} needs {need}, which can never come true", need)
            for need, action in wanted.items()
            if action and need.atom[0]
        ]
        for schema in self._task.models.schemas.values():
            causes += self._blocked(schema, list(wanted))
        causes.sort(key=lambda cause: cause.rank)
        found: list[_Cause] = []
        for cause in causes[:_MOST_TRIED]:
            if len(found) == _MOST_NAMED or (found and cause.rank > found[0].rank):
                break
            check_time()
            fact = {text_of(cause.gain.atom)}
            if self._possibility(self._start | fact if cause.gain.positive else self._start - fact)(
                goal
            ):
                found.append(cause)
        return [cause.text for cause in found or causes[:1]]

    def _possibility(self, start: State) -> Callable[[Literal], bool]:
        task = self._task
        true = {number for number, fact in enumerate(task.facts) if text_of(fact) in start}
        reached, usable = reachable(task, true, by_robot=True)
        deleted = {made >> 1 for i in usable for _, made in task.operators[i].effects if made & 1}
        somewhere = {text_of(task.facts[fact]) for fact in reached} | start
        always = start - {text_of(task.facts[fact]) for fact in deleted}
        return lambda one: (
            text_of(one.atom) in somewhere if one.positive else text_of(one.atom) not in always
        )

    def _behind(self, goal: Literal) -> dict[Literal, str]:
        """The impossible literals behind the goal, each with an action that needs it."""
        task = self._task
        ways: dict[Literal, list[tuple[str, tuple[Signed, ...]]]] = defaultdict(list)

        def literal_of(signed: Signed) -> Literal:
            return Literal(task.facts[signed >> 1], not signed & 1)

        for operator in task.operators:
            for condition, made in operator.effects if operator.models.has_robot else ():
                ways[literal_of(made)].append((operator.action, operator.preconditions + condition))
        for rule in task.rules:
            ways[literal_of(2 * rule.head)].append(("", rule.body))
        wanted = {goal: ""}
        waiting = [goal]
        for literal in waiting:
            check_time()
            for action, needs in ways[literal]:
                for need in map(literal_of, needs):
                    if need not in wanted and not self._is_possible(need):
                        wanted[need] = action or wanted[literal]
                        waiting.append(need)
        return wanted

    def _blocked(self, schema: Schema, wanted: list[Literal]) -> Iterator[_Cause]:
        """Actions that would give something wanted, but for one unchanging precondition."""
        needs = [need for need, models in schema.preconditions.items() if models.has_robot]
        for effect, models in schema.effects.items():
            made = effect.literal
            targets = [
                w.atom for w in wanted if (w.atom[0], w.positive) == (made.atom[0], made.positive)
            ]
            if not targets or effect.variables or not (models & schema.models).has_robot:
                continue
            for left_out in (None, *needs):
                others = [need for need in needs if need != left_out]
                loose = replace(schema, models=ALL, preconditions=dict.fromkeys(others, ALL))
                for arguments in self._grounder.arguments_of(loose, [(made.atom, targets)]):
                    check_time()
                    binding = self._grounder.enter(schema, arguments)
                    if all(
                        self.missing(need, binding) == [] for need in (*others, effect.condition)
                    ):
                        gain = Literal(fill(made.atom, binding), made.positive)
                        yield from self._cause(schema, arguments, left_out, gain)

    def _cause(
        self, schema: Schema, arguments: Atom, need: Formula | None, gain: Literal
    ) -> Iterator[_Cause]:
        action = text_of((schema.name, *arguments))
        binding = self._grounder.enter(schema, arguments)
        if need is None:
            if not any(o.models.has_robot for o in self._grounder.operators(schema, arguments)):
                yield _Cause(-9, f"the problem gives the cost of {action} no value", gain)
        elif self.missing(need, binding) is None:
            if isinstance(need, Literal):
                need = Literal(fill(need.atom, binding), need.positive)
            text = f"{action} needs {need}, which is false and which no action changes"
            yield _Cause(_rank(need) - 4, text, gain)


def _rank(need: Formula) -> int:
    if not isinstance(need, Literal):
        return 8
    return 4 * len(need.atom) - 2 * (not need.positive) + 16 * (need.atom[0] == "=")
