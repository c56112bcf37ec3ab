"""A live warning: whether the robot is in a critical state, or in an unfamiliar one."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from sklearn.cluster import KMeans

from trust_planner.deadline import Deadline, Progress
from trust_planner.errors import BudgetError, InputError
from trust_planner.policies.behaviour import behaviour_of
from trust_planner.policies.branching import NotRepeatableError, branching
from trust_planner.policies.load import Source
from trust_planner.policies.model import Array
from trust_planner.policies.policy import Policy
from trust_planner.policies.sources.observations import (
    FeatureProjection,
    ObservationScene,
    thinned,
    thinning,
)
from trust_planner.policies.stakes import at_stake, own_stakes, slips
from trust_planner.policies.trust import NOT_REPEATABLE

_LANDMARKS = 96
_FEATURES = 8
_FOLDS = 4
_MAX_STATES = 20_000
_MAX_VALUES = 20_000_000
_BY_Q, _BY_PROBABILITIES, _BY_LOGITS, _BY_LANDMARKS = range(4)
_MODES = {"q": _BY_Q, "probabilities": _BY_PROBABILITIES, "logits": _BY_LOGITS}


class Alert(NamedTuple):
    critical: bool
    unfamiliar: bool
    criticality: float
    unfamiliarity: float

    @property
    def warning(self) -> bool:
        return self.critical or self.unfamiliar


class Monitor:
    """Scores one observation at a time against the policy's rollouts, or its log.

    On those, `share` of the time counts as critical, and `unfamiliar_share` (by default a fifth of
    that) as unfamiliar. The constructor takes seconds, and `score` microseconds.
    """

    def __init__(
        self,
        policy: Source,
        share: float = 0.05,
        unfamiliar_share: float | None = None,
        time_limit: float = 30.0,
        progress: Progress | None = None,
    ) -> None:
        unfamiliar_share = share / 5 if unfamiliar_share is None else unfamiliar_share
        if not (0 <= share < 1 and 0 <= unfamiliar_share < 1):
            raise InputError("a share of the time must be from 0 to under 1, such as 0.05.")
        if not (
            isinstance(policy, Policy)
            and policy.agent
            and isinstance(policy.scene, ObservationScene)
        ):
            raise InputError(
                f"{policy.name}: a live warning needs a network or a function, with a log or an "
                "environment to set its thresholds from."
            )
        agent = policy.agent
        seen = policy.scene.observations
        self.notes: list[str] = []
        self._name = policy.name
        self._layout = agent.layout
        self._agent = agent
        self._memory = agent.new_memory()
        self._shape = (1, *seen.shape[1:])
        self._dtype = seen.dtype
        self._readings = seen.min(), seen.max()
        self._mode = _MODES.get(agent.output, _BY_LANDMARKS)
        self._stride = thinning(seen[0].size)
        count = min(len(seen), _MAX_STATES, max(200, _MAX_VALUES // seen[0].size))
        states = np.sort(np.random.default_rng(0).choice(len(seen), count, replace=False))
        rows = thinned(seen)[states].astype(np.float64)
        self._space, self._landmarks = _fitted(rows, agent.layout.is_one_number)
        deadline = Deadline(time_limit, progress)
        if self._mode == _BY_LANDMARKS:
            self._landmarks[-1] = self._stakes(policy, states, rows, deadline)
        self.critical_threshold = self.unfamiliar_threshold = np.inf
        self.critical_threshold = _threshold(
            [self.score(it).criticality for it in seen[states]], share
        )
        self.reset()
        held_out = _held_out_distances(rows, agent.layout.is_one_number, deadline)
        self.unfamiliar_threshold = max(_threshold(held_out, unfamiliar_share), 1e-6)

    def reset(self) -> None:
        """Begin a new run: a recurrent policy's memory is cleared."""
        self._memory = self._agent.new_memory()

    def score(self, observation: Any) -> Alert:
        """The observation is as the environment gives it, or as a row of the log."""
        try:
            row = observation if type(observation) is np.ndarray else self._layout.row(observation)
            if row.ndim > 1 and row.shape[-len(self._shape) + 1 :] != self._shape[1:]:
                raise ValueError  # folding an image would scramble it
            rows = row.reshape(self._shape)
            if rows.dtype != self._dtype and not self._layout.is_one_number:
                rows = rows.astype(self._dtype if self._dtype.kind == "f" else np.float32)
            result = (
                _NOTHING if self._mode == _BY_LANDMARKS else self._agent.outputs(rows, self._memory)
            )
        except (IndexError, KeyError, TypeError, ValueError):
            raise InputError(
                f"{self._name} takes observations of shape {self._shape[1:]}, and this is not one."
            ) from None
        criticality, distance = _score(
            rows.ravel(), self._stride, self._space, self._landmarks, result, self._mode
        )
        if distance < 0:
            if np.isnan(rows).any():
                return Alert(False, True, 0.0, np.inf)
            return self.score(np.where(np.isinf(rows), rows.clip(*self._readings), rows)[0])
        is_unfamiliar = distance > self.unfamiliar_threshold
        return Alert(criticality > self.critical_threshold, is_unfamiliar, criticality, distance)

    __call__ = score

    def _stakes(self, policy: Policy, states: Array, rows: Array, deadline: Deadline) -> Array:
        """At each landmark: what another action costs in the environment, or else by the policy."""
        mean, scale, *axes = self._space
        places = (rows - mean) * scale @ np.transpose(axes)
        distances = (places**2).sum(axis=1)[:, None] - 2 * places @ self._landmarks[:-1]
        nearest = states[distances.argmin(axis=0)]
        stakes: Array = own_stakes(policy, behaviour_of(policy, deadline))[nearest]
        if policy.q is not None:
            return stakes
        if not (policy.outcomes and policy.agent):
            self.notes.append(
                "With no Q and no environment, critical means that the action is rare."
            )
            return stakes
        outcomes = policy.outcomes
        measured = list[float]()
        try:
            with branching(outcomes.rollouts, policy.agent, deadline.part(0.8)) as brancher:
                for state in nearest:
                    episode = outcomes.rollouts.locate(state)[0]
                    left = outcomes.rollouts.states(episode).stop - state
                    # Just before a failure nothing is left to lose, but a warning is due.
                    is_lost = outcomes.failed[episode] and left <= 2 * brancher.holds[-1]
                    found = [at_stake(it, outcomes) for it in slips(brancher, outcomes, int(state))]
                    measured.append(1.0 if is_lost else float(np.mean(found or [0.0])))
        except NotRepeatableError:
            self.notes.append(f"{NOT_REPEATABLE} Critical means that the action is rare.")
            return stakes
        except BudgetError:
            if not measured:
                raise
            self.notes.append(f"There was time to try {len(measured)} of {len(nearest)} states.")
        return np.pad(measured, (0, len(nearest) - len(measured)), mode="median")


