"""The selection for trust: where things went wrong, then the moments with most at stake."""

from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError
from trust_planner.policies.behaviour import Behaviour
from trust_planner.policies.branching import Brancher, NotRepeatableError, branching
from trust_planner.policies.examples import branched_example, example_of
from trust_planner.policies.explanation import CUT_SHORT, Example, counted
from trust_planner.policies.habits import Habits
from trust_planner.policies.kinds import Kinds
from trust_planner.policies.mistakes import Finding, MistakeSearch
from trust_planner.policies.model import Array
from trust_planner.policies.outcomes import MATERIAL, Outcomes
from trust_planner.policies.policy import Policy
from trust_planner.policies.stakes import most_telling, own_stakes, slips

NOT_REPEATABLE = (
    "The environment does not repeat itself from the same seed, so no other action could be tried."
)
_FAILURES_SEARCHED = 6
_SHORTFALLS_SEARCHED = 8
_TRIED_FOR_EACH_EXAMPLE = 5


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
    """Without an environment. A model knows where the policy errs, and those states come first."""
    kinds = Kinds(policy, behaviour, deadline)
    stakes = own_stakes(policy, behaviour)
    losses = model_losses(policy, behaviour, deadline)
    examples = list[Example]()
    rows = kinds.pick(losses, most_faults(budget))
    faults = len(rows)
    rows += kinds.pick(stakes, budget - faults, rows)
    for place, (row, size) in enumerate(zip(rows, kinds.sizes(rows), strict=True)):
        if place < faults:
            assert policy.model is not None
            informed = replace(policy, q=policy.model.known_q)
            example = example_of(informed, behaviour, row, losses[row], size, losses[row])
            examples.append(replace(example, kind="shortfall"))
        else:
            told = [example.other_action for example in examples]
            examples.append(example_of(policy, behaviour, row, stakes[row], size, told=told))
    return examples


def most_faults(budget: int) -> int:
    """Some room is kept for what the policy does well."""
    return budget - (budget + 2) // 5


def examples_by_branching(
    policy: Policy, behaviour: Behaviour, budget: int, notes: list[str], deadline: Deadline
) -> list[Example]:
    assert policy.outcomes is not None
    assert policy.agent is not None
    outcomes = policy.outcomes
    kinds = Kinds(policy, behaviour, deadline)
    habits = Habits(outcomes, policy.agent)
    stakes = own_stakes(policy, behaviour)
    shown: dict[int, tuple[str, Finding | None]] = {}
    with branching(outcomes.rollouts, policy.agent, deadline) as brancher:
        searches: list[MistakeSearch] = []
        tried: list[Finding] = []
        allowed = deadline.part(0.85)
        is_whole = True
        try:
            searches += _searches(brancher, outcomes, habits, kinds, allowed.part(0.2))
            is_whole = _search(brancher, searches, kinds, allowed.part(0.75))
            shown = _faults(outcomes, kinds, searches, most_faults(budget))
            brancher.deadline = allowed
            open_stakes = np.where(_in_failed_episodes(outcomes), np.nan, np.sqrt(stakes))
            count = _TRIED_FOR_EACH_EXAMPLE * budget * (len(shown) < budget)
            for state in kinds.pick(open_stakes, count, list(shown)):
                tried += slips(brancher, outcomes, state)
        except BudgetError:
            is_whole = False
        except NotRepeatableError:
            notes.append(NOT_REPEATABLE)
            shown = _faults(outcomes, kinds, searches, most_faults(budget))
        if not is_whole:
            notes.append(CUT_SHORT)
    for slip in most_telling(tried, outcomes, kinds, shown, budget - len(shown)):
        shown[slip.state] = "critical", slip
    for state in kinds.pick(stakes, budget - len(shown), list(shown)):
        shown[state] = "critical", None
    examples = []
    for (state, (kind, finding)), size in zip(shown.items(), kinds.sizes([*shown]), strict=True):
        if finding:
            examples.append(branched_example(policy, behaviour, finding, kind, size))
            continue
        result = outcomes.result(outcomes.rollouts.recorded(state))
        sequel = ""
        if kind == "failure":
            sequel = f"The run ends in {result}, but no one decision was found to be the cause"
        elif policy.q is None:
            sequel = f"The run ends in {result}"
        example = example_of(policy, behaviour, state, stakes[state], size, sequel=sequel)
        examples.append(replace(example, kind=kind))
    if (failed := int(outcomes.failed.sum())) > _FAILURES_SEARCHED:
        notes.append(f"Of the {counted(failed, 'bad run')}, {_FAILURES_SEARCHED} were looked into.")
    return examples


