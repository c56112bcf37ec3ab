"""The selection for trust: where things went wrong, then the moments with most at stake."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, zip_longest

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError
from trust_planner.policies.anomalies import UsualActions
from trust_planner.policies.behaviour import Behaviour
from trust_planner.policies.blame import Evidence
from trust_planner.policies.branching import (
    Brancher,
    Counterfactual,
    NotRepeatableError,
    branching,
)
from trust_planner.policies.examples import branched_example, example_of, run_ends
from trust_planner.policies.explanation import CUT_SHORT, Example, counted
from trust_planner.policies.mistakes import MistakeSearch
from trust_planner.policies.model import Array
from trust_planner.policies.outcomes import FAILURES_LOOKED_INTO, MATERIAL, Outcomes
from trust_planner.policies.policy import Policy
from trust_planner.policies.similarity import StateSimilarity
from trust_planner.policies.stakes import deviations, estimated_stakes, most_at_stake

NOT_REPEATABLE = (
    "The environment does not repeat itself from the same seed, so no other action could be tried."
)
_SHORTFALLS_SEARCHED = 8
_TRIED_FOR_EACH_EXAMPLE = 5


@dataclass(frozen=True)
class _Pick:
    """A state to show, and what is known of it."""

    state: int
    kind: str
    counterfactual: Counterfactual | None = None
    """For a failure or a shortfall, only where the decision has earned the blame."""
    search: MistakeSearch | None = None
    evidence: Evidence | None = None

    @property
    def failure_kind(self) -> str:
        return self.search.failure_kind if self.search else ""


def model_losses(policy: Policy, behaviour: Behaviour, deadline: Deadline) -> Array:
    """What each action loses against the model's best. NaN where nothing, or with no model."""
    if policy.model is None:
        return np.full(len(behaviour.states), np.nan)
    best = policy.model.optimal_q(deadline)[behaviour.states]
    values = np.fmax.reduce(best, axis=1)
    losses = values - best[np.arange(len(best)), behaviour.actions]
    return np.where(losses > 1e-6 * np.fmax.reduce(np.abs(values)), losses, np.nan)


def examples_by_stakes(
    policy: Policy, behaviour: Behaviour, budget: int, deadline: Deadline
) -> list[Example]:
    """Without branching. A model knows where the policy errs, and those states come first."""
    similarity = StateSimilarity(policy, behaviour, deadline)
    stakes = estimated_stakes(policy, behaviour)
    losses = model_losses(policy, behaviour, deadline)
    examples = _unlucky_examples(policy, behaviour, stakes)
    faults = similarity.pick(losses, _room_for_faults(budget) - len(examples))
    rows = faults + similarity.pick(stakes, budget - len(faults) - len(examples), faults)
    for row, size in zip(rows, similarity.cluster_sizes(rows), strict=True):
        if row in faults:
            assert policy.model is not None
            informed = replace(policy, q=policy.model.known_q)
            example = example_of(informed, behaviour, row, losses[row], size, losses[row])
            examples.append(replace(example, kind="shortfall", is_blamed=True))
        else:
            told = [example.other_action for example in examples]
            examples.append(example_of(policy, behaviour, row, stakes[row], size, told=told))
    return examples


def _unlucky_examples(policy: Policy, behaviour: Behaviour, stakes: Array) -> list[Example]:
    """Each kind of failure of the policy that is optimal for an environment's own table."""
    outcomes = policy.outcomes
    if outcomes is None:
        return []
    examples: dict[str, Example] = {}
    for episode in outcomes.rollouts.episodes:
        for kind, step in outcomes.failures_of(episode).items():
            if kind in examples:
                continue
            row = int(np.searchsorted(behaviour.states, episode.steps.observations[step, 0]))
            sequel = (
                f"The run ends {outcomes.result(episode, kind)}. No decision is to blame, since "
                "by the environment's own table no action is better"
            )
            examples[kind] = replace(
                example_of(policy, behaviour, row, stakes[row], 1, sequel=sequel),
                kind="failure",
                failure_kind=kind,
                episode=episode.seed - outcomes.episodes[0].seed,
                step=step,
            )
    return list(examples.values())


def _room_for_faults(budget: int) -> int:
    """Some room is kept for what the policy does well."""
    return budget - (budget + 2) // 5


