"""Two policies contrasted: whether the second is worse, where they part ways, and to what end."""

import os
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from trust_planner.deadline import Deadline, Progress
from trust_planner.errors import BudgetError, InputError
from trust_planner.policies.behaviour import Behaviour, behaviour_of
from trust_planner.policies.branching import (
    Brancher,
    Intervention,
    NotRepeatableError,
    branching,
)
from trust_planner.policies.episodes import MAX_EPISODE_STEPS, Episode
from trust_planner.policies.examples import example_of
from trust_planner.policies.explain import check_limits, with_outcomes
from trust_planner.policies.explanation import CUT_SHORT, Example, Explanation, points
from trust_planner.policies.load import Source, load_beside
from trust_planner.policies.model import Array
from trust_planner.policies.outcomes import NOTICEABLE, Outcomes
from trust_planner.policies.pairing import on_same_seeds, on_same_states
from trust_planner.policies.policy import Policy
from trust_planner.policies.rates import paired_test
from trust_planner.policies.similarity import StateSimilarity
from trust_planner.policies.sources.observations import ObservationScene
from trust_planner.policies.stakes import estimated_stakes
from trust_planner.policies.trust import NOT_REPEATABLE

_APART = 0.1
"""Continuous actions differ from this share of their range on."""


def contrast_policies(
    first: Source,
    second: "Source | str | os.PathLike[str]",
    budget: int = 5,
    time_limit: float = 30.0,
    progress: Progress | None = None,
) -> Explanation:
    """Up to `budget` states, each of another kind, in which the two policies act differently.

    In an environment both run from the same seeds, and `paired_test` says if the second is worse.
    """
    check_limits(budget, time_limit)
    deadline = Deadline(time_limit, progress)
    if isinstance(second, str | os.PathLike):
        second = load_beside(second, first, time_limit=time_limit, progress=progress)
    if not (isinstance(first, Policy) and isinstance(second, Policy)):
        raise InputError("a scenario cannot be contrasted. To set strategies side by side: compare")
    if first.name == second.name:
        first = replace(first, name="the first")
        second = replace(second, name="the second")
    if _are_to_be_paired(first, second):
        first, second = on_same_seeds(first, second, deadline)
    notes = list(dict.fromkeys(first.notes + second.notes))
    first_side = _Side(first, second, True, deadline)
    sides = [first_side]
    if first.scene.rollouts and second.scene.rollouts:
        sides.append(_Side(second, first, False, deadline))
        _branch(sides, budget, notes, deadline)
    for row in first_side.widest_differences(first_side.open_stakes(), budget - _shown(sides)):
        first_side.shown[row] = ()
    examples = [example for side in sides for example in side.examples()]
    examples.sort(key=lambda example: (-len(example.runs), -round(example.score, 6)))
    explanation = Explanation(
        policy=first.name,
        other_policy=second.name,
        examples=tuple(examples),
        states=len(first_side.policy),
        clusters=len(examples),
        rare_states=0,
        select="contrast",
        notes=tuple(notes),
        seconds=deadline.seconds,
    )
    return _with_both_outcomes(explanation, first, second, first_side.differs)


def _are_to_be_paired(first: Policy, second: Policy) -> bool:
    """Two tables of transitions can be contrasted even if they are of different environments."""
    if not (first.outcomes and second.outcomes):
        return False
    environments = first.outcomes.simulation.environment, second.outcomes.simulation.environment
    return (
        bool(first.scene.rollouts and second.scene.rollouts) or environments[0] == environments[1]
    )


def _with_both_outcomes(
    explanation: Explanation, first: Policy, second: Policy, differs: Array
) -> Explanation:
    explanation = with_outcomes(explanation, first.outcomes)
    paragraphs = []
    if second.outcomes:
        explanation = replace(
            explanation,
            other_verdict=second.outcomes.verdict,
            other_returns=second.outcomes.returns,
        )
    if first.outcomes and second.outcomes and first.outcomes.rival_episodes:
        test = paired_test(
            (first.name, second.name),
            (first.outcomes.verdict, second.outcomes.verdict),
            np.subtract(second.outcomes.returns, first.outcomes.returns),
            NOTICEABLE * first.outcomes.span,
        )
        explanation = replace(explanation, paired_test=test)
        paragraphs.append(test.sentence)
    for policy in (first, second):
        if policy.outcomes:
            headline, *rest = policy.outcomes.summary()
            paragraphs += [f"{policy.name}: {headline}", *rest]
    paragraphs.append(f"They act differently in {differs.sum():,} of {len(differs):,} states.")
    return replace(explanation, opening=tuple(paragraphs))


