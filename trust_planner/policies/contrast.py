"""Two policies contrasted: where they part ways, and what comes of it."""

import os
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from trust_planner.deadline import Deadline, Progress
from trust_planner.errors import BudgetError, InputError
from trust_planner.policies.behaviour import Behaviour, behaviour_of
from trust_planner.policies.branching import Brancher, Detour, NotRepeatableError, branching
from trust_planner.policies.examples import example_of
from trust_planner.policies.explain import check_limits, performance_of
from trust_planner.policies.explanation import CUT_SHORT, Example, Explanation, Run
from trust_planner.policies.kinds import Kinds
from trust_planner.policies.load import Source, load_beside
from trust_planner.policies.model import Array
from trust_planner.policies.outcomes import NOTICEABLE, points
from trust_planner.policies.pairing import on_same_states
from trust_planner.policies.policy import Policy
from trust_planner.policies.rollouts import MAX_EPISODE_STEPS
from trust_planner.policies.sources.observations import ObservationScene
from trust_planner.policies.stakes import own_stakes
from trust_planner.policies.trust import NOT_REPEATABLE

_APART = 0.1
"""Continuous actions differ from this share of their range on."""


class _Side:
    """One policy in its own states, and what the other would do in them."""

    def __init__(self, own: Policy, other: Policy, is_first: bool, deadline: Deadline) -> None:
        self.other = other
        self._is_first = is_first
        self.policy, self.guest = on_same_states(own, other, deadline)
        self.behaviour, theirs = (behaviour_of(it, deadline) for it in (self.policy, self.guest))
        self._guests = theirs
        vectors = [it.scene.continuous_actions for it in (self.policy, self.guest)]
        shapes = [None if it is None else it.shape for it in vectors]
        if len(self.policy) != len(self.guest) or shapes[0] != shapes[1]:
            raise InputError(f"{own.name} and {other.name} must have the same states and actions.")
        names = [it.scene.action_names for it in (self.policy, self.guest)]
        if names[0] != names[1] and sorted(names[0]) == sorted(names[1]):
            raise InputError(f"{own.name} and {other.name} must list their actions in one order.")
        self.theirs = _spread(theirs, theirs.actions, len(self.guest), -1)[self.behaviour.states]
        self.differs = (self.theirs != self.behaviour.actions) & (self.theirs >= 0)
        stakes = [_unit(own_stakes(self.policy, self.behaviour))]
        stakes.append(_spread(theirs, _unit(own_stakes(self.guest, theirs)), len(self.guest), 0))
        self.stakes = stakes[0] + stakes[1][self.behaviour.states]
        if vectors[0] is not None and vectors[1] is not None:
            reach = np.ptp(np.vstack([vectors[0], vectors[1]]), axis=0)
            self.stakes = (np.abs(vectors[0] - vectors[1]) / np.where(reach > 0, reach, 1)).max(1)
            self.differs = self.stakes > _APART
        self.kinds = Kinds(self.policy, self.behaviour, deadline)
        self.shown: dict[int, tuple[Run, ...]] = {}
        self.brancher: Brancher | None = None

    def taken_over(self, state: int) -> tuple[Run, Run]:
        """The episode as it went, and with the other policy in charge from that state on."""
        assert self.brancher is not None
        assert self.other.agent is not None
        history = self.brancher.rollouts.history(state)
        detour = Detour(self.other.agent.actor(history), MAX_EPISODE_STEPS)
        return self.brancher.rollouts.recorded(state), self.brancher.branch(state, detour)

    def show_parting(self, episode: int, gap: float) -> None:
        """The last difference from which the other policy still wins back most of the gap."""
        assert self.policy.outcomes is not None
        span = self.policy.outcomes.rollouts.states(episode)
        states = np.array(span)[self.differs[span]]
        last = None
        while len(states):
            middle = len(states) // 2
            own, other = self.taken_over(int(states[middle]))
            if other.total - own.total >= 0.7 * gap:
                last = (int(states[middle]), (own, other))
                states = states[middle + 1 :]
            else:
                states = states[:middle]
        if last and self.kinds.is_new(last[0], list(self.shown)):
            self.shown[last[0]] = last[1]

    def examples(self) -> list[Example]:
        sizes = self.kinds.sizes(list(self.shown))
        return [self._example(row, size) for row, size in zip(self.shown, sizes, strict=True)]

    def _example(self, row: int, size: int) -> Example:
        """Whoever came to the state, the first policy's action and run stand first."""
        policy = self.policy
        guest = self.guest
        runs = self.shown[row]
        scene = self.policy.scene
        state = int(self.behaviour.states[row])
        # What counts as a failure is set by the better of the two.
        known = filter(None, (policy.outcomes, self.other.outcomes))
        outcomes = max(known, key=lambda it: it.returns.mean(), default=None)
        actions = int(self.behaviour.actions[row]), int(self.theirs[row])
        example = example_of(policy, self.behaviour, row, self.stakes[row], size)
        own = scene.words_for(state, actions[0])
        theirs = self._their_words(state, actions[1])
        if not self._is_first:
            example = replace(
                example_of(guest, self._guests, row, self.stakes[row], size),
                name=f"{example.name} of {policy.name}",
                episode=example.episode,
                step=example.step,
            )
            policy, guest, own, theirs, runs = guest, policy, theirs, own, runs[::-1]
        where = f"In {example.name}"
        if isinstance(scene, ObservationScene):
            where = scene.situation(state)
        sentences = [f"{where}, {policy.name} chooses “{own}” and {guest.name} “{theirs}”."]
        if runs and outcomes:
            labels = f"{policy.name}: “{own}”", f"{guest.name}: “{theirs}”"
            first, second = map(outcomes.labelled, runs, labels)
            sentences.append(
                f"From there {policy.name} ends in {first.result}, "
                f"and {guest.name} in {second.result}."
            )
            example = replace(example, score=abs(first.total - second.total), runs=(first, second))
        else:
            sentences += _rating(policy, state, *actions) + _rating(guest, state, *actions[::-1])
        return replace(
            example,
            kind="difference",
            sentence=" ".join(sentences),
            other_action=theirs,
            other_pose=scene.pose(state, actions[1]),
        )

    def _their_words(self, state: int, action: int) -> str:
        """By the first policy's names, where it has one for the action."""
        scene = self.policy.scene
        vectors = self.guest.scene.continuous_actions
        if isinstance(scene, ObservationScene) and vectors is not None:
            return scene.action_words(vectors[state])
        names = scene.action_names
        return names[action] if action < len(names) else self.guest.scene.action_names[action]


