"""The priors and settings under which a site's answers were the most likely. See docs/people.md."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from os import PathLike

import numpy as np
from scipy.optimize import lsq_linear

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
_STEP = 1e-5
_MOST_ROUNDS = 25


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
        self._low, self._high = np.array(
            [*[_PRIOR_BOUNDS] * len(self._features), *_BOUNDS.values()]
        ).T
        given = *scenario.prior.knows.values(), *learning.rates, learning.slip
        self._first = np.clip([*given, 0.5 ** (_DAYS / self._half_life)], self._low, self._high)

    def fit(self) -> Fit:
        scenario = self._scenario
        whose = self._tracks.people
        people = len(set(whose.tolist()))
        learning = scenario.learning
        settings = {name: getattr(scenario.settings, name) for name in _BOUNDS}
        kept = partial(
            Fit, people=people, answers=len(whose), priors=scenario.prior.knows, settings=settings
        )
        before = None
        if len(whose):
            given = self._tracks.chances(
                scenario.prior, learning.rates, learning.slip, self._half_life
            )
            before = float(-np.log(given).mean())
        if people < LEAST_PEOPLE or len(whose) < LEAST_ANSWERS:
            return kept(
                message=f"Too little evidence: {len(whose)} answers from {people} people. "
                f"It takes {LEAST_ANSWERS} from {LEAST_PEOPLE}, so the scenario's values stay.",
                log_loss_before=before,
            )
        best, slopes = self._best(self._first, np.ones(len(whose), np.bool_))
        held_out = np.empty(len(whose))
        for fold in range(FOLDS):
            left_out = whose % FOLDS == fold
            held_out[left_out] = self._losses(self._best(best, ~left_out)[0])[left_out]
        after = float(held_out.mean())
        if before is not None and after >= before:
            return kept(
                message="Too little evidence against the scenario's values: a fit does no better "
                "on people who were left out. They are kept.",
                log_loss_before=before,
                held_out_log_loss=after,
            )
        curvature = slopes.T @ slopes + np.eye(len(best)) / _SPREAD**2
        reach = 1.96 * np.sqrt(np.diag(np.linalg.inv(curvature)))
        known = np.abs(slopes).max(axis=0) > 1e-6
        (priors, values), low, high = (
            self._named(np.clip(point, self._low, self._high), known)
            for point in (best, best - reach, best + reach)
        )
        return kept(
            fitted=True,
            message=f"Fitted to {len(whose):,} answers from {people:,} people.",
            priors=scenario.prior.knows | priors,
            settings=settings | values,
            prior_intervals={name: (low[0][name], high[0][name]) for name in priors},
            setting_intervals={name: (low[1][name], high[1][name]) for name in values},
            log_loss_before=before,
            held_out_log_loss=after,
        )

    def _named(self, point: Floats, wanted: Flags) -> tuple[dict[str, float], dict[str, float]]:
        values = [*point[:-1].tolist(), _half_life(point[-1])]
        count = len(self._features)
        named = list(zip((*self._features, *_BOUNDS), values, strict=True))
        return dict(compress(named[:count], wanted)), dict(compress(named[count:], wanted[count:]))

    def _losses(self, point: Floats) -> Floats:
        self._deadline.check()
        *chances, adoption, openness, noise, proof, slip, kept = point.tolist()
        prior = Belief.from_chances(dict(zip(self._features, chances, strict=True)))
        rates = adoption, openness, noise, proof
        losses: Floats = -np.log(self._tracks.chances(prior, rates, slip, _half_life(kept)))
        return losses

    def _best(self, point: Floats, counted: Flags) -> tuple[Floats, Floats]:
        """And each answer's slopes there. Their products stand in for the curvature (BHHH)."""

        def total(own: Floats, losses: Floats) -> float:
            return float(losses.sum() + np.sum((own - self._first) ** 2) / (2 * _SPREAD**2))

        losses = self._losses(point)[counted]
        pull = np.eye(len(point)) / _SPREAD
        for _ in range(_MOST_ROUNDS):
            steps = np.diag(np.where(point + _STEP > self._high, -_STEP, _STEP))
            slopes = np.array(
                [(self._losses(point + it)[counted] - losses) / it.sum() for it in steps]
            ).T
            wanted = np.append(-np.ones(len(losses)), (self._first - point) / _SPREAD)
            room = self._low - point, self._high - point
            move = lsq_linear(np.vstack([slopes, pull]), wanted, room, method="bvls").x
            for share in (1, 0.5, 0.2, 0.05):
                trial = np.clip(point + share * move, self._low, self._high)
                after = self._losses(trial)[counted]
                if (gain := total(point, losses) - total(trial, after)) > 0:
                    point = trial
                    losses = after
                    break
            if gain < 0.01:
                break
        return point, slopes


def _half_life(kept: float) -> float:
    return _DAYS * math.log(0.5) / math.log(kept)
