"""Why there is no plan: a goal that is out of reach, and the preconditions that block it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from trust_planner.deadline import check_time
from trust_planner.errors import BudgetError, InputError
from trust_planner.scenario.grounding.bindings import Binding, Row, fill
from trust_planner.scenario.grounding.grounder import Grounder, Signed
from trust_planner.scenario.grounding.model_sets import ALL
from trust_planner.scenario.grounding.models import Models, Schema
from trust_planner.scenario.grounding.reachability import reachable
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.grounding.task import HAS_VALUE, GroundTask, ground
from trust_planner.scenario.pddl.syntax import (
    Atom,
    Formula,
    Junction,
    Literal,
    atom_of,
    conjuncts,
    text_of,
)

_MOST_NAMED = 4
_MOST_TRIED_OF_A_KIND = 10
_MOST_TRIED = 60


class Obstacle(NamedTuple):
    """A precondition that keeps the robot from an action."""

    action: str
    need: Formula | None
    """None if it is the action's cost that has no value."""
    is_static: bool
    """Whether no action changes it. Otherwise those that do are out of reach themselves."""
    gain: Literal
    """What would become possible without it."""
    needs_more: bool = False
    """Its action also needs a fact that is out of reach, which may be for the same cause."""

    def __str__(self) -> str:
        if self.need is None:
            return f"the problem gives the cost of {self.action} no value"
        if isinstance(self.need, Literal) and self.need.atom[0] == HAS_VALUE:
            number = text_of(self.need.atom[1:])
            return f"an effect of {self.action} needs {number}, which the problem gives no value"
        if self.is_static:
            return f"{self.action} needs {self.need}, which is false and which no action changes"
        return f"{self.action} needs {self.need}, which can never come true"

    @property
    def missing_link(self) -> str:
        """The predicate, such as `hall`, if the need is a static relation between objects."""
        need = self.need
        if self.is_static and isinstance(need, Literal) and need.positive and len(need.atom) > 2:
            return need.atom[0].removeprefix("=")
        return ""

    @property
    def says_little(self) -> bool:
        """Any two places could be joined by one more hall, and any two objects could be one."""
        return bool(self.missing_link) or _kind(self.need) in ("(=)", "(not (=))")


def why_no_plan(task: GroundTask, start: State) -> str:
    """For a task that the robot is known not to solve."""
    analysis = _RelaxedAnalysis(task, start)
    goals = conjuncts(task.models.problem.goal)
    for goal in goals:
        missing = analysis.missing(goal, {})
        if missing is None:
            return f"no plan exists: the goal {goal} is false, and no action changes it."
        if missing:
            opening = f"no plan exists: the goal {goal} is out of reach"
            with suppress(BudgetError, InputError):
                if obstacles := analysis.obstacles(missing[0]):
                    return f"{opening}, because {'; or because '.join(map(str, obstacles))}."
            return f"{opening}: no action can bring it about from this start."
    listed = ", ".join(map(str, goals[:_MOST_NAMED]))
    if len(goals) > _MOST_NAMED:
        listed += ", ..."
    return (
        f"no plan exists: no single precondition blocks the goal {listed}, but every way there "
        "undoes or uses up something that is needed later. Try the goals one at a time."
    )


def what_blocks(task: GroundTask, start: State, goal: Literal) -> list[Obstacle]:
    """The preconditions that keep a fact out of the robot's reach, if any do."""
    analysis = _RelaxedAnalysis(task, start)
    return analysis.obstacles(goal) if analysis.missing(goal, {}) else []


def what_blocks_the_goal(
    task: GroundTask, start: State, is_new: Callable[[Obstacle], bool] = lambda _: False
) -> list[Obstacle]:
    """Those of the first part of the goal that is out of the robot's reach, new ones first."""
    analysis = _RelaxedAnalysis(task, start)
    for goal in conjuncts(task.models.problem.goal):
        if missing := analysis.missing(goal, {}):
            return analysis.obstacles(missing[0], is_new)
    return []