def _rating(policy: Policy, state: int, own: int, other: int) -> list[str]:
    if policy.q is None or other >= policy.q.shape[1] or np.isnan(policy.q[state, other]):
        return []
    gap = policy.q[state, own] - policy.q[state, other]
    side = "higher" if gap >= 0 else "lower"
    return [f"By its own estimate, {policy.name} rates its choice {points(abs(gap))} {side}."]


def contrast_policies(
    first: Source,
    second: "Source | str | os.PathLike[str]",
    budget: int = 5,
    time_limit: float = 30.0,
    progress: Progress | None = None,
) -> Explanation:
    """Up to `budget` states, each of another kind, in which the two policies act differently."""
    check_limits(budget, time_limit)
    deadline = Deadline(time_limit, progress)
    if isinstance(second, str | os.PathLike):
        second = load_beside(second, first, time_limit=time_limit, progress=progress)
    if not (isinstance(first, Policy) and isinstance(second, Policy)):
        raise InputError("a scenario cannot be contrasted. To set strategies side by side: compare")
    if first.name == second.name:
        first = replace(first, name="the first")
        second = replace(second, name="the second")
    sides = [_Side(first, second, True, deadline)]
    notes = list(dict.fromkeys(first.notes + second.notes))
    if _were_run_alike(first, second):
        sides.append(_Side(second, first, False, deadline))
        _branch(sides, budget, notes, deadline)
    side = sides[0]
    room = budget - sum(len(it.shown) for it in sides)
    for row in side.kinds.pick(np.where(side.differs, side.stakes, np.nan), room, [*side.shown]):
        side.shown[row] = ()
    examples = [example for each in sides for example in each.examples()]
    examples.sort(key=lambda it: (-len(it.runs), -round(it.score, 6)))
    count = f"{side.differs.sum():,} of {len(side.differs):,} states"
    told = [
        f"{it.name}: {text}"
        for it in (first, second)
        if it.outcomes and (text := performance_of(it))
    ]
    return Explanation(
        policy=first.name,
        other_policy=second.name,
        examples=tuple(examples),
        states=len(side.policy),
        clusters=len(examples),
        rare_states=0,
        select="contrast",
        performance=" ".join([*told, f"They act differently in {count}."]),
        returns=tuple(first.outcomes.returns.tolist() if first.outcomes else ()),
        other_returns=tuple(second.outcomes.returns.tolist() if second.outcomes else ()),
        failed_episodes=first.outcomes.failures if first.outcomes else (),
        notes=tuple(notes),
        seconds=deadline.seconds,
    )


