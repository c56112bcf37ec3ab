"""How a policy really did: all its episodes, which of them failed and how, and that in words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.policies.agent import Agent
from trust_planner.policies.episodes import Episode, Simulation
from trust_planner.policies.explanation import Run, amount, counted, points
from trust_planner.policies.failures import Ending
from trust_planner.policies.model import Array
from trust_planner.policies.rates import failure_rate
from trust_planner.policies.rollouts import Rollouts
from trust_planner.policies.runner import Pace, more_episodes
from trust_planner.policies.sources.vocabulary import FAILURE_PHRASES, Vocabulary
from trust_planner.policies.verdict import HOW_TO_DEFINE, FailureKind, Verdict

NOTICEABLE = 0.02
MATERIAL = 0.1
"""Differences of return, as shares of `Outcomes.span`."""
FIRST_EPISODES = 20
"""Run as a policy is read, unless `episodes` says how many. They are always looked into."""
DEFAULT_MOST_EPISODES = 10_000
"""While time remains episodes go on to this many, which rule out a rate of 0.04%."""
FAILURES_LOOKED_INTO = 6
_LOW_SCORE = "low score"
_WORST_LOOKED_INTO = 4
_MOST_STATES = 100_000
"""Of the episodes that are looked into only because `episodes` asked for them."""
_GUESSES = {
    "crash": "`info` tells of a collision",
    "early end": "the environment ended the run, with no sign of a goal",
    "early end with a penalty": "the environment ended the run with a large loss of points",
    "time-out": "the time ran out before the goal",
    _LOW_SCORE: "it scored nearer to acting at random than to a good run",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcomes:
    simulation: Simulation
    episodes: Sequence[Episode]
    """Episode e starts from the first one's seed + e."""
    is_open_ended: bool
    """Whether episodes go on while time remains, since the user did not say how many."""
    pace: Pace
    words: Vocabulary
    random_return: float
    solved_return: float | None
    """That from which the environment counts itself solved."""
    step_seconds: float | None
    rival_episodes: Sequence[Episode] = ()
    """In a contrast, the other policy's. Both are judged alike."""

    @property
    def wanted_episodes(self) -> int:
        return DEFAULT_MOST_EPISODES if self.is_open_ended else len(self.episodes)

    def extended(self, agent: Agent, share: float, deadline: Deadline, count: int) -> "Outcomes":
        """With up to `count` episodes, of which the new ones begin in that share of the time."""
        episodes = more_episodes(
            self.simulation, agent, self.episodes, count, self.pace, share, deadline
        )
        return replace(self, episodes=episodes)

    @cached_property
    def good_return(self) -> float:
        quartiles = [
            float(np.quantile([episode.total for episode in episodes], 0.75))
            for episodes in (self.episodes, self.rival_episodes)
            if episodes
        ]
        solved = -np.inf if self.solved_return is None else self.solved_return
        return max(*quartiles, self.random_return, solved)

    @cached_property
    def span(self) -> float:
        """The unit in which returns are compared: from acting at random to a good episode."""
        totals = [episode.total for episode in (*self.episodes, *self.rival_episodes)]
        lowest = min(self.random_return, float(np.quantile(totals, 0.02, method="lower")))
        return self.good_return - lowest or abs(self.good_return) or 1.0

    @property
    def returns(self) -> tuple[float, ...]:
        return tuple(episode.total for episode in self.episodes)

    def utility(self, episode: Episode) -> float:
        """Its return, less a penalty for failing, since the rewards may not know of the failure."""
        return episode.total - self.span / 2 if self.failures_of(episode) else episode.total

    def failures_of(self, episode: Episode) -> Mapping[str, int]:
        """For each kind of failure that it had, the first step with it."""
        if episode.ending is None:
            return episode.failures
        if episode.ending == Ending.GOAL:
            return {}
        last_step = episode.length - 1
        if episode.ending != Ending.TIME:
            return {episode.ending.value: last_step}
        if self._has_goal:
            return {Ending.TIME_SHORT_OF_GOAL.value: last_step}
        is_low = self.good_return - episode.total > self.span / 2
        return {_LOW_SCORE: last_step} if is_low else {}

    @cached_property
    def _has_goal(self) -> bool:
        episodes = (*self.episodes, *self.rival_episodes)
        return any(episode.ending == Ending.GOAL for episode in episodes)

    def is_time_out(self, kind: str) -> bool:
        rules = [rule for rule in self.simulation.rules if rule.kind == kind]
        if rules:
            return all(rule.is_time_out for rule in rules)
        return kind in (Ending.TIME_SHORT_OF_GOAL.value, _LOW_SCORE)

    @cached_property
    def rollouts(self) -> Rollouts:
        """The first episodes, a few with each kind of failure, and those that scored least."""
        kept = [episode for episode in self.episodes if episode.trajectory]
        chosen = set(kept[:FIRST_EPISODES])
        if not self.is_open_ended:
            within = np.cumsum([episode.length for episode in kept]) <= _MOST_STATES
            chosen.update(kept[: within.sum()])
        seen: Counter[str] = Counter()
        for episode in kept:
            kinds = list(self.failures_of(episode))
            seen.update(kinds)
            if any(seen[kind] <= FAILURES_LOOKED_INTO for kind in kinds):
                chosen.add(episode)
        good = [episode for episode in kept if not self.failures_of(episode)]
        chosen.update(sorted(good, key=lambda episode: episode.total)[:_WORST_LOOKED_INTO])
        chosen.update(good[:_WORST_LOOKED_INTO])  # to compare with, where most episodes fail
        return Rollouts(self.simulation, sorted(chosen, key=lambda episode: episode.seed))

    @cached_property
    def failed(self) -> Array:
        """For each episode of `rollouts`."""
        return np.array([bool(self.failures_of(episode)) for episode in self.rollouts.episodes])

    @cached_property
    def verdict(self) -> Verdict:
        count = len(self.episodes)
        by_kind: dict[str, list[int]] = {rule.kind: [] for rule in self.simulation.rules}
        for number, episode in enumerate(self.episodes):
            for kind in self.failures_of(episode):
                by_kind.setdefault(kind, []).append(number)
        kinds = [
            FailureKind(
                kind, failure_rate(len(numbers), count), self.is_time_out(kind), (*numbers,)
            )
            for kind, numbers in by_kind.items()
        ]
        kinds.sort(key=lambda kind: -kind.rate.count)
        return Verdict(
            rate=failure_rate(len(set().union(*by_kind.values())), count),
            kinds=tuple(kinds),
            unseen=failure_rate(0, count).high,
            is_guessed=not self.simulation.rules,
            caveats=tuple(self._caveats([kind.name for kind in kinds])),
        )

    def _caveats(self, kinds: Sequence[str]) -> list[str]:
        caveats: list[str] = []
        if self.simulation.rules:
            caveats += map(self._missing_key_caveat, self._missing_info_keys())
        else:
            caveats += [f"“{kind}” is a guess: {_GUESSES[kind]}." for kind in kinds]
            if goals := sum(episode.ending == Ending.GOAL for episode in self.episodes):
                caveats.append(f"That {counted(goals, 'run')} reached a goal is a guess.")
            elif not kinds:
                caveats.append("No run ended early or scored low, which is all that a guess sees.")
            caveats.append(HOW_TO_DEFINE)
        kept = self.rollouts.episodes
        if len(kept) > 1 and all(
            np.array_equal(episode.steps.observations, kept[0].steps.observations)
            for episode in kept
        ):
            caveats.append("The runs are all the same, so they show nothing about other starts.")
        return caveats

    @cached_property
    def _info_keys(self) -> frozenset[str]:
        return frozenset().union(*(episode.info_keys for episode in self.episodes))

    def _missing_info_keys(self) -> list[str]:
        return [key for key in self.simulation.info_keys if key not in self._info_keys]

    def _missing_key_caveat(self, key: str) -> str:
        """An environment may give a key only when it is true, but a slip would hide failures."""
        others = self._info_keys.difference(self.simulation.info_keys)
        if near := get_close_matches(key, others, n=1, cutoff=0.7):
            raise InputError(f"failures: `info` never had '{key}'. Did you mean '{near[0]}'?")
        return f"The environment's `info` never had '{key}'. Check that name."

    def summary(self) -> tuple[str, ...]:
        return *self.verdict.paragraphs, self._scores()

    def _scores(self) -> str:
        totals = np.array(self.returns)
        low, mean, high = map(amount, (totals.min(), totals.mean(), totals.max()))
        scored = f"{mean} on average, from {low} to {high}" if low != high else f"{mean} each time"
        text = f"It scored {scored}; acting at random scores about {amount(self.random_return)}."
        if totals.mean() - self.random_return <= MATERIAL * self.span:
            text += " That is hardly better than chance."
        return text

    def ending(self, episode: Episode, kind: str = "") -> str:
        """What follows "the run ends". It names this kind of failure, or else the last."""
        failures = self.failures_of(episode)
        if failures:
            kind = kind if kind in failures else max(failures, key=failures.__getitem__)
            return FAILURE_PHRASES.get(kind, f"with the failure “{kind}”")
        if episode.terminated and self.words.good_ending:
            return self.words.good_ending
        if episode.ending == Ending.GOAL:
            return "at what looks like its goal"
        return "without a failure" if self.simulation.rules else "with no sign of a failure"

    def result(self, episode: Episode, kind: str = "") -> str:
        return f"{self.ending(episode, kind)} ({points(episode.total)})"

    def run_of(self, episode: Episode, label: str, kind: str = "") -> Run:
        actions = episode.steps.actions
        failures = self.failures_of(episode)
        return Run(
            seed=episode.seed,
            actions=tuple(map(tuple, actions.tolist()) if actions.ndim > 1 else actions.tolist()),
            total=episode.total,
            label=label,
            result=self.result(episode, kind),
            failures=tuple(failures),
            is_time_out=bool(failures) and all(map(self.is_time_out, failures)),
        )