class _Side:
    """One policy in its own states, and what the other would do in them."""

    def __init__(self, policy: Policy, other: Policy, is_first: bool, deadline: Deadline) -> None:
        self.other = other
        self._is_first = is_first
        self.policy, self._other_here = on_same_states(policy, other, deadline)
        _check_comparable(self.policy, self._other_here)
        self.behaviour = behaviour_of(self.policy, deadline)
        self._other_behaviour = behaviour_of(self._other_here, deadline)
        self._other_actions = self._by_row(self._other_behaviour.actions, -1)
        vectors = self.policy.scene.continuous_actions
        other_vectors = self._other_here.scene.continuous_actions
        if vectors is not None and other_vectors is not None:
            ranges = np.ptp(np.vstack([vectors, other_vectors]), axis=0)
            self.stakes = (np.abs(vectors - other_vectors) / np.where(ranges > 0, ranges, 1)).max(1)
            self.differs = self.stakes > _APART
        else:
            other_stakes = _relative_stakes(self._other_here, self._other_behaviour)
            self.stakes = _relative_stakes(self.policy, self.behaviour)
            self.stakes += self._by_row(other_stakes, 0)
            self.differs = (self._other_actions != self.behaviour.actions) & (
                self._other_actions >= 0
            )
        self._similarity = StateSimilarity(self.policy, self.behaviour, deadline)
        self.shown: dict[int, tuple[Episode, ...]] = {}
        """For each row to show: the episode as it went, and as the other policy would go on."""
        self.brancher: Brancher | None = None

    @property
    def outcomes(self) -> Outcomes:
        assert self.policy.outcomes is not None
        return self.policy.outcomes

    def _by_row(self, other_values: Array, fill: float) -> Array:
        """The two policies need not have the same terminal states."""
        by_state = np.full(len(self._other_here), fill, other_values.dtype)
        by_state[self._other_behaviour.states] = other_values
        return np.asarray(by_state[self.behaviour.states])

    def open_stakes(self) -> Array:
        return np.where(self.differs, self.stakes, np.nan)

    def widest_differences(self, stakes: Array, count: int) -> list[int]:
        return self._similarity.pick(stakes, count, list(self.shown))

    def taken_over(self, state: int) -> tuple[Episode, Episode]:
        """The episode as it went, and with the other policy in charge from that state on."""
        assert self.brancher is not None
        assert self.other.agent is not None
        rollouts = self.brancher.rollouts
        takeover = Intervention(self.other.agent.actor(rollouts.history(state)), MAX_EPISODE_STEPS)
        return rollouts.episode_of(state), self.brancher.branch(state, takeover)

    def show_parting(self, place: int, gap: float) -> None:
        """The last difference from which the other policy still wins back most of the gap."""
        episode_states = self.outcomes.rollouts.states(place)
        states = np.array(episode_states)[self.differs[episode_states]]
        found: dict[int, tuple[Episode, Episode]] = {}
        while len(states):
            middle = len(states) // 2
            recorded, branch = self.taken_over(int(states[middle]))
            if self.outcomes.utility(branch) - self.outcomes.utility(recorded) >= 0.7 * gap:
                found = {int(states[middle]): (recorded, branch)}
                states = states[middle + 1 :]
            else:
                states = states[:middle]
        for state, episodes in found.items():
            if self._similarity.is_new(state, list(self.shown)):
                self.shown[state] = episodes

    def examples(self) -> list[Example]:
        sizes = self._similarity.cluster_sizes(list(self.shown))
        return [self._example(row, size) for row, size in zip(self.shown, sizes, strict=True)]

    def _example(self, row: int, size: int) -> Example:
        """Whichever policy came to the state, the first one's action and run stand first."""
        scene = self.policy.scene
        state = int(self.behaviour.states[row])
        order = 1 if self._is_first else -1
        action = int(self.behaviour.actions[row])
        other_action = int(self._other_actions[row])
        first, second = (self.policy, self._other_here)[::order]
        first_action, second_action = (action, other_action)[::order]
        choices = scene.words_for(state, action), self._other_words(state, other_action)
        first_choice, second_choice = choices[::order]

        example = example_of(self.policy, self.behaviour, row, self.stakes[row], size)
        if not self._is_first:
            example = replace(
                example_of(first, self._other_behaviour, row, self.stakes[row], size),
                name=f"{example.name} of {second.name}",
                episode=example.episode,
                step=example.step,
            )
        where = f"In {example.name}"
        if isinstance(scene, ObservationScene):
            where = scene.situation(state)
        sentences = [
            f"{where}, {first.name} chooses “{first_choice}” and {second.name} “{second_choice}”."
        ]
        if self.shown[row]:
            first_episode, second_episode = self.shown[row][::order]
            runs = (
                self.outcomes.run_of(first_episode, f"{first.name}: “{first_choice}”"),
                self.outcomes.run_of(second_episode, f"{second.name}: “{second_choice}”"),
            )
            sentences.append(
                f"From there {first.name} ends {runs[0].result}, "
                f"and {second.name} {runs[1].result}."
            )
            example = replace(example, score=abs(runs[0].total - runs[1].total), runs=runs)
        else:
            sentences += _rating(first, state, first_action, second_action)
            sentences += _rating(second, state, second_action, first_action)
        return replace(
            example,
            kind="difference",
            sentence=" ".join(sentences),
            other_action=second_choice,
            other_pose=scene.pose(state, second_action),
        )

    def _other_words(self, state: int, action: int) -> str:
        """By this policy's names, where it has one for the action."""
        scene = self.policy.scene
        other_scene = self._other_here.scene
        if isinstance(scene, ObservationScene) and other_scene.continuous_actions is not None:
            return scene.action_words(other_scene.continuous_actions[state])
        names = scene.action_names if action < len(scene.action_names) else other_scene.action_names
        return names[action]