def _were_run_alike(first: Policy, second: Policy) -> bool:
    own = first.scene.rollouts
    other = second.scene.rollouts
    if own and other and own.environment != other.environment:
        raise InputError(
            f"{first.name} and {second.name} run in different environments. Give both the same "
            "`environment`, `environment_options` and `wrappers`."
        )
    return bool(own and other)


def _branch(sides: list[_Side], budget: int, notes: list[str], deadline: Deadline) -> None:
    """In the episodes that the other policy would have done better, the widest gap first; then
    wherever else they differ most."""
    allowed = deadline.part(0.85)
    with ExitStack() as stack:
        try:
            gaps = []
            for side in sides:
                outcomes = side.policy.outcomes
                agent = side.policy.agent
                assert outcomes is not None
                assert agent is not None
                side.brancher = stack.enter_context(branching(outcomes.rollouts, agent, allowed))
                for episode, total in enumerate(outcomes.returns):
                    gap = _return_of(side, episode) - total
                    if gap > NOTICEABLE * outcomes.span:
                        gaps.append((gap, episode, side))
            for gap, episode, side in sorted(gaps, key=lambda it: -it[0])[: 2 * budget]:
                if sum(len(it.shown) for it in sides) < budget:
                    side.show_parting(episode, gap)
            side = sides[0]
            room = budget - sum(len(it.shown) for it in sides)
            stakes = np.where(side.differs, side.stakes, np.nan)
            seeds = {runs[0].seed for each in sides for runs in each.shown.values()}
            assert side.brancher is not None
            rollouts = side.brancher.rollouts
            for episode in range(len(rollouts.returns)):
                if rollouts.seed + episode in seeds:  # it has been told
                    stakes[rollouts.states(episode)] = np.nan
            for row in side.kinds.pick(stakes, room, [*side.shown]):
                side.shown[row] = side.taken_over(row)
        except BudgetError:
            notes.append(CUT_SHORT)
        except NotRepeatableError:
            notes.append(NOT_REPEATABLE)


def _return_of(side: _Side, episode: int) -> float:
    """The other policy's, from the same start."""
    assert side.policy.outcomes is not None
    assert side.other.outcomes is not None
    own = side.policy.outcomes.rollouts
    other = side.other.outcomes.rollouts
    if 0 <= (same := own.seed + episode - other.seed) < len(other.returns):
        return float(other.returns[same])
    return side.taken_over(own.states(episode).start)[1].total


def _spread(behaviour: Behaviour, values: Array, states: int, fill: float) -> Array:
    """With a row for the terminal states too."""
    result = np.full(states, fill, values.dtype)
    result[behaviour.states] = values
    return result


def _unit(stakes: Array) -> Array:
    return np.asarray(stakes / (stakes.max() or 1.0))
