"""The decision that lost an episode, found by branching. A faulty policy's own Q does not know."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from trust_planner.policies.branching import Brancher, Detour, holding
from trust_planner.policies.explanation import Run
from trust_planner.policies.habits import Habits
from trust_planner.policies.kinds import Kinds
from trust_planner.policies.model import Array
from trust_planner.policies.outcomes import MATERIAL, NOTICEABLE, Outcomes

_SUSPECTS = 8
_EVERY_STATE_UP_TO = 24
_DROPS_CLOSED_IN_ON = 12
_CONFIRMATIONS = 4


@dataclass(frozen=True, eq=False)
class Finding:
    """A state, something else that could have been done there, and what would have come of it."""

    state: int
    detour: Detour
    run: Run
    gain: float


class MistakeSearch:
    """Early in an episode any change may dodge a fault by chance, and after it nothing helps. So
    the blame goes to states after which less can be won back, and to odd actions that cost much."""

    def __init__(
        self, brancher: Brancher, outcomes: Outcomes, habits: Habits, episode: int
    ) -> None:
        self._brancher = brancher
        self._outcomes = outcomes
        self._habits = habits
        self.episode = episode
        self._states = outcomes.rollouts.states(episode)
        self._total = float(outcomes.returns[episode])
        self.is_failed = bool(outcomes.failed[episode])
        self._enough = max(MATERIAL * outcomes.span, 0.9 * (outcomes.good - self._total))
        self._best: dict[int, Finding] = {}
        self.found: list[Finding] = []
        """The confirmed causes, the likeliest first."""
        rows = outcomes.rollouts.observations[self._states]
        firsts = {row.tobytes(): at for at, row in reversed(list(enumerate(rows)))}
        # A policy that goes round in circles decides nothing new the second time.
        self._fresh: Array = self._states.start + np.sort(list(firsts.values()))
        self._oddness = habits.oddness(episode)

    def oddness(self, state: int) -> float:
        return float(self._oddness[state - self._states.start])

    def suspects(self, count: int) -> list[int]:
        """The oddest actions, no two side by side."""
        oddness = self._oddness[self._fresh - self._states.start]
        found = list[int]()
        while len(found) < count and oddness.max() > 0:
            at = int(oddness.argmax())
            found.append(int(self._fresh[at]))
            oddness[max(0, at - 2) : at + 5] = 0
        return found

    def look(self) -> None:
        """What it has seen stays, should the time run out."""
        for state in self._from_the_end() if self.is_failed else ():
            if self._try(state) >= 0.7 * self._enough and len(self._fresh) > _EVERY_STATE_UP_TO:
                break
        for state in self.suspects(_SUSPECTS if self.is_failed else _SUSPECTS * 2 // 3):
            self._try(state)
        for _ in range(_DROPS_CLOSED_IN_ON):
            if (middle := self._within_steepest_drop()) is None:
                break
            self._try(middle)

    def candidates(self) -> list[Finding]:
        """The likeliest culprit first."""
        drops = self._drops()
        top = max((it.gain for it in self._best.values()), default=0.0)

        def blame(finding: Finding) -> float:
            lost = 1.5 * drops[finding.state] + finding.gain
            return 3 * self.oddness(finding.state) ** 2 + lost / top

        gainers = [it for it in self._best.values() if it.gain >= max(self._least(), 0.2 * top)]
        return sorted(gainers, key=blame, reverse=True)

    def confirm(self, kinds: Kinds) -> None:
        """Keep up to two unlike candidates whose gain is not luck."""
        tries = _CONFIRMATIONS if self.is_failed else _CONFIRMATIONS // 2
        for finding in self.candidates():
            if not tries or len(self.found) == 2:
                break
            if kinds.is_new(finding.state, [it.state for it in self.found]):
                tries -= 1
                if self._brancher.holds_up(finding.state, finding.detour, self._least()):
                    self.found.append(finding)

    def _least(self) -> float:
        """The gain that is worth a word. No policy is the very best, so in an episode that went
        well enough it must be the larger, the more ordinary the actions that cost it are."""
        span = self._outcomes.span
        costly = [it.state for it in self._best.values() if it.gain >= MATERIAL / 2 * span]
        oddest = min(0.5, max(map(self.oddness, costly), default=0.0))
        return span * (NOTICEABLE if self.is_failed else MATERIAL * (1.5 - 2 * oddest))

    def _from_the_end(self) -> list[int]:
        count = len(self._fresh)
        back = np.arange(1, count + 1)
        if count > _EVERY_STATE_UP_TO:
            back = np.unique(
                np.geomspace(1, count, round(1.6 * np.log2(count))).round().astype(int)
            )
        return list(map(int, self._fresh[count - back]))

    def _detours(self, state: int) -> list[Detour]:
        holds = self._brancher.holds
        others = self._brancher.alternatives(state)
        detours = [holding(action, steps) for steps in holds for action in others]
        if not self._brancher.agent.layout.is_one_number:  # numbers have no neighbours
            usual = partial(self._habits.action, self.episode)
            detours += [Detour(usual, 2 * steps) for steps in holds[1:]]
        return sorted(detours, key=lambda it: it.steps)

    def _try(self, state: int) -> float:
        """The gain of the shortest detour that does well enough, or else of the best."""
        most = self._best[state].gain if state in self._best else -np.inf
        for detour in self._detours(state) if state not in self._best else ():
            run = self._brancher.branch(state, detour)
            gain = run.total - self._total
            step = state - self._states.start
            if np.array_equal(run.actions[step], self._outcomes.rollouts.actions[state]):
                continue  # it parts from the policy only later
            if gain > most:
                most = gain
                self._best[state] = Finding(state, detour, run, gain)
            if most >= self._enough:
                break
        return most

    def _drops(self) -> dict[int, float]:
        """For each state tried: how much more can be won back there than at any later one."""
        drops = {}
        later = 0.0
        for state in sorted(self._best, reverse=True):
            drops[state] = max(0.0, self._best[state].gain - later)
            later += drops[state]
        return drops

    def _within_steepest_drop(self) -> int | None:
        """Halfway from the state with the steepest drop to the next one tried."""
        drops = self._drops()
        least = max(MATERIAL / 2 * self._outcomes.span, 0.2 * sum(drops.values()))
        for state in sorted(drops, key=drops.__getitem__, reverse=True):
            end = min((it for it in drops if it > state), default=self._states.stop)
            between = self._fresh[(state < self._fresh) & (self._fresh < end)]
            if drops[state] >= least and len(between):
                return int(between[(len(between) - 1) // 2])
        return None
