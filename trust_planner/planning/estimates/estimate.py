"""One estimate, which gets better as more models are drawn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.deadline import Deadline
from trust_planner.planning.estimates.backend import Estimating, most_important
from trust_planner.planning.estimates.relaxed_planner import NearOptimalPlans, RelaxedPlanner
from trust_planner.planning.estimates.sampling import Samples
from trust_planner.planning.estimates.trees import RegressionTrees
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.plan import mean_chances
from trust_planner.planning.scoring.differences import Differences
from trust_planner.planning.scoring.scorer import Scorer
from trust_planner.planning.solver import Solver
from trust_planner.scenario.scenario import Scenario

_ROOTS_FOR_IMPORTANCE = 150
# Variances of L, summed over those roots.
_NOTICEABLE_IMPORTANCE = 1e-3
_PLAIN_IMPORTANCE = 3e-3


class Round(NamedTuple):
    solver: Solver
    is_rough: bool
    plain_features: int
    """How many features plainly matter; 0 while it is too rough to tell."""


class Estimate:
    """For some states, and for the robot's best plans if they are given."""

    def __init__(
        self,
        scenario: Scenario,
        planner: RelaxedPlanner,
        states: Ints,
        plans: NearOptimalPlans | None,
        beliefs: Sequence[Belief],
        deadline: Deadline,
    ) -> None:
        self._scenario = scenario
        self._planner = planner
        self._plans = plans
        self._everyone = planner.graph.relaxation.everyone
        self._chances = np.array(list(mean_chances(beliefs or [scenario.prior]).values()))
        self._differences = Differences(self._everyone, scenario.prior.features, planner)
        self._first_roots = max(_ROOTS_FOR_IMPORTANCE, len(states))
        if plans is not None:
            states = np.vstack([states, plans.states_with_steps()])
            _, firsts = np.unique(states, axis=0, return_index=True)
            states = states[np.sort(firsts)]
        settings = scenario.settings
        rationality = planner.encoding.task.rationality(settings.rationality)
        self.samples = Samples(
            planner.graph,
            states,
            self._chances,
            settings.tolerance,
            rationality / planner.encoding.scale,
            deadline,
        )

    def refined(self, samples: int, features: int, deadline: Deadline) -> Round:
        """With so many samples in all, and a search that tells so many features apart."""
        scenario = self._scenario
        names = scenario.prior.features
        self.samples.draw(samples, deadline)
        trees = RegressionTrees(self.samples, self._chances)
        importances = trees.importances(range(len(self.samples.roots.states))[: self._first_roots])
        searched = most_important(importances, features, _NOTICEABLE_IMPORTANCE)
        searching = Estimating(self._planner, self._plans, trees, names, searched)
        scoring = Estimating(self._planner, self._plans, trees, names)
        leaves_out_features = np.sum(importances > _NOTICEABLE_IMPORTANCE) > len(searched)
        scorer = Scorer(
            scenario,
            self._everyone,
            scoring,
            self._differences,
            adds_words=bool(leaves_out_features),
        )
        plain_features = 0 if trees.is_rough else int(np.sum(importances > _PLAIN_IMPORTANCE))
        solver = Solver(scenario, self._everyone, searching, scorer)
        return Round(solver, trees.is_rough, plain_features)