def _check_comparable(policy: Policy, other: Policy) -> None:
    both = f"{policy.name} and {other.name}"
    shape = np.shape(policy.scene.continuous_actions)  # type: ignore[arg-type]
    other_shape = np.shape(other.scene.continuous_actions)  # type: ignore[arg-type]
    if len(policy) != len(other) or shape != other_shape:
        raise InputError(f"{both} must have the same states and actions.")
    names = policy.scene.action_names
    other_names = other.scene.action_names
    if names != other_names and sorted(names) == sorted(other_names):
        raise InputError(f"{both} must list their actions in one order.")


def _relative_stakes(policy: Policy, behaviour: Behaviour) -> Array:
    stakes = estimated_stakes(policy, behaviour)
    return np.asarray(stakes / (stakes.max() or 1.0))


def _rating(policy: Policy, state: int, action: int, other_action: int) -> list[str]:
    q = policy.q
    if q is None or other_action >= q.shape[1] or np.isnan(q[state, other_action]):
        return []
    gap = q[state, action] - q[state, other_action]
    side = "higher" if gap >= 0 else "lower"
    return [f"By its own estimate, {policy.name} rates its choice {points(abs(gap))} {side}."]


def _shown(sides: list[_Side]) -> int:
    return sum(len(side.shown) for side in sides)


def _branch(sides: list[_Side], budget: int, notes: list[str], deadline: Deadline) -> None:
    """In the episodes in which the other policy did better; then wherever else they differ most."""
    allowed = deadline.part(0.85)
    with ExitStack() as stack:
        for side in sides:
            assert side.policy.agent is not None
            opened = branching(side.outcomes.rollouts, side.policy.agent, allowed)
            side.brancher = stack.enter_context(opened)
        try:
            for gap, place, side in _gaps(sides)[: 2 * budget]:
                if _shown(sides) < budget:
                    side.show_parting(place, gap)
            side = sides[0]
            stakes = side.open_stakes()
            seeds = {episodes[0].seed for told in sides for episodes in told.shown.values()}
            rollouts = side.outcomes.rollouts
            for place, episode in enumerate(rollouts.episodes):
                if episode.seed in seeds:
                    stakes[rollouts.states(place)] = np.nan
            for row in side.widest_differences(stakes, budget - _shown(sides)):
                side.shown[row] = side.taken_over(row)
        except BudgetError:
            notes.append(CUT_SHORT)
        except NotRepeatableError:
            notes.append(NOT_REPEATABLE)


def _gaps(sides: list[_Side]) -> list[tuple[float, int, _Side]]:
    """How much better the other policy did from the same seed, and in which episode of which side.

    The widest gap of each outcome comes first, so that every kind of failure has its turn.
    """
    gaps = []
    for side in sides:
        outcomes = side.outcomes
        for place, episode in enumerate(outcomes.rollouts.episodes):
            rival = outcomes.rival_episodes[episode.seed - outcomes.episodes[0].seed]
            gap = outcomes.utility(rival) - outcomes.utility(episode)
            if gap > NOTICEABLE * outcomes.span:
                gaps.append((gap, place, side))
    gaps.sort(key=lambda entry: -entry[0])
    widest: dict[object, tuple[float, int, _Side]] = {}
    for entry in gaps:
        _, place, side = entry
        if kinds := side.outcomes.failures_of(side.outcomes.rollouts.episodes[place]):
            widest.setdefault((side, *kinds), entry)
    return list(dict.fromkeys([*widest.values(), *gaps]))