def _fitted(rows: Array, is_one_number: bool) -> tuple[Array, Array]:
    """The space has rows for the mean, the scale and each axis. Landmarks are columns, with a
    last row for their stakes."""
    projection = FeatureProjection.fitted(rows, _FEATURES)
    # A value that never changed in the rollouts is news when it does.
    scale = np.where(
        projection.scale > 0, projection.scale, 1 / (0.01 + 0.01 * np.abs(projection.mean))
    )
    axes = np.eye(len(scale)) if projection.axes is None else (projection.axes / scale[:, None]).T
    places = np.unique((rows - projection.mean) * scale @ axes.T, axis=0)
    if len(places) > _LANDMARKS and not is_one_number:
        sample = places[np.random.default_rng(0).permutation(len(places))[:5_000]]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            places = (
                KMeans(_LANDMARKS, n_init=1, max_iter=20, random_state=0)
                .fit(sample)
                .cluster_centers_
            )
    landmarks = np.vstack([places.T, np.zeros(len(places))])
    return np.ascontiguousarray(np.vstack([projection.mean, scale, axes])), np.ascontiguousarray(
        landmarks
    )


def _held_out_distances(rows: Array, is_one_number: bool, deadline: Deadline) -> list[float]:
    """Each stretch of the rollouts against landmarks from the others, as a new run would be."""
    distances = []
    for stretch in np.array_split(np.arange(len(rows)), min(_FOLDS, len(rows))):
        deadline.report("setting the thresholds")
        fitted = _fitted(np.delete(rows, stretch, axis=0) if len(rows) > 1 else rows, is_one_number)
        distances += [_score(row, 1, *fitted, _NOTHING, _BY_LANDMARKS)[1] for row in rows[stretch]]
    return distances


def _threshold(scores: list[float], share: float) -> float:
    """Scores may tie, so take the one that leaves a share above it nearest to that wanted."""
    values, counts = np.unique(scores, return_counts=True)
    above = 1 - np.cumsum(counts) / len(scores)
    return float(values[np.abs(above - share).argmin()])


_NOTHING = np.zeros((1, 1))


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _score(
    values: Array, stride: int, space: Array, landmarks: Array, result: Array, mode: int
) -> tuple[float, float]:
    """Criticality, and the distance to the nearest landmark: -1 if a value is not finite."""
    total = 0.0
    for value in values:
        total += value
    if not np.isfinite(total):
        return 0.0, -1.0
    scaled = (values[::stride] - space[0]) * space[1]
    beside = (scaled * scaled).sum()  # in the end, what the axes leave out
    squares = np.zeros(landmarks.shape[1])
    for axis in range(len(space) - 2):
        place = 0.0
        for at in range(len(scaled)):
            place += scaled[at] * space[2 + axis, at]
        beside -= place * place
        for at in range(len(squares)):
            squares[at] += (landmarks[axis, at] - place) ** 2
    distance = np.sqrt(squares.min() + max(beside, 0.0))
    if mode == _BY_LANDMARKS:
        weights = 1 / (squares + 1e-12) ** 2
        return (weights * landmarks[-1]).sum() / weights.sum(), distance
    scores = result[0].astype(np.float64)
    scores = scores[np.isfinite(scores)]
    if not len(scores):
        return np.inf, distance
    if mode == _BY_Q:
        return scores.max() - scores.mean(), distance
    if mode == _BY_LOGITS:
        scores = np.exp(scores - scores.max())
        scores /= scores.sum()
    return np.log(len(scores)) + (scores * np.log(scores + 1e-300)).sum(), distance
