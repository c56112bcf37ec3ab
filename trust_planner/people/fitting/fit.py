"""The priors and settings under which a site's answers were the most likely. See docs/people.md."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from os import PathLike

import numpy as np
from scipy.optimize import approx_fprime, least_squares

from trust_planner.belief.belief import Belief
from trust_planner.belief.by_model import Floats
from trust_planner.deadline import Deadline
from trust_planner.people.events import Event
from trust_planner.people.fitting.tracks import Tracks, tracks_of
from trust_planner.people.store import existing_store
from trust_planner.planning.kernels.compiled import Flags
from trust_planner.scenario.scenario import Scenario

LEAST_PEOPLE = 5
LEAST_ANSWERS = 50
FOLDS = 5
_BOUNDS = {
    "adoption": (0.0, 1.0),
    "openness": (0.0, 1.0),
    "noise": (0.0, 0.95),
    "proof": (0.0, 0.99),
    "slip": (0.005, 0.45),
    "half_life": (0.001, 0.999),  # as the share that is kept after _DAYS
}
_PRIOR_BOUNDS = (0.005, 0.995)
_DAYS = 30
_SPREAD = 0.3  # of a weak pull toward the scenario's values, which holds what no answer bears on
_DIFFERENCE_STEP = 1e-5
_TOLERANCE = 1e-5  # the share of the loss that a round must gain
_NO_SLOPE = 1e-6
_Z_95 = 1.96


@dataclass(frozen=True, kw_only=True)
class Fit:
    """Log losses are in nats for each answer. Unless `fitted`, the values are the scenario's."""

    fitted: bool = False
    message: str
    people: int
    answers: int
    priors: dict[str, float]
    settings: dict[str, float | None]
    prior_intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """At 95%. A value that no answer bears on has none."""
    setting_intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    log_loss_before: float | None = None
    held_out_log_loss: float | None = None


def fit_scenario(
    scenario: Scenario, store: str | PathLike[str] | None = None, time_limit: float = 600.0
) -> Fit:
    """Fit to the feedback that the store holds about the scenario's domain. It changes neither."""
    deadline = Deadline(time_limit)
    with existing_store(store) as opened, opened.reading(), deadline.enforced("nothing was fitted"):

        def events_of(person: str) -> Sequence[Event]:
            deadline.check()
            return list(opened.log.events(person, scenario.domain_name))

        tracks = tracks_of(map(events_of, opened.log.people()), scenario.prior.features)
    with deadline.enforced("nothing was fitted"):
        return _Fitter(scenario, tracks, deadline).fit()