class _RelaxedAnalysis:
    """What the robot can reach if nothing is ever deleted."""

    def __init__(self, task: GroundTask, start: State) -> None:
        self._task = task
        self._start = start
        self._grounder = Grounder(task.models)
        self._is_reachable = self._reachability(start)
        self._usable = {action[1:-1].split()[0] for action in task.robot_costs}

    def missing(self, formula: Formula, binding: Binding) -> list[Literal] | None:
        """What the formula needs and can never have; None if static facts make it false."""
        models, needs = self._grounder.condition(formula, binding)
        if not models.has_robot:
            return None
        literals = [_literal(self._grounder.facts, need) for need in needs]
        return [need for need in literals if need.atom[0] and not self._is_reachable(need)]

    def obstacles(
        self, goal: Literal, is_new: Callable[[Obstacle], bool] = lambda _: False
    ) -> list[Obstacle]:
        """One obstacle of each kind whose removal alone would bring the goal within reach."""
        wanted = self._unreachable_behind(goal)
        candidates = [
            Obstacle(action, need, False, need)
            for need, action in wanted.items()
            if action and need.atom[0]
        ]
        for schema in self._task.models.schemas.values():
            candidates += self._static_obstacles(schema, list(wanted))
        candidates.sort(key=lambda obstacle: (not is_new(obstacle), _rank(obstacle, self._usable)))
        candidates = _with_one_that_needs_more_of_a_kind(candidates)
        found: dict[str, Obstacle] = {}
        tried = Counter[str]()
        for obstacle in candidates:
            if len(found) == _MOST_NAMED or tried.total() == _MOST_TRIED:
                break
            if found and (obstacle.says_little or not obstacle.is_static):
                break  # the rest only follow from those found, or say less
            if obstacle.needs_more and any(map(self._is_of_a_usable_action, found.values())):
                continue
            kind = _kind(obstacle.need)
            if kind not in found and tried[kind] < _MOST_TRIED_OF_A_KIND:
                tried[kind] += 1
                if self._opens_the_way(obstacle, goal):
                    found[kind] = obstacle
        return list(found.values()) or [each for each in candidates if not each.needs_more][:1]

    def _is_of_a_usable_action(self, obstacle: Obstacle) -> bool:
        return atom_of(obstacle.action)[0] in self._usable

    def _opens_the_way(self, obstacle: Obstacle, goal: Literal) -> bool:
        check_time()
        if obstacle.needs_more:
            return self._opens_it_for_all_steps(obstacle, goal)
        fact = {text_of(obstacle.gain.atom)}
        start = self._start | fact if obstacle.gain.positive else self._start - fact
        return self._reachability(start)(goal)

    def _opens_it_for_all_steps(self, obstacle: Obstacle, goal: Literal) -> bool:
        """Several steps in a row may need one fact, as boarding a lift and riding it do."""
        need = obstacle.need
        models = self._task.models
        if not isinstance(need, Literal) or need.atom[0] not in models.domain.predicates:
            return False
        facts = models.problem.facts
        facts = facts | {need.atom} if need.positive else facts - {need.atom}
        task = ground(Models(models.domain, replace(models.problem, facts=facts), ()))
        return _RelaxedAnalysis(task, self._start).missing(goal, {}) == []

    def _reachability(self, start: State) -> Callable[[Literal], bool]:
        task = self._task
        true = {number for number, fact in enumerate(task.facts) if text_of(fact) in start}
        reached, usable = reachable(task, true, by_robot=True)
        effects = (effect for index in usable for _, effect in task.operators[index].effects)
        deleted = {effect >> 1 for effect in effects if effect & 1}
        true_somewhere = {text_of(task.facts[fact]) for fact in reached} | start
        true_everywhere = start - {text_of(task.facts[fact]) for fact in deleted}

        def is_reachable(literal: Literal) -> bool:
            if literal.positive:
                return text_of(literal.atom) in true_somewhere
            return text_of(literal.atom) not in true_everywhere

        return is_reachable

    def _unreachable_behind(self, goal: Literal) -> dict[Literal, str]:
        """The unreachable literals that the goal depends on, each with an action that needs it."""
        task = self._task
        achievers: dict[Literal, list[tuple[str, tuple[Signed, ...]]]] = defaultdict(list)
        for operator in task.operators:
            if operator.models.has_robot:
                for condition, effect in operator.effects:
                    needs = operator.preconditions + condition
                    achievers[_literal(task.facts, effect)].append((operator.action, needs))
        for rule in task.rules:
            achievers[Literal(task.facts[rule.head])].append(("", rule.body))
        wanted = {goal: ""}
        queue = [goal]
        for literal in queue:
            check_time()
            for action, needs in achievers[literal]:
                for need in (_literal(task.facts, signed) for signed in needs):
                    if need not in wanted and not self._is_reachable(need):
                        wanted[need] = action or wanted[literal]
                        queue.append(need)
        return wanted

    def _static_obstacles(self, schema: Schema, wanted: list[Literal]) -> Iterator[Obstacle]:
        """Actions that would give something wanted, but for one kind of static precondition."""
        needs = [need for need, models in schema.preconditions.items() if models.has_robot]
        for effect, models in schema.effects.items():
            literal = effect.literal
            targets = [
                target.atom
                for target in wanted
                if target.atom[0] == literal.atom[0] and target.positive == literal.positive
            ]
            if not targets or effect.variables or not (models & schema.models).has_robot:
                continue
            for waived in self._waivers(needs):
                kept = [need for need in needs if need not in waived]
                # An action that is ruled out everywhere hides the steps that lead up to it.
                may_need_more = schema.name not in self._usable and _are_switches(waived)
                relaxed = replace(schema, models=ALL, preconditions=dict.fromkeys(kept, ALL))
                for arguments in self._grounder.arguments_of(relaxed, [(literal.atom, targets)]):
                    check_time()
                    binding = self._grounder.enter(schema, arguments)
                    missing = (self.missing(need, binding) for need in (*kept, effect.condition))
                    unmet = (each for each in missing if each != [])
                    first_unmet = next(unmet, [])
                    if first_unmet is None or (
                        first_unmet and (not may_need_more or None in unmet)
                    ):
                        continue
                    gain = Literal(fill(literal.atom, binding), literal.positive)
                    for obstacle in self._first_false(schema, arguments, waived, gain):
                        yield obstacle._replace(needs_more=bool(first_unmet))

    def _waivers(self, needs: list[Formula]) -> Iterator[list[Formula]]:
        """No precondition; each kind as a whole, as a broken lift may be tested at both of its
        ends; and last all prohibitions together, as a room may be both wet and crowded."""
        for kind in dict.fromkeys(map(_kind, [None, *needs])):
            yield [need for need in needs if _kind(need) == kind]
        prohibitions: list[Formula] = [
            need
            for need in needs
            if isinstance(need, Literal) and not need.positive and need.atom[0] != "="
            if self._grounder.is_fixed(need.atom[0])
        ]
        if len(prohibitions) > 1:
            yield prohibitions

    def _first_false(
        self, schema: Schema, arguments: Row, needs: list[Formula], gain: Literal
    ) -> Iterator[Obstacle]:
        """The first of these that static facts make false; without any, a cost with no value."""
        action = text_of((schema.name, *arguments))
        if not needs:
            operators = self._grounder.operators(schema, arguments)
            if not any(operator.models.has_robot for operator in operators):
                yield Obstacle(action, None, True, gain)
        binding = self._grounder.enter(schema, arguments)
        for need in needs:
            if self.missing(need, binding) is None:
                yield Obstacle(action, filled(need, binding), True, gain)
                return


