"""One state as an example, with its sentence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trust_planner.policies.behaviour import Behaviour
from trust_planner.policies.branching import Counterfactual
from trust_planner.policies.explanation import Example, Run, amount, counted
from trust_planner.policies.outcomes import NOTICEABLE, Outcomes
from trust_planner.policies.policy import Policy
from trust_planner.policies.sources.observations import ObservationScene, vector_name

_REPEATED = 0.15
"""What a warning against an action is worth, for each time that it was given before."""


def example_of(
    policy: Policy,
    behaviour: Behaviour,
    row: int,
    score: float,
    size: int,
    loss: float | None = None,
    sequel: str = "",
    told: Sequence[str] = (),
) -> Example:
    """`loss` is against a trusted Q. A `sequel` takes the place of what the policy's Q says.
    `told` are the other actions of earlier examples, which this one avoids repeating."""
    state = int(behaviour.states[row])
    action = int(behaviour.actions[row])
    scene = policy.scene
    other, said = _by_its_estimates(policy, behaviour, row, loss, told)
    names = scene.action_names
    chances = behaviour.distributions[row]
    meaning = Example.probabilities_are
    rollouts = scene.rollouts
    if policy.probabilities is None and (policy.temperature is None or rollouts):
        chances = np.arange(len(names)) == action  # the softmax only served to cluster
    elif policy.actions is not None and chances[action] < 1:
        meaning = "how much it favours each action"
    if policy.q is None and scene.continuous_actions is not None:
        names = ()
        chances = np.zeros(0)
    episode, step = rollouts.numbered(state) if rollouts else (None, None)
    runs: tuple[Run, ...] = ()
    if rollouts and policy.outcomes:
        label = f"What it does: “{scene.words_for(state, action)}”"
        runs = (policy.outcomes.run_of(rollouts.episode_of(state), label),)
    values = () if policy.q is None else policy.q[state]
    return Example(
        name=scene.name(state),
        index=state,
        action=scene.action_taken(state, action),
        action_names=names,
        action_probabilities=tuple(map(float, chances)),
        probabilities_are=meaning,
        action_values=tuple(None if np.isnan(value) else float(value) for value in values),
        score=float(score),
        cluster_size=int(size),
        sentence=f"{scene.doing(state, action)}. {sequel or said}.",
        criticality=float(behaviour.criticality[row]),
        other_action="" if other is None else scene.action_names[other],
        pose=scene.pose(state, action),
        other_pose=None if other is None else scene.pose(state, other),
        observation=scene.observation(state),
        episode=episode,
        step=step,
        runs=runs,
    )


def _by_its_estimates(
    policy: Policy, behaviour: Behaviour, row: int, loss: float | None, told: Sequence[str]
) -> tuple[int | None, str]:
    state = int(behaviour.states[row])
    action = int(behaviour.actions[row])
    scene = policy.scene
    if policy.q is None and policy.probabilities is None:
        return None, "What would come of another action is not known"
    if policy.q is None:
        return None, f"It gives that a probability of {behaviour.distributions[row, action]:.0%}"
    q = policy.q[state]
    best = int(np.nanargmax(q))
    worst = int(np.nanargmin(q))
    if loss is not None or (q[action] == q[worst] < q[best]):
        loss = q[best] - q[action] if loss is None else loss
        return best, f"The policy loses {amount(loss)} here against {scene.action_names[best]}"
    if q[worst] < q[action]:
        repeats = np.array([told.count(name) for name in scene.action_names]).clip(0, 9)
        worst = int(np.nanargmax((q[action] - q) * _REPEATED**repeats))
        return worst, scene.instead(state, worst, float(q[action] - q[worst]))
    return None, "No action is better or worse there"


def run_ends(outcomes: Outcomes, state: int, failure_kind: str = "") -> str:
    """What follows "the run ends": how, and for a failure also when."""
    episode = outcomes.rollouts.episode_of(state)
    result = outcomes.result(episode, failure_kind)
    if not failure_kind or outcomes.is_time_out(failure_kind):
        return result
    steps = outcomes.failures_of(episode)[failure_kind] - outcomes.rollouts.locate(state)[1]
    if not steps:
        return f"{result}, which comes at once"
    seconds = f" ({amount(steps * outcomes.step_seconds)} s)" if outcomes.step_seconds else ""
    return f"{result}, which comes {counted(steps, 'step')}{seconds} later"


def branched_example(
    policy: Policy,
    behaviour: Behaviour,
    counterfactual: Counterfactual,
    kind: str,
    size: int,
    failure_kind: str = "",
) -> Example:
    """What happened from that state, beside what the intervention led to."""
    scene = policy.scene
    outcomes = policy.outcomes
    assert isinstance(scene, ObservationScene)
    assert outcomes is not None
    state = counterfactual.state
    branch = counterfactual.episode
    recorded = outcomes.rollouts.episode_of(state)
    step = outcomes.rollouts.locate(state)[1]
    actions = branch.steps.actions[step : step + counterfactual.intervention.steps]
    first_action = scene.action_words(actions[0])
    instead = f"“{first_action}”"
    if (actions != actions[0]).any():
        instead = f"{len(actions)} steps of what it usually does, starting with {instead}"
    elif len(actions) > 1:
        instead += f" for {len(actions)} steps"
    gain = branch.total - recorded.total
    ends = run_ends(outcomes, state, failure_kind)
    if failure_kind:
        sequel = f"That loses the run: it ends {ends}. "
        sequel += f"With {instead}, it would have ended {outcomes.result(branch)}"
    elif outcomes.ending(recorded) != outcomes.ending(branch):
        sequel = (
            f"The run ends {ends}. With {instead}, it would have ended {outcomes.result(branch)}"
        )
    elif abs(gain) < NOTICEABLE * outcomes.span:
        sequel = f"Little hangs on it: the run ends {ends}, and would with {instead} too"
    else:
        difference = f"{amount(abs(gain))} {'more' if gain > 0 else 'less'}"
        sequel = f"The run ends {ends}. With {instead}, it would have scored {difference}"
    example = example_of(policy, behaviour, state, abs(gain), size, sequel=sequel)
    return replace(
        example,
        kind=kind,
        failure_kind=failure_kind,
        is_blamed=kind != "critical",
        other_action=vector_name(actions[0]) if actions.ndim > 1 else first_action,
        runs=(*example.runs, outcomes.run_of(branch, f"Instead: {instead}")),
    )
