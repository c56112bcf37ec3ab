"""Drawing models, and finding what each of them expects in some states."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError
from trust_planner.planning.choices import THREADS
from trust_planner.planning.estimates.network import Network
from trust_planner.planning.kernels import sampled
from trust_planner.planning.kernels.compiled import DONE, Flags, Ints
from trust_planner.planning.kernels.distances import slack_of
from trust_planner.planning.kernels.labels import Labels
from trust_planner.planning.states.model_classes import bits_of
from trust_planner.scenario.grounding.model_sets import ALL, NONE, ModelSet

MOST_SAMPLES = 4096
_FEW_FEATURES = 24
_MARGIN = 0.01  # of a resource's range: needs that differ by less count as the same
_FEW_GRAINS = 32
_MOST_GRAINS = 64


class Samples:
    """The robot's model comes first; of few features, each that lacks one; then random ones."""

    def __init__(
        self,
        network: Network,
        states: Ints,
        chances: Floats,
        people: tuple[float, float],
        least: int,
    ) -> None:
        """`people` is ζ and β, and `least` the robot's least cost from the first state."""
        self._network = network
        encoding = network.relaxation.encoding
        links = network.arrays.links
        used = 0
        for guard in (*np.unique(links["guard"]).tolist(), encoding.goal_guard):
            used |= encoding.guards[guard].features
        self.features = [bit.bit_length() - 1 for bit in bits_of(used)]
        """The numbers of those that change some move of the network."""
        self._knows = _draw(chances[self.features])
        columns = dict(zip(self.features, self._knows.T, strict=True))
        self._guards = _passed(encoding.guards, columns, len(self._knows))
        nodes, levels = network.locate(states)
        spans = network.arrays.spans[nodes]
        self.first_links = spans["first"]
        degrees = spans["end"] - spans["first"]
        self.first_columns = np.append(0, np.cumsum(degrees))
        # A loop must change the grain, so the grain is under twice the least cost of a move.
        slack = slack_of(min(least, 2**58) * 3 // 2, people[0])
        grain = (
            1
            if slack < _FEW_GRAINS
            else max(1, links["cost"].min(where=links["cost"] > 0, initial=slack) * 3 // 2)
        )
        grain = int(min(grain, max(1, slack // 16)))
        self._grains = min(_MOST_GRAINS, slack // grain + 2)
        self._roots = sampled.Roots(nodes, levels, self.first_columns, *people, grain)
        self._values = np.empty((len(self._knows), self.first_columns[-1]), np.float32)
        self.count = 0

    @property
    def knows(self) -> Flags:
        return self._knows[: self.count]

    @property
    def are_all_drawn(self) -> bool:
        return self.count == len(self._knows)

    def of_root(self, root: int) -> Floats:
        """L by sample and link."""
        columns = slice(*self.first_columns[root : root + 2])
        return self._values[: self.count, columns].astype(np.float64)

    def draw(self, count: int, deadline: Deadline) -> None:
        """Go on to this many samples, or as far as the time allows."""
        waiting = deque(range(self.count, min(count, len(self._knows))))
        done = np.zeros(len(self._knows) + 1, np.bool_)

        def work() -> None:
            with suppress(BudgetError):
                scratch: tuple[Labels, sampled.Sums] | None = None
                while True:
                    deadline.check()
                    try:
                        sample = waiting.popleft()
                    except IndexError:  # asking first would race with the other threads
                        return
                    scratch = self._evaluate(sample, scratch, deadline)
                    done[sample] = True

        with ThreadPoolExecutor(THREADS) as pool:
            helpers = [pool.submit(work) for _ in range(THREADS - 1)]
            try:
                work()
            finally:
                waiting.clear()
            for helper in helpers:
                helper.result()
        self.count += int(done[self.count :].argmin())

    def _evaluate(
        self, sample: int, scratch: tuple[Labels, sampled.Sums] | None, deadline: Deadline
    ) -> tuple[Labels, sampled.Sums]:
        arrays = self._network.arrays
        guards = self._guards[sample]
        found, sums = scratch or (None, self._new_sums(1024))
        found = self._network.find_labels(guards, deadline, _MARGIN, found)
        while (
            sampled.sum_up(arrays, guards, found, self._roots, sums, self._values[sample]) != DONE
        ):
            found.labels["slot"] = -1
            sums = self._new_sums(4 * len(sums.sums))
        return found, sums

    def _new_sums(self, slots: int) -> sampled.Sums:
        depth = min(len(self._network.cores) + 256, 2**16)
        levels = np.empty((depth, self._roots.levels.shape[1]))
        return sampled.Sums(np.empty((slots, self._grains)), np.empty(depth, sampled.FRAME), levels)


def _draw(chances: Floats) -> Flags:
    """People learn, so the samples reach from what they know now to knowing nearly everything."""
    count = len(chances)
    draw = np.random.default_rng(0)
    learned = draw.random((MOST_SAMPLES, 1))
    chances = np.clip(chances + learned * (1 - chances), 0.15, 0.92)
    knows = draw.random((MOST_SAMPLES, count)) < chances
    if 2**count <= MOST_SAMPLES:
        knows = np.vstack([knows, np.arange(2**count)[:, None] >> np.arange(count) & 1 == 1])
    lacking_one = ~np.eye(count, dtype=np.bool_)[: count * (count <= _FEW_FEATURES)]
    knows = np.vstack([np.ones(count, np.bool_), lacking_one, knows])
    rows = np.packbits(np.column_stack([knows, np.ones(len(knows), np.bool_)]), axis=1)
    firsts = np.unique(rows.view(f"V{rows.shape[1]}").ravel(), return_index=True)[1]
    return knows[np.sort(firsts)[:MOST_SAMPLES]]


def _passed(guards: list[ModelSet], knows: dict[int, Flags], count: int) -> Flags:
    """By sample and guard. A feature that is not sampled counts as known."""
    found: dict[ModelSet, Flags] = {ALL: np.ones(count, np.bool_), NONE: np.zeros(count, np.bool_)}

    def members(models: ModelSet) -> Flags:
        if models not in found:
            column = knows.get(models.bit, found[ALL])
            found[models] = np.where(column, members(models.aware), members(models.unaware))
        return found[models]

    return np.column_stack([members(guard) for guard in guards])