class _Fitter:
    """A point is each feature's prior, and then each setting of `_BOUNDS`."""

    def __init__(self, scenario: Scenario, tracks: Tracks, deadline: Deadline) -> None:
        self._scenario = scenario
        self._tracks = tracks
        self._deadline = deadline
        self._features = scenario.prior.features
        learning = scenario.learning
        self._half_life = learning.half_life or math.inf
        bounds = np.array([*[_PRIOR_BOUNDS] * len(self._features), *_BOUNDS.values()])
        self._low = bounds[:, 0]
        self._high = bounds[:, 1]
        kept_share = 0.5 ** (_DAYS / self._half_life)
        given = [*scenario.prior.knows.values(), *learning.rates, learning.slip, kept_share]
        self._given = np.clip(given, self._low, self._high)

    def fit(self) -> Fit:
        scenario = self._scenario
        answers = len(self._tracks.people)
        people = len(set(self._tracks.people.tolist()))
        unfitted = Fit(
            message=f"Too little evidence: {answers} answers from {people} people. "
            f"It takes {LEAST_ANSWERS} from {LEAST_PEOPLE}, so the scenario's values stay.",
            people=people,
            answers=answers,
            priors=scenario.prior.knows,
            settings={name: getattr(scenario.settings, name) for name in _BOUNDS},
            log_loss_before=self._given_log_loss() if answers else None,
        )
        if people < LEAST_PEOPLE or answers < LEAST_ANSWERS:
            return unfitted
        best = self._best_from(self._given, np.ones(answers, np.bool_))
        unfitted = replace(unfitted, held_out_log_loss=self._held_out_log_loss(best))
        if (unfitted.held_out_log_loss or 0) >= (unfitted.log_loss_before or 0):
            return replace(
                unfitted,
                message="Too little evidence against the scenario's values: a fit does no better "
                "on people who were left out. They are kept.",
            )
        # The products of the answers' slopes stand in for the curvature (BHHH).
        slopes = self._slopes(best)
        curvature = slopes.T @ slopes + np.eye(len(best)) / _SPREAD**2
        reach = _Z_95 * np.sqrt(np.diag(np.linalg.inv(curvature)))
        is_informed = np.abs(slopes).max(axis=0) > _NO_SLOPE
        priors, settings = self._named(best, is_informed)
        low_priors, low_settings = self._named(best - reach, is_informed)
        high_priors, high_settings = self._named(best + reach, is_informed)
        return replace(
            unfitted,
            fitted=True,
            message=f"Fitted to {answers:,} answers from {people:,} people.",
            priors=unfitted.priors | priors,
            settings=unfitted.settings | settings,
            prior_intervals={name: (low_priors[name], high_priors[name]) for name in priors},
            setting_intervals={
                name: (low_settings[name], high_settings[name]) for name in settings
            },
        )

    def _given_log_loss(self) -> float:
        learning = self._scenario.learning
        chances = self._tracks.chances(
            learning.prior, learning.rates, learning.slip, self._half_life
        )
        return float(-np.log(chances).mean())

    def _held_out_log_loss(self, best: Floats) -> float:
        """By cross-validation over people."""
        losses = np.empty(len(self._tracks.people))
        for fold in range(FOLDS):
            is_held_out = self._tracks.people % FOLDS == fold
            losses[is_held_out] = self._losses(self._best_from(best, ~is_held_out))[is_held_out]
        return float(losses.mean())

    def _named(self, point: Floats, wanted: Flags) -> tuple[dict[str, float], dict[str, float]]:
        """The wanted priors of a point, and its wanted settings."""
        *values, kept_share = np.clip(point, self._low, self._high).tolist()
        values.append(_half_life(kept_share))
        count = len(self._features)
        priors = compress(zip(self._features, values[:count], strict=True), wanted[:count])
        settings = compress(zip(_BOUNDS, values[count:], strict=True), wanted[count:])
        return dict(priors), dict(settings)

    def _losses(self, point: Floats) -> Floats:
        """By answer."""
        self._deadline.check()
        *chances, adoption, openness, noise, proof, slip, kept_share = point.tolist()
        prior = Belief.from_chances(dict(zip(self._features, chances, strict=True)))
        rates = (adoption, openness, noise, proof)
        losses: Floats = -np.log(self._tracks.chances(prior, rates, slip, _half_life(kept_share)))
        return losses

    def _slopes(self, point: Floats) -> Floats:
        """Of each answer's loss, by each value of the point."""
        steps = np.where(point + _DIFFERENCE_STEP > self._high, -_DIFFERENCE_STEP, _DIFFERENCE_STEP)
        slopes: Floats = approx_fprime(point, self._losses, steps)
        return slopes

    def _best_from(self, start: Floats, is_counted: Flags) -> Floats:
        def residuals(point: Floats) -> Floats:
            """Half their squares add up to the loss, and Gauss-Newton needs few replays."""
            losses = np.maximum(self._losses(point)[is_counted], 0)
            return np.append(np.sqrt(2 * losses), (point - self._given) / _SPREAD)

        # Not `dogbox`, which can stall at a bound, far from the best point.
        bounds = (self._low, self._high)
        best: Floats = least_squares(residuals, start, bounds=bounds, ftol=_TOLERANCE).x
        return best


def _half_life(kept_share: float) -> float:
    return _DAYS * math.log(0.5) / math.log(kept_share)
