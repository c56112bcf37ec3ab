"""What a policy usually does, and so where its action is an anomaly.

A rare fault is a small region in which a policy acts unlike it does all around. That is only a
hint at where to branch: nothing is called a fault for being unusual.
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
_PERTURBATIONS = 6
"""Pairs of opposite changes to an observation."""
_PERTURBATION_SIZE = 0.25
_MAX_PERTURBED_VALUES = 2_000


class UsualActions:
    """A nearest-neighbour vote. Each episode has one, so a fault that a few met is outvoted."""

    def __init__(self, outcomes: Outcomes, agent: Agent) -> None:
        rollouts = outcomes.rollouts
        self._rollouts = rollouts
        self._agent = agent
        self._is_discrete = bool(agent.actions.count)
        best_first = np.argsort(-rollouts.returns, kind="stable")
        good = best_first[~outcomes.failed[best_first]]
        self._voters = (good if len(good) > 2 else best_first)[:_MAX_EPISODES]
        states = np.array([_sample(rollouts.states(place)) for place in self._voters])
        rows = thinned(rollouts.observations)
        self._projection = FeatureProjection.fitted(rows, _FEATURES)
        self._points = self._projection(rows[states.ravel()]).astype(np.float32)
        self._squared_norms = (self._points**2).sum(axis=1)
        self._actions = rollouts.actions[states]

    def action(self, place: int, row: Array) -> Any:
        """What is done near this observation, in other episodes than the one at this place."""
        votes = self._votes(place, row[None])[0]
        return int(np.bincount(votes).argmax()) if self._is_discrete else np.median(votes, axis=0)

    def anomaly_scores(self, place: int) -> Array:
        """For each step, from 0 to 1: how unlike its action is to those in the nearest states of
        good episodes, and to those for slightly changed observations."""
        rows, taken, _ = self._rollouts.episodes[place].steps
        votes = [self._votes(place, rows[batch]) for batch in batches(rows, len(self._points))]
        scores = self._disagreement(np.concatenate(votes), taken)
        following = np.pad(scores, (0, 3), mode="edge")  # a fault often lasts a few steps
        scores = scores * (1 + following[1:-2] + following[2:-1] + following[3:]) / 4
        can_be_perturbed = rows.dtype.kind == "f" and rows[0].size <= _MAX_PERTURBED_VALUES
        if not can_be_perturbed or self._agent.memory_size:
            return np.asarray(scores)
        return np.asarray((scores + self._isolation(rows, taken)) / 2)

    def _disagreement(self, votes: Array, taken: Array) -> Array:
        if self._is_discrete:
            return np.asarray((votes != taken[:, None]).mean(axis=1))
        half_range = np.ptp(self._rollouts.actions, axis=0) / 2
        gaps = np.abs(votes - taken[:, None]) / np.where(half_range > 0, half_range, 1)
        return np.asarray(gaps.max(axis=2).clip(0, 1).mean(axis=1))

    def _isolation(self, rows: Array, taken: Array) -> Array:
        """At an ordinary border between actions opposite changes cancel; in a fault they do not."""
        observations = self._rollouts.observations
        agent = self._agent
        rng = np.random.default_rng(0)
        is_quantity = agent.layout.is_quantity().reshape(rows.shape[1:])
        outputs = []
        for _ in range(_PERTURBATIONS):
            first, second = observations[rng.integers(len(observations), size=(2, len(rows)))]
            change = _PERTURBATION_SIZE * (first - second) * is_quantity
            outputs += [agent.function(rows + change), agent.function(rows - change)]
        votes = np.stack([agent.taken(output) for output in outputs], axis=1)
        disagreement = self._disagreement(votes, taken)
        if self._is_discrete and agent.output == "action":
            return np.asarray((2 * disagreement - 0.8).clip(0, 1))
        here = np.nan_to_num(agent.function(rows), neginf=0)
        around = np.nan_to_num(outputs, neginf=0).astype(np.float64)
        jumps = here - (around[::2] + around[1::2]) / 2
        if self._is_discrete:  # only differences between the actions count
            jumps -= jumps.mean(axis=2, keepdims=True)
        jump = np.linalg.norm(np.median(jumps, axis=0), axis=1)
        return np.asarray(np.minimum(2 * disagreement, 1) * jump / (jump.max() or 1))

    def _votes(self, place: int, rows: Array) -> Array:
        """For each row, the action at the nearest state of each of the nearest episodes."""
        points = self._projection(thinned(rows)).astype(np.float32)
        distances = self._squared_norms - 2 * points @ self._points.T
        distances = distances.reshape(len(rows), -1, _STATES_OF_EACH)
        nearest_states = distances.argmin(axis=2)
        least_distances = distances.min(axis=2)
        least_distances[:, self._voters == place] = np.inf
        count = max(1, min(_VOTERS, len(self._voters) - 1))
        voters = least_distances.argsort(axis=1)[:, :count]
        return np.asarray(self._actions[voters, np.take_along_axis(nearest_states, voters, axis=1)])


def _sample(states: range) -> Array:
    """At random, since a fixed stride can keep time with a policy that alternates two actions."""
    return np.resize(np.random.default_rng(0).permutation(states), _STATES_OF_EACH)
