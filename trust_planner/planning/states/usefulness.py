"""Relevance analysis: the operators that are not needless follow from wanting the goal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from trust_planner.deadline import check_time
from trust_planner.planning.kernels.agreement import CLAUSE, UNPROVEN, prove
from trust_planner.planning.kernels.compiled import Flags, Ints
from trust_planner.planning.states.encoding import Encoding
from trust_planner.scenario.grounding.grounder import Operator, Signed
from trust_planner.scenario.grounding.numbers import Amount, Sum, as_sum
from trust_planner.scenario.pddl.syntax import Atom

Clause = tuple[int, int, int, int]


class Usefulness:
    """A node is a wanted literal, a number that is wanted higher or lower, or a useful operator."""

    def __init__(self, encoding: Encoding) -> None:
        task = encoding.task
        self._encoding = encoding
        numbered = enumerate(encoding.layout.numbers, len(task.facts))
        self._higher = {term: 2 * number for number, term in numbered}
        """By number: the node that wants it higher. The next node wants it lower."""
        first_operator = 2 * (len(task.facts) + len(self._higher))
        self.move_nodes = first_operator + encoding.operators
        self._root = first_operator + len(task.operators)
        """The node that always holds."""
        operators = list(zip(task.operators, encoding.operator_model_sets.tolist(), strict=True))
        self._achievers = defaultdict[Signed, list[tuple[dict[Atom, float], int]]](list)
        """By literal: how each operator that makes it moves the numbers, and its model set."""
        if self._higher:
            for operator, model_set in operators:
                changes = _changes(operator)
                for _, effect in operator.effects:
                    self._achievers[effect].append((changes, model_set))
        rows = list(self._of_goal_and_rules())
        for node, (operator, model_set) in enumerate(operators, first_operator):
            rows += self._of_operator(node, operator, model_set)
        clauses = np.fromiter(chain.from_iterable(rows), np.int32).view(CLAUSE)
        # Less of a resource is never wanted, though a refill may ask that it is not full.
        for resource in encoding.resources:
            if resource.monotone:
                less = self._higher[resource.term] + (resource.sign > 0)
                clauses = clauses[clauses["then"] != less]
        self._clauses = clauses[np.argsort(clauses["given"], kind="stable")]
        self._first = np.searchsorted(self._clauses["given"], np.arange(self._root + 2))

    def proofs(self, in_sets: Flags, known: Ints | None = None) -> Ints:
        """For each node, the clause that proves it where these guards hold. Known proofs stay."""
        proofs = np.full(self._root + 1, UNPROVEN) if known is None else known.copy()
        proofs[self._root] = len(self._clauses)
        prove(self._first, self._clauses, in_sets, proofs, np.empty(len(proofs), np.int64))
        return proofs

    def model_sets_behind(self, nodes: Iterable[int], proofs: Ints, known: Ints) -> set[int]:
        """The guards that the proofs of these nodes rest on, beyond what is known."""
        model_sets = set()
        waiting = list(nodes)
        seen = set()
        while waiting:
            node = waiting.pop()
            if known[node] == UNPROVEN and node not in seen:
                given, also, _, model_set = self._clauses[proofs[node]].item()
                seen.add(node)
                model_sets.add(model_set)
                waiting += given, also
        return model_sets

    def _of_goal_and_rules(self) -> Iterator[Clause]:
        encoding = self._encoding
        task = self._encoding.task
        root = self._root
        yield from ((root, root, literal, encoding.goal_model_set) for literal in task.goal[1])
        for flip in (0, 1):
            for rule, model_set in zip(task.rules, encoding.rule_model_sets, strict=True):
                yield from (
                    (2 * rule.head + flip, root, need ^ flip, model_set) for need in rule.body
                )
            for fact, compared in task.comparisons.items():
                for term, weight in compared.terms:
                    if term in self._higher:
                        way = self._higher[term] + (weight < 0)
                        yield 2 * fact + flip, root, way ^ flip, encoding.always

    def _of_operator(self, node: int, operator: Operator, model_set: int) -> list[Clause]:
        check_time()
        root = self._root
        results = list(operator.effects)
        clauses: list[Clause] = []
        clauses += ((node, root, read, model_set) for read in self._read_by(operator.cost))
        for condition, term, amount, assigns in operator.updates:
            if term in self._higher:
                lowers = {as_sum(amount).constant < 0}
                if assigns or isinstance(amount, Sum):
                    lowers = {False, True}
                for lower in lowers:
                    way = self._higher[term] + lower
                    results.append((condition, way))
                    clauses += ((way, root, read, model_set) for read in self._read_by(amount))
        for need in operator.preconditions:
            if (circular := self._circular_need(operator, need)) is None:
                clauses.append((node, root, need, model_set))
            else:
                way, free = circular
                clauses += ((made, root, need, model_set) for _, made in results if made != way)
                clauses += ((node, root, need, other) for other in free)
        for condition, made in results:
            clauses.append((made, root, node, model_set))
            for literal in condition:
                clauses += (made, root, literal, model_set), (made, root, literal ^ 1, model_set)
                # Keeping a useful action from undoing what is wanted is useful too.
                clauses += (
                    (node, made ^ 1, literal ^ 1, model_set),
                    (made ^ 1, node, literal ^ 1, model_set),
                )
        return clauses

    def _circular_need(self, operator: Operator, need: Signed) -> tuple[Signed, set[int]] | None:
        """Unloading frees no more room than loading took, so room is no reason to load.

        If the operator uses up a need that was made at that price: the way in which it moves the
        number, and the guards of the operators that make the need for less.
        """
        if not self._higher or ((), need ^ 1) not in operator.effects:
            return None
        for term, change in _changes(operator).items():
            makers = self._achievers[need] if term in self._higher else []
            free = [
                model_set
                for made_changes, model_set in makers
                if made_changes.get(term, 0) / change > -1
            ]
            if len(free) < len(makers):
                return self._higher[term] + (change < 0), set(free)
        return None

    def _read_by(self, amount: Amount) -> list[Signed]:
        terms = amount.terms if isinstance(amount, Sum) else ()
        return [
            self._higher[term] + way for term, _ in terms if term in self._higher for way in (0, 1)
        ]


def _changes(operator: Operator) -> dict[Atom, float]:
    """By how much it moves each number that it always moves by the same."""
    terms = [update.term for update in operator.updates]
    return {
        term: amount
        for condition, term, amount, assigns in operator.updates
        if not (condition or assigns or isinstance(amount, Sum))
        and amount
        and terms.count(term) == 1
    }