def examples_by_branching(
    policy: Policy, behaviour: Behaviour, budget: int, notes: list[str], deadline: Deadline
) -> list[Example]:
    """Every kind of failure that occurred gets an example, even past the budget."""
    outcomes = policy.outcomes
    assert outcomes is not None
    assert policy.agent is not None
    similarity = StateSimilarity(policy, behaviour, deadline)
    usual = UsualActions(outcomes, policy.agent)
    stakes = estimated_stakes(policy, behaviour)
    allowed = deadline.part(0.85)
    tried: list[Counterfactual] = []
    with branching(outcomes.rollouts, policy.agent, deadline) as brancher:
        searches = _failure_searches(brancher, outcomes, usual, similarity)
        looked_into = len({search.place for search in searches})
        searches += _shortfall_searches(brancher, outcomes, usual, allowed.part(0.2))
        try:
            _run_searches(brancher, searches, similarity, allowed.part(0.8))
            faults = _faults(searches, similarity, budget)
            shown = [pick.state for pick in faults]
            if not all(search.is_finished for search in searches):
                notes.append(CUT_SHORT)
            brancher.deadline = allowed
            for pick in faults:
                if pick.search and pick.evidence and pick.evidence.is_blamed is None:
                    pick.search.blame_test.judge(pick.evidence)
            open_stakes = np.where(_is_in_failed_episode(outcomes), np.nan, np.sqrt(stakes))
            count = _TRIED_FOR_EACH_EXAMPLE * budget if len(shown) < budget else 0
            for state in similarity.pick(open_stakes, count, shown):
                tried += deviations(brancher, outcomes, state)
        except BudgetError:
            if CUT_SHORT not in notes:
                notes.append(CUT_SHORT)
        except NotRepeatableError:
            notes.append(NOT_REPEATABLE)
    picks = _faults(searches, similarity, budget)
    shown = [pick.state for pick in picks]
    for deviation in most_at_stake(tried, outcomes, similarity, shown, budget - len(picks)):
        picks.append(_Pick(deviation.state, "critical", deviation))
    for state in similarity.pick(stakes, budget - len(picks), [pick.state for pick in picks]):
        picks.append(_Pick(state, "critical"))
    failed = outcomes.verdict.rate.count
    if failed > looked_into:
        notes.append(f"Of the {counted(failed, 'failed run')}, {looked_into} were looked into.")
    sizes = similarity.cluster_sizes([pick.state for pick in picks])
    return [
        _example(policy, behaviour, pick, stakes[pick.state], size)
        for pick, size in zip(picks, sizes, strict=True)
    ]


def _example(policy: Policy, behaviour: Behaviour, pick: _Pick, stake: float, size: int) -> Example:
    if pick.counterfactual:
        return branched_example(
            policy, behaviour, pick.counterfactual, pick.kind, size, pick.failure_kind
        )
    assert policy.outcomes is not None
    sequel = ""
    if pick.search or policy.q is None:
        sequel = f"The run ends {run_ends(policy.outcomes, pick.state, pick.failure_kind)}"
    if pick.search:
        sequel += f". {_no_blame(pick.search, pick.evidence)}"
    example = example_of(policy, behaviour, pick.state, stake, size, sequel=sequel)
    if pick.search:  # the policy's own worst action has no part in it
        example = replace(example, other_action="")
    return replace(example, kind=pick.kind, failure_kind=pick.failure_kind)


def _no_blame(search: MistakeSearch, evidence: Evidence | None) -> str:
    if any(other.is_blamed for other in search.confirmed):
        return "This decision is not shown to be to blame"
    saved, tries = search.blame_test.saved_by_nudges
    if search.failure_kind and saved >= max(2, tries / 4):
        return (
            "No single decision is to blame: one small random change, at a random step, "
            f"saved the run in {saved} of {tries} tries"
        )
    is_unjudged = evidence is not None and evidence.is_blamed is None
    if search.is_finished and not is_unjudged:
        return "No single decision is to blame: no change that was tried beats small random nudges"
    return "No single decision was found to blame, but the search was not finished"


def _is_in_failed_episode(outcomes: Outcomes) -> Array:
    """For each state. If every episode failed, none is marked, or there would be nothing left."""
    failed = outcomes.failed & ~outcomes.failed.all()
    return np.repeat(failed, np.diff(outcomes.rollouts.starts))


def _failure_searches(
    brancher: Brancher, outcomes: Outcomes, usual: UsualActions, similarity: StateSimilarity
) -> list[MistakeSearch]:
    """The kinds of failure in turn, time-outs last. Of each, first those that end unlike."""
    rollouts = outcomes.rollouts
    shortfalls = rollouts.returns.max() - rollouts.returns
    worst_first = np.argsort(-shortfalls, kind="stable").tolist()
    queues = []
    for kind in sorted(outcomes.verdict.kinds, key=lambda kind: kind.is_time_out):
        at_failure = np.full(rollouts.starts[-1], np.nan)
        places = []
        for place in worst_first:
            step = outcomes.failures_of(rollouts.episodes[place]).get(kind.name)
            if step is not None:
                at_failure[rollouts.starts[place] + step] = shortfalls[place]
                places.append(place)
        unlike = similarity.pick(at_failure, FAILURES_LOOKED_INTO)
        in_order = dict.fromkeys([*(rollouts.locate(state)[0] for state in unlike), *places])
        queues.append([(place, kind.name) for place in in_order])
    in_turn = list(filter(None, chain.from_iterable(zip_longest(*queues))))
    count = max(FAILURES_LOOKED_INTO, len(queues))
    return [MistakeSearch(brancher, outcomes, usual, *failure) for failure in in_turn[:count]]