def _are_switches(needs: list[Formula]) -> bool:
    """Facts of one object at most, such as that a lift works, unlike the ways between places."""
    return bool(needs) and all(isinstance(need, Literal) and len(need.atom) <= 2 for need in needs)


def _with_one_that_needs_more_of_a_kind(obstacles: list[Obstacle]) -> list[Obstacle]:
    """To test one of those takes a new grounding, which is too slow to do for each."""
    first: dict[str, Obstacle] = {}
    for obstacle in obstacles:
        if obstacle.needs_more:
            first.setdefault(_kind(obstacle.need), obstacle)
    return [each for each in obstacles if not each.needs_more or each in first.values()]


def _literal(facts: list[Atom], signed: Signed) -> Literal:
    return Literal(facts[signed >> 1], not signed & 1)


def filled(formula: Formula, binding: Binding) -> Formula:
    if isinstance(formula, Literal):
        return Literal(fill(formula.atom, binding), formula.positive)
    if isinstance(formula, Junction):
        return Junction(formula.every, tuple(filled(part, binding) for part in formula.parts))
    return formula


def _kind(need: Formula | None) -> str:
    """Equal for preconditions that differ in their arguments alone."""
    if isinstance(need, Literal):
        return str(Literal(need.atom[:1], need.positive))
    if isinstance(need, Junction):
        return " ".join(map(_kind, need.parts))
    return str(need or "")


def _rank(obstacle: Obstacle, usable_actions: set[str]) -> tuple[object, ...]:
    """What has gone wrong comes before what the robot never could do, such as climb stairs."""
    need = obstacle.need
    if need is None:
        return (0,)
    arguments = len(need.atom) if isinstance(need, Literal) else 2
    if obstacle.says_little:
        return (3, not obstacle.missing_link, arguments)
    if not obstacle.is_static:
        return (2 if arguments < 2 or _kind(need) == f"({HAS_VALUE})" else 4, arguments)
    is_never_possible = obstacle.action[1:-1].split()[0] not in usable_actions
    return (1, is_never_possible, arguments)
