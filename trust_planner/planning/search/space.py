"""The plan space from one start, as graphs, with L for the states that the search has reached."""

import numpy as np

from trust_planner.belief.belief import Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.choices import SEARCH_SHARE, SPACE_SHARE
from trust_planner.planning.expectations.backend import Backend, Questions
from trust_planner.planning.expectations.cache import ExpectationCache
from trust_planner.planning.kernels import likeness, prefixes, product
from trust_planner.planning.kernels.compiled import INFINITE, Flags, Ints, Records, enlarged
from trust_planner.planning.kernels.graph import GOAL, SPAN
from trust_planner.planning.search.space_builder import SpaceBuilder

_FEW_STATES = 64


class PlanSpace:
    """State 0 is the start. There is at least one plan."""

    arrays: prefixes.Space
    first_members: Records
    rows: Floats
    """L(m, s, a), with a row for each edge of an evaluated state and a column for each model."""
    peaks: Floats
    """By edge: no belief can give the step a higher score."""

    def __init__(
        self, builder: SpaceBuilder, backend: Backend, entries: ExpectationCache, deadline: Deadline
    ) -> None:
        self._encoding, self._backend, self.cache = builder.encoding, backend, entries
        robot, parts = builder.robot.arrays, builder.parts
        nodes = np.flatnonzero(builder.longest >= 0)
        self.keys = robot.states.keys[nodes]
        used = np.zeros(robot.edge_count[0], np.bool_)
        for part in parts:
            deadline.check()
            used[part.steps["edge"]] = True
        states, edges, edge_numbers = self._robot_graph(builder, nodes, used, deadline)
        spans = np.empty(sum(len(part.spans) for part in parts), SPAN)
        steps = np.empty(sum(len(part.steps) for part in parts), product.MEMBER_STEP)
        self._classes = np.array([part.model_class for part in parts])
        self._slacks = np.array([part.slack + part.least_waste for part in parts])
        roots, first_span, first_step = [], 0, 0
        parts.reverse()
        while parts:  # each is let go as it is copied
            part = parts.pop()
            roots.append((first_span, part.slack))
            product.append(
                part.spans, part.steps, edge_numbers, first_span, first_step, spans, steps
            )
            first_span, first_step = first_span + len(part.spans), first_step + len(part.steps)
        self.first_members = np.array(roots, prefixes.MEMBER)
        self.arrays = prefixes.Space(states, edges, spans, steps)
        prefixes.find_fewest_steps(self.arrays)
        lengths = np.maximum(states["most"] - states["fewest"] + 1, 0)
        states["first_future"] = np.cumsum(lengths) - lengths
        self.future_count = int(lengths.sum())
        self.rows, self.row_count = np.empty((0, len(self._encoding.class_of))), 0
        self.peaks = np.ones(len(edges))
        self._futures: tuple[tuple[int, float], Records] | None = None
        self.likeness: Ints | None = None
        """The last result of `find_likeness` without marks."""

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (*self.arrays, self.keys, self.rows, self.peaks))

    def _robot_graph(
        self, builder: SpaceBuilder, nodes: Ints, used: Flags, deadline: Deadline
    ) -> tuple[Records, Records, Ints]:
        """The robot's nodes and edges that are on some plan, numbered afresh."""
        robot, moves = builder.robot.arrays, self._encoding.machine.moves
        spans = robot.spans[nodes]
        applicable = spans["end"] - spans["first"]
        old = ranges(spans["first"], applicable)
        sources = np.repeat(np.arange(len(nodes)), applicable)[used[old]]
        old = old[used[old]]
        actions = moves["action"][robot.edges["move"][old]]
        deadline.check()
        order = np.argsort(sources * len(self._encoding.actions) + actions, kind="stable")
        old = old[order]
        deadline.check()
        edges = np.empty(len(old), prefixes.EDGE)
        edges["action"], edges["cost"] = actions[order], moves["cost"][robot.edges["move"][old]]
        edges["target"] = (np.cumsum(builder.longest >= 0) - 1)[robot.edges["target"][old]]
        deadline.check()
        numbers = np.empty(len(used), np.int64)
        numbers[old] = np.arange(len(old))
        states = np.empty(len(nodes), prefixes.STATE)
        degrees = np.bincount(sources, minlength=len(nodes))
        states["end"] = np.cumsum(degrees)
        states["first"], states["first_row"] = states["end"] - degrees, -1
        states["applicable"], states["most"] = applicable, builder.longest[nodes]
        states["fewest"] = np.where(spans["first"] == GOAL, 0, states["most"] + 1)
        return states, edges, numbers

    def unevaluated(self, numbers: Ints) -> Ints:
        return numbers[self.arrays.states["first_row"][numbers] < 0]

    def evaluate(self, numbers: Ints, deadline: Deadline) -> None:
        """Compute L for the edges of these states, unless it is known."""
        numbers = self.unevaluated(numbers)
        if not len(numbers):
            return
        numbers = np.unique(numbers)
        states = self.arrays.states[numbers]
        degrees = states["end"] - states["first"]
        edges = ranges(states["first"], degrees)
        first = np.concatenate([[0], np.cumsum(degrees)])
        end, row_bytes = self.row_count + len(edges), 8 * self.rows.shape[1]
        deadline.check_memory(self.nbytes + 4 * len(edges) * row_bytes, SPACE_SHARE)
        actions = self.arrays.edges["action"][edges].astype(np.int64)
        values, peaks = self._likelihoods(Questions(self.keys[numbers], first, actions), deadline)
        if end > len(self.rows):
            self.rows = enlarged(self.rows, min(len(self.peaks), end * 3 // 2))
        self.rows[self.row_count : end] = values
        self.peaks[edges] = peaks
        self.arrays.states["first_row"][numbers] = self.row_count + first[:-1]
        self.row_count = end

    def _likelihoods(self, questions: Questions, deadline: Deadline) -> tuple[Floats, Floats]:
        """L by edge and model, and its upper bound by edge. A few states go through the entries,
        which are kept for scoring and for searches from other starts."""
        if len(questions.states) > _FEW_STATES:
            found = self._backend.likelihoods(questions, deadline)
            return found.value[:, self._encoding.class_of], found.high.max(axis=1)
        values, peaks, names = [], [], self._encoding.actions
        for index, entry in enumerate(self.cache.of(list(questions.states), deadline)):
            own = questions.actions[questions.first[index] : questions.first[index + 1]]
            columns = [entry.expectations.actions.index(names[action]) for action in own]
            values.append(entry.expectations.likelihood.T[columns])
            peaks.append(entry.high.max(axis=0)[columns])
        return np.concatenate(values), np.concatenate(peaks)

    def futures(self, peaks: Floats, charge: float, deadline: Deadline) -> Records:
        """What is at best still to be gained, from each state in each number of steps."""
        key = self.row_count, charge
        if peaks is self.peaks and self._futures is not None and self._futures[0] == key:
            return self._futures[1]
        self._futures = None
        deadline.check_memory(self.future_count * prefixes.FUTURE.itemsize, SEARCH_SHARE)
        futures = np.empty(self.future_count, prefixes.FUTURE)
        for steps in range(self.arrays.states["most"].max() + 1):
            deadline.check()
            prefixes.bound_futures(self.arrays, peaks, charge, steps, futures)
        if peaks is self.peaks:
            self._futures = key, futures
        return futures

    def ceiling(self, objective: prefixes.Objective, deadline: Deadline) -> float:
        """No plan has a higher objective, whatever the belief."""
        futures = self.futures(self.peaks, objective.charge, deadline)
        return prefixes.bound_from_start(self.arrays, futures, objective)

    def find_likeness(self, marks: Ints, deadline: Deadline) -> Ints:
        """A number for each member node, equal where the futures are: as with twin parcels."""
        if self.likeness is not None and not marks.any():
            return self.likeness
        states, spans = self.arrays.states, self.arrays.member_spans
        self.evaluate(np.arange(len(states)), deadline)
        labels = np.empty(len(self.peaks), np.int64)
        likeness.label_edges(states, self.arrays.edges, self.rows.view(np.int64), marks, labels)
        names, renamed = np.zeros(len(spans), np.int64), np.empty(len(spans), np.int64)
        for _ in range(states["most"].max() + 1):
            deadline.check()
            likeness.refine(spans, self.arrays.member_steps, labels, names, renamed)
            names, renamed = renamed, names
        if not marks.any():
            self.likeness = names
        return names

    def nearest(self, limit: int) -> list[int]:
        """States that are not goals, breadth first from the start."""
        states, targets = self.arrays.states, self.arrays.edges["target"]
        found, seen = [0] if states[0]["fewest"] else [], {0}
        for number in found:
            if len(found) >= limit:
                break
            for target in targets[states[number]["first"] : states[number]["end"]].tolist():
                if target not in seen and states[target]["fewest"]:
                    seen.add(target)
                    found.append(target)
        return found[:limit]

    def wastes(self, actions: list[int]) -> Ints:
        """By class: what the plan costs above the class's least; INFINITE if it is no candidate."""
        members, state = self.first_members.copy(), 0
        wastes = np.full(self._encoding.classes, INFINITE)
        for action in actions:
            state = prefixes.follow(self.arrays, state, action, members)
            if state < 0:
                return wastes
        if self.arrays.states[state]["fewest"] == 0:
            left = members["slack"]
            wastes[self._classes] = np.where(left >= 0, self._slacks - left, INFINITE)
        return wastes


def ranges(firsts: Ints, lengths: Ints) -> Ints:
    """The ranges of these lengths from these numbers on, one after another."""
    ends = np.cumsum(lengths)
    return np.arange(int(lengths.sum())) + np.repeat(firsts - (ends - lengths), lengths)
