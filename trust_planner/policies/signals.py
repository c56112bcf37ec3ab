"""The two scores of a monitor: how critical an observation is, and how unfamiliar."""

import numpy as np
from numba import njit

from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError
from trust_planner.policies.agent import Agent
from trust_planner.policies.behaviour import behaviour_of
from trust_planner.policies.branching import Brancher, NotRepeatableError, branching
from trust_planner.policies.landmarks import Landmarks
from trust_planner.policies.model import Array
from trust_planner.policies.outcomes import Outcomes
from trust_planner.policies.policy import Policy
from trust_planner.policies.risk import Forest, risks_of
from trust_planner.policies.sources.observations import ObservationScene, thinned
from trust_planner.policies.stakes import at_stake, deviations, estimated_stakes
from trust_planner.policies.trust import NOT_REPEATABLE

_MAX_STATES = 20_000
_MAX_VALUES = 20_000_000


class Signals:
    """Criticality is the forest's risk of a failure. Without one it comes from the policy's Q or
    certainty, or for a policy that gives only actions, from the stakes at the landmarks."""

    def __init__(self, agent: Agent, landmarks: Landmarks, forest: Forest | None = None) -> None:
        self._agent = agent
        self._landmarks = landmarks
        self._forest = forest
        self._needs_outputs = forest is None and agent.output != "action"

    def at_step(self, rows: Array, memory: Array) -> tuple[Array, Array]:
        """Criticality and unfamiliarity, for one step of each of several runs."""
        values = thinned(rows)
        measured = self._landmarks.measure(values)
        if self._forest:
            criticality = risks_of(values, *self._forest)
        elif self._needs_outputs:
            output = self._agent.output
            outputs = self._agent.outputs(rows, memory)
            criticality = _criticality(outputs, output == "q", output == "logits")
        else:
            criticality = measured[:, 1]
        return criticality, measured[:, 0]

    def along(self, rows: Array) -> tuple[Array, Array]:
        """The same, for each step of one run."""
        memory = self._agent.new_memory()
        if not (self._needs_outputs and self._agent.memory_size):
            return self.at_step(rows, memory)
        steps = np.array([self.at_step(row[None], memory) for row in rows])
        return steps[:, 0, 0], steps[:, 1, 0]


def sample_of(rows: Array) -> Array:
    """The places, in order, of as many rows as are worth fitting to."""
    count = min(len(rows), _MAX_STATES, max(200, _MAX_VALUES // rows[0].size))
    return np.sort(np.random.default_rng(0).choice(len(rows), count, replace=False))


def set_stakes(landmarks: Landmarks, policy: Policy, deadline: Deadline) -> list[str]:
    """What another action costs in the environment, or else by the policy. Returns notes."""
    assert isinstance(policy.scene, ObservationScene)
    sample = sample_of(policy.scene.observations)
    states = sample[landmarks.nearest_rows(thinned(policy.scene.observations)[sample])]
    landmarks.stakes[:] = estimated_stakes(policy, behaviour_of(policy, deadline))[states]
    if policy.q is not None:
        return []
    if not (policy.outcomes and policy.agent):
        return ["With no Q and no environment, critical means that the action is rare."]
    measured = []
    notes = []
    try:
        with branching(policy.outcomes.rollouts, policy.agent, deadline.part(0.6)) as brancher:
            for state in states:
                measured.append(_measured_stake(brancher, policy.outcomes, int(state)))
    except NotRepeatableError:
        return [f"{NOT_REPEATABLE} Critical means that the action is rare."]
    except BudgetError:
        if not measured:
            raise
        notes.append(f"There was time to try {len(measured)} of {len(states)} states.")
    landmarks.stakes[:] = np.pad(measured, (0, len(states) - len(measured)), mode="median")
    return notes


def _measured_stake(brancher: Brancher, outcomes: Outcomes, state: int) -> float:
    step = outcomes.rollouts.locate(state)[1]
    failures = outcomes.failures_of(outcomes.rollouts.episode_of(state))
    # Just before a failure nothing is left to lose, but a warning is due.
    if any(0 <= failure - step < 2 * brancher.durations[-1] for failure in failures.values()):
        return 1.0
    stakes = [at_stake(deviation, outcomes) for deviation in deviations(brancher, outcomes, state)]
    return float(np.mean(stakes or [0.0]))


@njit(cache=True, nogil=True)
def _criticality(outputs: Array, is_q: bool, is_logits: bool) -> Array:
    """max Q − mean Q, or log n − entropy, over the open actions. Infinity where none is open."""
    results = np.full(len(outputs), np.inf)
    for row in range(len(outputs)):
        scores = outputs[row].astype(np.float64)
        scores = scores[np.isfinite(scores)]
        if not len(scores):
            continue
        if is_q:
            results[row] = scores.max() - scores.mean()
            continue
        if is_logits:
            scores = np.exp(scores - scores.max())
            scores /= scores.sum()
        results[row] = np.log(len(scores)) + (scores * np.log(scores + 1e-300)).sum()
    return results