def _shortfall_searches(
    brancher: Brancher, outcomes: Outcomes, usual: UsualActions, allowed: Deadline
) -> list[MistakeSearch]:
    """Episodes that did not fail, by how far they fall short and how unusually they act."""
    returns = outcomes.rollouts.returns
    shortfalls = returns.max() - returns
    places = [
        place
        for place in np.argsort(-shortfalls, kind="stable").tolist()
        if not outcomes.failed[place] and shortfalls[place] > MATERIAL / 2 * outcomes.span
    ]
    searches = [
        MistakeSearch(brancher, outcomes, usual, place)
        for place in places[: 3 * _SHORTFALLS_SEARCHED]
        if allowed.left > 0
    ]

    def promise(search: MistakeSearch) -> float:
        anomaly = sum(map(search.anomaly, search.suspects(2)))
        return float(shortfalls[search.place] * (0.1 + anomaly**2))

    return sorted(searches, key=promise, reverse=True)[:_SHORTFALLS_SEARCHED]


def _run_searches(
    brancher: Brancher,
    searches: Sequence[MistakeSearch],
    similarity: StateSimilarity,
    allowed: Deadline,
) -> None:
    """One episode may use half the time that is left."""

    def finishes(work: Callable[[], None], deadline: Deadline) -> bool:
        brancher.deadline = deadline
        try:
            work()
        except BudgetError:
            return False
        return True

    for search in searches:
        share = allowed.part(1.0 if search is searches[-1] else 0.5)
        if search.failure_kind:
            finishes(search.blame_test.nudge_elsewhere, share.part(0.4))
        has_explored = finishes(search.explore, share.part(0.65))
        has_confirmed = finishes(partial(search.confirm, similarity), share)
        search.is_finished = has_explored and has_confirmed


def _pick_of(search: MistakeSearch, evidence: Evidence) -> _Pick:
    counterfactual = evidence.counterfactual
    kind = "failure" if search.failure_kind else "shortfall"
    named = counterfactual if evidence.is_blamed else None
    return _Pick(counterfactual.state, kind, named, search, evidence)


def _faults(
    searches: Sequence[MistakeSearch], similarity: StateSimilarity, budget: int
) -> list[_Pick]:
    """One for each kind of failure. Then, as far as there is room, others that are unlike those."""
    ranked = _ranked_faults(searches)
    first_of_kind: dict[str, _Pick] = {}
    for pick in ranked:
        if pick.failure_kind:
            first_of_kind.setdefault(pick.failure_kind, pick)
    for search in searches:
        if search.failure_kind and search.failure_kind not in first_of_kind:
            first_of_kind[search.failure_kind] = _Pick(
                search.state_to_show(), "failure", None, search
            )
    kinds_in_order = dict.fromkeys(
        search.failure_kind for search in searches if search.failure_kind
    )
    picks = [first_of_kind[kind] for kind in kinds_in_order]
    room = _room_for_faults(budget)
    for pick in ranked:
        shortfalls = sum(other.kind == "shortfall" for other in picks)
        if len(picks) >= room or (pick.kind == "shortfall" and shortfalls > room * 2 // 3):
            continue
        if similarity.is_new(pick.state, [other.state for other in picks]):
            picks.append(pick)
    return sorted(picks, key=lambda pick: pick.kind == "shortfall")


def _ranked_faults(searches: Sequence[MistakeSearch]) -> list[_Pick]:
    """Each failure's likeliest cause; then its second causes and the shortfalls, in turn."""
    failures = [search for search in searches if search.failure_kind]
    ranked = [_pick_of(search, search.confirmed[0]) for search in failures if search.confirmed]
    ranked.sort(key=lambda pick: pick.counterfactual is None)
    for search in [search for search in failures if not search.confirmed][:1]:
        ranked.append(_Pick(search.state_to_show(), "failure", None, search))
    second_causes = [
        (search.anomaly(evidence.counterfactual.state), _pick_of(search, evidence))
        for search in failures
        for evidence in search.confirmed[1:]
    ]
    shortfalls = []
    for search in searches:
        if search.failure_kind:
            continue
        for rank, evidence in enumerate(search.confirmed, 1):
            found = evidence.counterfactual
            weight = found.gain * (0.2 + search.anomaly(found.state) ** 2) / rank
            shortfalls.append((weight, _pick_of(search, evidence)))
    queues = [
        [pick for _, pick in sorted(weighted, key=lambda pair: -pair[0])]
        for weighted in (second_causes, shortfalls)
    ]
    return ranked + list(filter(None, chain.from_iterable(zip_longest(*queues))))
