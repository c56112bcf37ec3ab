"""The decision that lost an episode, found by branching. A faulty policy's own Q does not know."""

from functools import partial

import numpy as np

from trust_planner.policies.anomalies import UsualActions
from trust_planner.policies.blame import BlameTest, Evidence
from trust_planner.policies.branching import Brancher, Counterfactual, Intervention, holding
from trust_planner.policies.model import Array
from trust_planner.policies.outcomes import MATERIAL, NOTICEABLE, Outcomes
from trust_planner.policies.similarity import StateSimilarity

_SUSPECTS = 8
_EVERY_STATE_UP_TO = 24
_BISECTIONS = 12
_CONFIRMATIONS = 4
_LAST_MOMENT = 4
"""Steps before a failure. A change there is an emergency stop: the fault lay in the approach."""
_ANOMALOUS = 0.8
"""An action this unlike the policy's usual ones may be the fault, however late it comes."""
_UNUSUAL = 0.25


class MistakeSearch:
    """Early in an episode any change may dodge a fault by chance, and after it nothing helps. So
    the suspects are states after which less can be won back, and unusual actions that cost much."""

    def __init__(
        self,
        brancher: Brancher,
        outcomes: Outcomes,
        usual: UsualActions,
        place: int,
        failure_kind: str = "",
    ) -> None:
        """`place` is that of the episode in the rollouts."""
        self.place = place
        self.failure_kind = failure_kind
        self.confirmed: list[Evidence] = []
        """The changes that help, the likeliest cause first."""
        self.is_finished = False
        self._brancher = brancher
        self._outcomes = outcomes
        self._usual = usual
        self._episode = outcomes.rollouts.episodes[place]
        self._states = outcomes.rollouts.states(place)
        self._anomaly = usual.anomaly_scores(place)
        if failure_kind:
            self._states = self._states[: outcomes.failures_of(self._episode)[failure_kind] + 1]
        self._utility = outcomes.utility(self._episode)
        self._enough = max(MATERIAL * outcomes.span, 0.9 * (outcomes.good_return - self._utility))
        self._best: dict[int, Counterfactual] = {}
        # A policy that goes round in circles decides nothing new the second time.
        first_visits: dict[bytes, int] = {}
        for state in self._states:
            first_visits.setdefault(outcomes.rollouts.observations[state].tobytes(), state)
        self._decisions: Array = np.array(list(first_visits.values()))
        self.blame_test = BlameTest(brancher, outcomes, place, self._decisions)

    def anomaly(self, state: int) -> float:
        return float(self._anomaly[state - self._states.start])

    def suspects(self, count: int) -> list[int]:
        """The states with the most unusual actions, no two side by side."""
        scores = self._anomaly[self._decisions - self._states.start]
        found: list[int] = []
        while len(found) < count and scores.max() > 0:
            index = int(scores.argmax())
            found.append(int(self._decisions[index]))
            scores[max(0, index - 2) : index + 5] = 0
        return found

    def state_to_show(self) -> int:
        """Where no change was confirmed: an unusual action, or else the approach to the failure."""
        likeliest = [candidate.state for candidate in self.candidates()[:1]] + self.suspects(1)
        for state in likeliest:
            if self.anomaly(state) > _UNUSUAL:
                return state
        return int(self._decisions[max(0, len(self._decisions) - 4 * _LAST_MOMENT)])

    def explore(self) -> None:
        """Try other actions at some states. What it has seen stays, should the time run out."""
        if self.failure_kind:
            for state in self._from_the_end():
                is_recovered = self._try(state) >= 0.7 * self._enough
                is_long = len(self._decisions) > _EVERY_STATE_UP_TO
                if is_recovered and is_long and not self._is_last_moment(state):
                    break
        for state in self.suspects(_SUSPECTS if self.failure_kind else _SUSPECTS * 2 // 3):
            self._try(state)
        for _ in range(_BISECTIONS):
            middle = self._within_steepest_drop()
            if middle is None:
                break
            self._try(middle)

    def candidates(self) -> list[Counterfactual]:
        """The likeliest cause first."""
        drops = self._drops()
        top_gain = max((best.gain for best in self._best.values()), default=0.0)

        def suspicion(candidate: Counterfactual) -> tuple[bool, float]:
            lost = 1.5 * drops[candidate.state] + candidate.gain
            score = 3 * self.anomaly(candidate.state) ** 2 + lost / top_gain
            return not self._is_last_moment(candidate.state), score

        least = max(self._least_gain(), 0.2 * top_gain)
        gaining = [best for best in self._best.values() if best.gain >= least]
        return sorted(gaining, key=suspicion, reverse=True)

    def confirm(self, similarity: StateSimilarity) -> None:
        """Keep up to two unlike candidates whose gain is not luck."""
        tries = _CONFIRMATIONS if self.failure_kind else _CONFIRMATIONS // 2
        for candidate in self.candidates():
            if not tries or len(self.confirmed) == 2:
                break
            if self.confirmed and self._is_last_moment(candidate.state):
                break
            shown = [evidence.counterfactual.state for evidence in self.confirmed]
            if similarity.is_new(candidate.state, shown):
                tries -= 1
                if evidence := self.blame_test.evidence_if_it_helps(candidate, self._least_gain()):
                    self.confirmed.append(evidence)
                    if self.failure_kind:  # a shortfall is judged only if it is shown
                        self.blame_test.judge(evidence)

    def _is_last_moment(self, state: int) -> bool:
        if not self.failure_kind or self._outcomes.is_time_out(self.failure_kind):
            return False
        return self._states.stop - state <= _LAST_MOMENT and self.anomaly(state) < _ANOMALOUS

    def _least_gain(self) -> float:
        """The gain that is worth a word. No policy is the very best, so in an episode that did not
        fail it must be the larger, the more ordinary the actions that cost it are."""
        span = self._outcomes.span
        if self.failure_kind:
            return NOTICEABLE * span
        costly = [best.state for best in self._best.values() if best.gain >= MATERIAL / 2 * span]
        anomaly = min(0.5, max(map(self.anomaly, costly), default=0.0))
        return MATERIAL * (1.5 - 2 * anomaly) * span

    def _from_the_end(self) -> list[int]:
        """Every state of a short episode; in a long one, states ever further apart."""
        count = len(self._decisions)
        steps_back = np.arange(1, count + 1)
        if count > _EVERY_STATE_UP_TO:
            spaced = np.geomspace(1, count, round(1.6 * np.log2(count)))
            steps_back = np.unique(spaced.round().astype(int))
        return list(map(int, self._decisions[count - steps_back]))

    def _interventions(self, state: int) -> list[Intervention]:
        """The shortest first."""
        durations = self._brancher.durations
        alternatives = self._brancher.alternatives(state)
        interventions = [holding(action, steps) for steps in durations for action in alternatives]
        if not self._brancher.agent.layout.is_one_number:  # numbered states have no neighbours
            as_usual = partial(self._usual.action, self.place)
            interventions += [Intervention(as_usual, 2 * steps) for steps in durations[1:]]
        return sorted(interventions, key=lambda intervention: intervention.steps)

    def _try(self, state: int) -> float:
        """The gain of the shortest intervention that does well enough, or else of the best."""
        if state in self._best:
            return self._best[state].gain
        step = state - self._states.start
        best_gain = -np.inf
        for intervention in self._interventions(state):
            branch = self._brancher.branch(state, intervention)
            if np.array_equal(branch.steps.actions[step], self._episode.steps.actions[step]):
                continue  # it parts from the policy only later
            gain = self._outcomes.utility(branch) - self._utility
            if gain > best_gain:
                best_gain = gain
                self._best[state] = Counterfactual(state, intervention, branch, gain)
            if best_gain >= self._enough:
                break
        return best_gain

    def _drops(self) -> dict[int, float]:
        """For each state tried: how much more can be won back there than at any later one."""
        drops = {}
        later_gain = 0.0
        for state in sorted(self._best, reverse=True):
            drops[state] = max(0.0, self._best[state].gain - later_gain)
            later_gain += drops[state]
        return drops

    def _within_steepest_drop(self) -> int | None:
        """Halfway from the state with the steepest drop to the next one tried."""
        drops = self._drops()
        least = max(MATERIAL / 2 * self._outcomes.span, 0.2 * sum(drops.values()))
        for state in sorted(drops, key=drops.__getitem__, reverse=True):
            end = min((later for later in drops if later > state), default=self._states.stop)
            between = self._decisions[(state < self._decisions) & (self._decisions < end)]
            if drops[state] >= least and len(between):
                return int(between[(len(between) - 1) // 2])
        return None
