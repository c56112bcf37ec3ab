"""What a policy usually does, and so where it acts out of character.

A rare fault is a small region in which a policy acts unlike it does all around. That is only a
hint at where to branch: nothing is called a fault for being odd.
"""

from typing import Any

import numpy as np

from trust_planner.policies.agent import Agent
from trust_planner.policies.model import Array
from trust_planner.policies.outcomes import Outcomes
from trust_planner.policies.sources.observations import FeatureProjection, batches, thinned

_FEATURES = 12
_MAX_EPISODES = 24
_STATES_OF_EACH = 200
_VOTERS = 5
_NUDGES = 6
"""Pairs of opposite changes to an observation."""
_NUDGE_SIZE = 0.25
_MAX_NUDGED_VALUES = 2_000


class Habits:
    """Each episode has one vote, so that a fault which a few of them met is outvoted."""

    def __init__(self, outcomes: Outcomes, agent: Agent) -> None:
        self._rollouts = rollouts = outcomes.rollouts
        self._agent = agent
        self._count = agent.actions.count
        best_first = np.argsort(-outcomes.returns, kind="stable")
        good = best_first[~outcomes.failed[best_first]]
        self._episodes = (good if len(good) > 2 else best_first)[:_MAX_EPISODES]
        states = np.array([self._sample(rollouts.states(it)) for it in self._episodes])
        self._projection = FeatureProjection.fitted(thinned(rollouts.observations), _FEATURES)
        self._points = self._projection(thinned(rollouts.observations)[states.ravel()]).astype(
            np.float32
        )
        self._squares = (self._points**2).sum(axis=1)
        self._actions = rollouts.actions[states]

    @staticmethod
    def _sample(states: range) -> Array:
        # At random, since a fixed stride can keep time with a policy that alternates two actions.
        return np.resize(np.random.default_rng(0).permutation(states), _STATES_OF_EACH)

    def action(self, episode: int, row: Array) -> Any:
        votes = self._votes(episode, row[None])[0]
        return int(np.bincount(votes).argmax()) if self._count else np.median(votes, axis=0)

    def oddness(self, episode: int) -> Array:
        """For each step, from 0 to 1: how unlike its action is to those in the nearest states of
        good episodes, and to those for slightly changed observations."""
        states = self._rollouts.states(episode)
        rows = self._rollouts.observations[states]
        taken = self._rollouts.actions[states]
        spans = batches(rows, len(self._points))
        votes = np.concatenate([self._votes(episode, rows[span]) for span in spans])
        unusual = self._dissent(votes, taken)
        ahead = np.pad(unusual, (0, 3), mode="edge")  # a fault often lasts
        unusual = unusual * (1 + ahead[1:-2] + ahead[2:-1] + ahead[3:]) / 4
        can_be_nudged = rows.dtype.kind == "f" and rows[0].size <= _MAX_NUDGED_VALUES
        if not can_be_nudged or self._agent.memory_size:
            return np.asarray(unusual)
        return np.asarray((unusual + self._isolation(rows, taken)) / 2)

    def _dissent(self, votes: Array, taken: Array) -> Array:
        if self._count:
            return np.asarray((votes != taken[:, None]).mean(axis=1))
        reach = np.ptp(self._rollouts.actions, axis=0) / 2
        gaps = np.abs(votes - taken[:, None]) / np.where(reach > 0, reach, 1)
        return np.asarray(gaps.max(axis=2).clip(0, 1).mean(axis=1))

    def _isolation(self, rows: Array, taken: Array) -> Array:
        """At an ordinary border between actions opposite nudges cancel; in a fault they do not."""
        seen = self._rollouts.observations
        agent = self._agent
        rng = np.random.default_rng(0)
        is_named = np.concatenate([[bool(it.categories)] * it.size for it in agent.layout.parts])
        results = []
        for _ in range(_NUDGES):
            first, second = seen[rng.integers(len(seen), size=(2, len(rows)))]
            nudge = _NUDGE_SIZE * (first - second) * ~is_named.reshape(rows.shape[1:])
            results += [agent.function(rows + nudge), agent.function(rows - nudge)]
        votes = np.stack([agent.taken(result) for result in results], axis=1)
        dissent = self._dissent(votes, taken)
        if self._count and agent.output == "action":
            return np.asarray((2 * dissent - 0.8).clip(0, 1))
        own = agent.function(rows)
        around = np.nan_to_num(results, neginf=0).astype(np.float64)
        jumps = np.nan_to_num(own, neginf=0) - (around[::2] + around[1::2]) / 2
        if self._count:  # only differences between the actions count
            jumps -= jumps.mean(axis=2, keepdims=True)
        jump = np.linalg.norm(np.median(jumps, axis=0), axis=1)
        return np.asarray(np.minimum(2 * dissent, 1) * jump / (jump.max() or 1))

    def _votes(self, episode: int, rows: Array) -> Array:
        places = self._projection(thinned(rows)).astype(np.float32)
        distances = (self._squares - 2 * places @ self._points.T).reshape(
            len(rows), -1, _STATES_OF_EACH
        )
        nearest = distances.argmin(axis=2)
        least = distances.min(axis=2)
        least[:, self._episodes == episode] = np.inf
        voters = least.argsort(axis=1)[:, : max(1, min(_VOTERS, len(self._episodes) - 1))]
        return np.asarray(self._actions[voters, nearest[np.arange(len(rows))[:, None], voters]])
