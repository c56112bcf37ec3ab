"""Solvers that estimate, in rounds: first a near-cheapest plan, then ever more sampled models."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.belief.by_model import MAX_TOGETHER
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError
from trust_planner.planning.estimates.backend import Estimating
from trust_planner.planning.estimates.network import Network, Tour
from trust_planner.planning.estimates.relaxation import Relaxation
from trust_planner.planning.estimates.sampling import MOST_SAMPLES, Samples
from trust_planner.planning.kernels.compiled import INFINITE, Ints
from trust_planner.planning.kernels.labels import Labels
from trust_planner.planning.plan import mean_chances
from trust_planner.planning.scoring.differences import Differences
from trust_planner.planning.scoring.scorer import Scorer
from trust_planner.planning.solver import Solver
from trust_planner.planning.states.greedy import quick_plan
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.scenario.scenario import Scenario

_WHOLE_NODES = 60_000
_NEAR_NODES = 30_000
_TOUR_STOPS = 400
# Each round's samples, and the features that its search tells apart.
_ROUNDS = ((48, 7), (512, 10), (MOST_SAMPLES, 12))
_SAMPLING_SHARE = 0.7
_IMPROVING_SHARE = 0.25
# in times of the last round
_USE_GROWS = 2.0
_AMPLE = 16


class Estimator:
    """Keeps the network, and the robot's least costs in it, for the next request."""

    def __init__(self, scenario: Scenario, everyone: ModelClass, rationality: float) -> None:
        self._scenario = scenario
        self._relaxation = Relaxation(everyone)
        self._people = scenario.settings.tolerance, rationality / everyone.encoding.scale
        self._network: Network | None = None
        self._labels: Labels | None = None
        self._is_too_large = False

    @property
    def knows_least_costs(self) -> bool:
        """Whether those of the last network are the true ones."""
        return bool(self._network and self._network.is_whole and self._relaxation.keeps_least_costs)

    def backend(self, states: Ints, deadline: Deadline, *, with_tour: bool) -> Estimating | None:
        """For the best plans from the first state, or else for just these. It is not fitted yet.

        None if it finds no plan, which proves that there is none if it `knows_least_costs`.
        """
        network = self._network_around(states, deadline)
        if network is None or self._labels is None:
            return None
        if not with_tour:
            return Estimating(network, self._labels, None, states)
        tour = self._tour(network, self._labels, states[0], _TOUR_STOPS)
        return Estimating(network, self._labels, tour, tour.states) if tour else None

    def solvers(
        self, backend: Estimating, beliefs: Sequence[Belief], deadline: Deadline
    ) -> Iterator[Solver]:
        """A solver for each round. Each leaves time to use it."""
        scenario = self._scenario
        network = self._network
        assert network
        chances = np.array(list(mean_chances(beliefs or [scenario.prior]).values()))
        least = int(backend.least_costs(backend.states[:1], deadline)[0]) % INFINITE
        samples = Samples(network, backend.states, chances, self._people, least)
        everyone = self._relaxation.everyone
        differences = Differences(everyone, scenario.prior.features, backend)
        in_use = 0.0
        for count, features in _ROUNDS:
            before = samples.count
            began = deadline.seconds
            samples.draw(1, deadline)
            samples.draw(
                count if beliefs else 1,
                deadline.part(_SAMPLING_SHARE, deadline.left - _USE_GROWS * in_use),
            )
            if samples.count < 1.25 * before + 1:
                deadline.check()
                return
            is_last = samples.are_all_drawn or not beliefs
            drawn = deadline.seconds
            own = copy(backend)
            most = _ROUNDS[-1][1] if is_last else features
            own.fit(samples, scenario.prior.features, chances, most)
            scorer = Scorer(
                scenario, everyone, own.stepwise() if own.leaves_out else own, differences
            )
            yield Solver(scenario, everyone, own, scorer)
            in_use = deadline.seconds - drawn
            # Past the second round, more samples change little, and must not crowd out a proof.
            is_ample = deadline.left > _AMPLE * (deadline.seconds - began)
            goes_on = own.is_rough or (is_ample and own.sure_features > MAX_TOGETHER)
            if is_last or samples.count < count or not goes_on:
                return

    def _network_around(self, states: Ints, deadline: Deadline) -> Network | None:
        network = self._network
        if not (network and network.is_whole and network.locate(states)[0].min() >= 0):
            self._network = self._labels = network = None
            if not self._is_too_large:
                network = Network(self._relaxation, states, (), _WHOLE_NODES, deadline)
                self._is_too_large = not network.is_whole
        if network is None or self._is_too_large:
            return self._near_a_plan(states, deadline)
        self._adopt(network, states, deadline)
        return network

    def _near_a_plan(self, states: Ints, deadline: Deadline) -> Network | None:
        """Around a quick plan, then around the best within that, for as long as it gains."""
        relaxation = self._relaxation
        robot = self._relaxation.robot
        start = relaxation.split(states[-1:])[0][0]
        actions = quick_plan(robot, lambda: relaxation.graph(robot), start, deadline)
        if actions is None:
            return None
        seeds = np.array([*states, *relaxation.graph(robot).follow(start, actions)])
        numbers = {move.action: number for number, move in enumerate(robot.encoding.moves)}
        moves = [numbers[action] for action in actions]
        least = INFINITE
        own = deadline
        with suppress(BudgetError):
            while True:
                network = Network(relaxation, seeds, moves, _NEAR_NODES, own)
                found = self._adopt(network, states, own)
                cost = int(network.least_costs(found, states[:1])[0])
                if cost >= least or not (tour := self._tour(network, found, states[0], 1)):
                    break
                legs = tour.cheapest()
                own = deadline.part(_IMPROVING_SHARE) if own is deadline else own
                seeds = np.vstack([states, tour.states[tour.legs["target"][legs]]])
                moves = tour.moves[legs].tolist()
                least = cost
        deadline.check()
        return self._network

    def _adopt(self, network: Network, states: Ints, deadline: Deadline) -> Labels:
        if network.allow_for(network.locate(states)[1]) and network is self._network:
            self._labels = None
        found = self._labels if network is self._network else None
        found = found or network.find_labels(self._relaxation.robot.guards, deadline)
        self._network = network
        self._labels = found
        return found

    def _tour(self, network: Network, found: Labels, start: Ints, most: int) -> Tour | None:
        tolerance = min(self._people[0], self._scenario.settings.max_cost_ratio or np.inf)
        return network.tour(self._relaxation.robot.guards, found, start, tolerance, most)