def _in_failed_episodes(outcomes: Outcomes) -> Array:
    if outcomes.failed.all():
        return np.zeros(outcomes.rollouts.starts[-1], np.bool_)
    return np.repeat(outcomes.failed, np.diff(outcomes.rollouts.starts))


def _searches(
    brancher: Brancher, outcomes: Outcomes, habits: Habits, kinds: Kinds, allowed: Deadline
) -> list[MistakeSearch]:
    """Failures, first those that end unlike each other. Then other episodes, by how far they fall
    short and how oddly they act."""
    rollouts = outcomes.rollouts
    shortfalls = outcomes.returns.max() - outcomes.returns
    at_the_end = np.full(rollouts.starts[-1], np.nan)
    at_the_end[rollouts.starts[1:][outcomes.failed] - 1] = shortfalls[outcomes.failed]
    unlike = [rollouts.locate(state)[0] for state in kinds.pick(at_the_end, _FAILURES_SEARCHED)]
    worst_first = np.argsort(-shortfalls, kind="stable").tolist()
    failures = list(dict.fromkeys([*unlike, *(it for it in worst_first if outcomes.failed[it])]))
    search = partial(MistakeSearch, brancher, outcomes, habits)
    searches = list(map(search, failures[:_FAILURES_SEARCHED]))
    short = [
        it
        for it in worst_first
        if not outcomes.failed[it] and shortfalls[it] > MATERIAL / 2 * outcomes.span
    ]
    others = [search(it) for it in short[: 3 * _SHORTFALLS_SEARCHED] if allowed.left > 0]

    def promise(each: MistakeSearch) -> float:
        oddest = sum(map(each.oddness, each.suspects(2)))
        return float(shortfalls[each.episode] * (0.1 + oddest**2))

    return [*searches, *sorted(others, key=promise, reverse=True)[:_SHORTFALLS_SEARCHED]]


def _search(
    brancher: Brancher, searches: list[MistakeSearch], kinds: Kinds, allowed: Deadline
) -> bool:
    """One episode may use half the time that is left. True if none was cut short."""
    is_whole = True
    for search in searches:
        share = allowed.part(1.0 if search is searches[-1] else 0.5)
        for step, deadline in (
            (search.look, share.part(0.7)),
            (partial(search.confirm, kinds), share),
        ):
            brancher.deadline = deadline
            try:
                step()
            except BudgetError:
                is_whole = False
    return is_whole


def _faults(
    outcomes: Outcomes, kinds: Kinds, searches: list[MistakeSearch], room: int
) -> dict[int, tuple[str, Finding | None]]:
    """Each failure's likeliest cause, then shortfalls and second causes in turn. None are alike."""
    failures = [it for it in searches if it.is_failed]
    ranked: list[tuple[int, str, Finding | None]] = [
        (finding.state, "failure", finding) for it in failures for finding in it.found[:1]
    ]
    for search in [it for it in failures if not it.found][:1]:  # shown even with no known cause
        likeliest = [it.state for it in search.candidates()] + search.suspects(1)
        ranked.append(
            ((*likeliest, outcomes.rollouts.states(search.episode)[-1])[0], "failure", None)
        )
    twice = sorted(
        (it for it in failures if it.found[1:]), key=lambda it: -it.oddness(it.found[1].state)
    )
    seconds = [("failure", it.found[1]) for it in twice]
    weighted = [
        (finding.gain * (0.2 + search.oddness(finding.state) ** 2) / place, finding)
        for search in searches
        for place, finding in enumerate(search.found, 1)
        if not search.is_failed
    ]
    others = [("shortfall", finding) for _, finding in sorted(weighted, key=lambda it: -it[0])]
    in_turn = filter(None, chain.from_iterable(zip_longest(seconds, others)))
    ranked += [(finding.state, kind, finding) for kind, finding in in_turn]
    shown: dict[int, tuple[str, Finding | None]] = {}
    for state, kind, finding in ranked:
        is_full = (
            kind == "shortfall" and sum(it == kind for it, _ in shown.values()) > room * 2 // 3
        )
        if len(shown) < room and not is_full and kinds.is_new(state, list(shown)):
            shown[state] = kind, finding
    return dict(sorted(shown.items(), key=lambda it: it[1][0]))
