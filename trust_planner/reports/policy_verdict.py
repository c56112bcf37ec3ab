"""A verdict in a lay person's words, for the top of the report."""

from typing import NamedTuple

from trust_planner.policies.explanation import Explanation, counted
from trust_planner.policies.verdict import FailureRate, Verdict
from trust_planner.reports.policy_colours import GOOD, HARM, TIME_OUT, outcome_colour


class Opening(NamedTuple):
    headline: str
    colour: str
    sentences: list[str]


class OutcomeRow(NamedTuple):
    """One kind of failure."""

    name: str
    sign: str
    """It tells a crash from a time-out without the colour."""
    colour: str
    rate: FailureRate
    how_often: str


def opening(explanation: Explanation) -> Opening | None:
    if test := explanation.paired_test:
        colour = GOOD if test.is_better else TIME_OUT
        return Opening(test.headline, HARM if test.is_worse else colour, [test.detail])
    verdict = explanation.verdict
    if verdict is None or explanation.other_policy:
        return None
    rate = verdict.rate
    if rate.count == rate.episodes:
        headline = f"The robot failed in every one of its {counted(rate.episodes, 'test run')}."
    elif rate.count:
        headline = f"The robot fails in {how_often(rate.share)}."
    elif verdict.has_too_few_runs:
        runs = counted(rate.episodes, "test run")
        headline = f"No failure was seen, but {runs} cannot show that it is safe."
    else:
        headline = f"No failure was seen in {counted(rate.episodes, 'test run')}."
    return Opening(headline, _colour(verdict), _sentences(verdict))


def _colour(verdict: Verdict) -> str:
    if any(kind.rate.count and not kind.is_time_out for kind in verdict.kinds):
        return HARM
    is_doubtful = verdict.rate.count or verdict.has_too_few_runs or verdict.caveats
    return TIME_OUT if is_doubtful else GOOD


def _sentences(verdict: Verdict) -> list[str]:
    rate = verdict.rate
    if rate.count:
        sentences = [
            f"It failed in {rate.count:,} of {counted(rate.episodes, 'test run')}. Over many more, "
            f"it would very likely fail in {rate.interval} of them.",
            f"A failure of another kind could still happen in {how_often(verdict.unseen)}.",
        ]
        if verdict.has_too_few_runs:
            sentences.append("These are too few runs to find rare failures.")
    else:
        sentences = [f"It could still fail in {how_often(rate.high)}."]
    sentences.append("The runs were simulated, and say nothing of what the simulation leaves out.")
    if verdict.is_guessed:
        sentences.append("Nobody has said what counts as a failure here, so that is a guess.")
    return sentences


def how_often(share: float) -> str:
    """What follows "in": "about 1 run in 30", or "about 8 runs in 10"."""
    if share == 1:
        return "every run"
    if share > 0.995:
        return "nearly every run"
    if share > 0.9:
        return f"about {round(100 * share)} runs in 100"
    if share > 0.36:
        return f"about {round(10 * share)} runs in 10"
    return f"about 1 run in {round(float(f'{1 / share:.2g}')):,}"


def outcome_rows(verdict: Verdict) -> list[OutcomeRow]:
    return [
        OutcomeRow(
            name=kind.name,
            sign=sign_of(kind.is_time_out),
            colour=outcome_colour(True, kind.is_time_out),
            rate=kind.rate,
            how_often=how_often(kind.rate.share) if kind.rate.count else "never seen",
        )
        for kind in verdict.kinds
    ]


def sign_of(is_time_out: bool) -> str:
    return "◷" if is_time_out else "✖"
