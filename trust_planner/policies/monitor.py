"""A live warning: whether the robot is about to fail, or is in an unfamiliar state."""

import math
from typing import Any, NamedTuple

import numpy as np

from trust_planner.deadline import Deadline, Progress
from trust_planner.errors import InputError
from trust_planner.policies.calibration import by_false_alarms, by_shares_of_time, steps_in
from trust_planner.policies.load import Source
from trust_planner.policies.model import Array
from trust_planner.policies.policy import Policy
from trust_planner.policies.sources.observations import ObservationScene

DEFAULT_FALSE_ALARMS = 0.1
DEFAULT_SHARE = 0.05
DEFAULT_HOLD = 2.0
_SHARE_FOR_EPISODES = 0.65


class Alert(NamedTuple):
    critical: bool
    unfamiliar: bool
    criticality: float
    unfamiliarity: float
    overdue: bool = False
    """Whether it is critical because the run has lasted longer than good ones do."""

    @property
    def warning(self) -> bool:
        return self.critical or self.unfamiliar


UNSCORED = Alert(False, True, 0.0, math.inf)


class Monitor:
    """Scores one observation after another. The constructor takes seconds, `score` microseconds.

    In an environment it learns to predict the failures of the policy's episodes, and raises an
    alarm in at most `false_alarms` of the good ones. `quality` says how well that works. An alarm
    lasts until the scores have been low for `hold` seconds. Call `reset` as each run begins.

    With a log, or with a `share`, that share of the time counts as critical instead, and
    `unfamiliar_share` (by default a fifth of it) as unfamiliar. Then `hold` is 0 by default.
    """

    def __init__(
        self,
        policy: Source,
        share: float | None = None,
        unfamiliar_share: float | None = None,
        time_limit: float = 30.0,
        progress: Progress | None = None,
        *,
        false_alarms: float | None = None,
        hold: float | None = None,
    ) -> None:
        if not (
            isinstance(policy, Policy)
            and policy.agent
            and isinstance(policy.scene, ObservationScene)
        ):
            raise InputError(
                f"{policy.name}: a live warning needs a network or a function, with a log or an "
                "environment to set its thresholds from."
            )
        _check_options(policy, share, unfamiliar_share, false_alarms, hold)
        self._name = policy.name
        self._agent = policy.agent
        observations = policy.scene.observations
        self._shape = (1, *observations.shape[1:])
        self._dtype = observations.dtype
        self._extremes = observations.min(), observations.max()

        deadline = Deadline(time_limit, progress)
        outcomes = policy.outcomes
        if outcomes and share is None and unfamiliar_share is None:
            count = outcomes.wanted_episodes
            extended = outcomes.extended(self._agent, _SHARE_FOR_EPISODES, deadline, count)
            policy = policy.on_outcomes(extended, deadline)
            calibration = by_false_alarms(policy, false_alarms or DEFAULT_FALSE_ALARMS, deadline)
            hold = DEFAULT_HOLD if hold is None else hold
        else:
            share = DEFAULT_SHARE if share is None else share
            unfamiliar_share = share / 5 if unfamiliar_share is None else unfamiliar_share
            calibration = by_shares_of_time(policy, share, unfamiliar_share, deadline)
        self.critical_threshold, self.unfamiliar_threshold, self._most_steps = (
            calibration.thresholds
        )
        self.quality = calibration.quality
        self.predicts_failure = calibration.predicts_failure
        """Whether `critical` means that a failure is likely soon, or only that much is at stake."""
        self.notes = calibration.notes
        self._signals = calibration.signals
        self._hold_steps = steps_in(hold, outcomes) if hold else 1
        self._is_timed = False
        self._begin_run()
        self.score(observations[0])  # so that no live observation waits for the compiler
        self._begin_run()

    def reset(self) -> None:
        """A new run begins. Only after this call can a run be overdue."""
        self._is_timed = True
        self._begin_run()

    def _begin_run(self) -> None:
        self._memory = self._agent.new_memory()
        self._steps = 0
        self._critical_until = 0
        self._unfamiliar_until = 0

    def score(self, observation: Any) -> Alert:
        """The observation is as the environment gives it, or as a row of the log."""
        rows = self._as_rows(observation)
        self._steps += 1
        if rows.dtype.kind == "f" and not math.isfinite(rows.sum()):
            if np.isnan(rows).any():
                return UNSCORED
            rows = np.where(np.isinf(rows), rows.clip(*self._extremes), rows)
        try:
            criticalities, distances = self._signals.at_step(rows, self._memory)
        except (IndexError, KeyError, TypeError, ValueError) as error:  # as for an unknown state
            raise InputError(f"{self._name} failed on this observation: {error}") from None
        criticality = criticalities.item()
        distance = distances.item()
        if criticality > self.critical_threshold:
            self._critical_until = self._steps + self._hold_steps
        if distance > self.unfamiliar_threshold:
            self._unfamiliar_until = self._steps + self._hold_steps
        is_overdue = self._is_timed and self._steps > self._most_steps
        is_critical = is_overdue or self._steps < self._critical_until
        is_unfamiliar = self._steps < self._unfamiliar_until
        return Alert(is_critical, is_unfamiliar, criticality, distance, is_overdue)

    __call__ = score

    def _as_rows(self, observation: Any) -> Array:
        layout = self._agent.layout
        try:
            row = observation if type(observation) is np.ndarray else layout.row(observation)
            if row.ndim > 1 and row.shape[-len(self._shape) + 1 :] != self._shape[1:]:
                raise ValueError  # reshaping an image would scramble it
            rows = row.reshape(self._shape)
            if rows.dtype != self._dtype and not layout.is_one_number:
                rows = rows.astype(self._dtype if self._dtype.kind == "f" else np.float32)
        except (IndexError, KeyError, TypeError, ValueError):
            raise InputError(
                f"{self._name} takes observations of shape {self._shape[1:]}, and this is not one."
            ) from None
        return rows


def _check_options(
    policy: Policy,
    share: float | None,
    unfamiliar_share: float | None,
    false_alarms: float | None,
    hold: float | None,
) -> None:
    shares = [value for value in (share, unfamiliar_share) if value is not None]
    if not all(0 <= value < 1 for value in shares):
        raise InputError("a share of the time must be from 0 to under 1, such as 0.05.")
    if hold is not None and not 0 <= hold < math.inf:
        raise InputError(f"`hold` is 0 seconds or more, not {hold}.")
    if false_alarms is None:
        return
    if not 0 < false_alarms < 1:
        raise InputError("`false_alarms` is a share of the runs between 0 and 1, such as 0.1.")
    if shares:
        raise InputError(
            "`false_alarms` and a share of the time both set the thresholds. Keep one."
        )
    if not policy.outcomes:
        raise InputError(f"{policy.name}: `false_alarms` needs an `environment`. Give a `share`.")
