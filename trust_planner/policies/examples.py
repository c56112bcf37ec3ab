"""One state as an example, with its sentence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trust_planner.policies.behaviour import Behaviour
from trust_planner.policies.explanation import Example, Run, amount, counted
from trust_planner.policies.mistakes import Finding
from trust_planner.policies.outcomes import NOTICEABLE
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
    other, said = _by_its_own_account(policy, behaviour, row, loss, told)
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
    episode, step = rollouts.locate(state) if rollouts else (None, None)
    runs: tuple[Run, ...] = ()
    if rollouts and policy.outcomes:
        own = rollouts.recorded(state)
        label = f"What it does: “{scene.words_for(state, action)}”"
        runs = (policy.outcomes.labelled(own, label),)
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


def _by_its_own_account(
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
        fresh = _REPEATED ** np.array([told.count(name) for name in scene.action_names]).clip(0, 9)
        worst = int(np.nanargmax((q[action] - q) * fresh))
        return worst, scene.instead(state, worst, float(q[action] - q[worst]))
    return None, "No action is better or worse there"


def branched_example(
    policy: Policy, behaviour: Behaviour, finding: Finding, kind: str, size: int
) -> Example:
    """What happened from that state, beside what the finding's detour led to."""
    scene = policy.scene
    outcomes = policy.outcomes
    detour = finding.detour
    other = finding.run
    assert isinstance(scene, ObservationScene)
    assert outcomes is not None
    step = outcomes.rollouts.locate(finding.state)[1]
    own = outcomes.rollouts.recorded(finding.state)
    steps = min(detour.steps, len(other.actions) - step)
    name = scene.action_words(other.actions[step])
    instead = f"“{name}”{f' for {steps} steps' * (steps > 1)}"
    if len(set(other.actions[step : step + steps])) > 1:
        instead = f"{steps} steps of what it usually does, starting with “{name}”"
    result = outcomes.result(own)
    otherwise = outcomes.result(other)
    if kind == "failure" and not outcomes.is_failure(other.total, other.ending):
        left = len(own.actions) - step - 1
        when = f" {counted(left, 'step')} later" if left else " at once"
        sequel = f"That loses the run, which ends{when * (own.ending != 'time')} in {result}. "
        sequel += f"With {instead}, it would have ended in {otherwise}"
    elif abs(finding.gain) < NOTICEABLE * outcomes.span:
        sequel = f"Little hangs on it: the run ends in {result}, and would with {instead} too"
    else:
        sequel = f"The run ends in {result}. With {instead}, it would have "
        if outcomes.ending(own) == outcomes.ending(other):
            sequel += f"scored {amount(abs(finding.gain))} {'more' if finding.gain > 0 else 'less'}"
        else:
            sequel += f"ended in {otherwise}"
    example = example_of(policy, behaviour, finding.state, abs(finding.gain), size, sequel=sequel)
    runs = (*example.runs, outcomes.labelled(other, f"Instead: {instead}"))
    name = name if np.ndim(other.actions[step]) == 0 else vector_name(np.array(other.actions[step]))
    return replace(example, kind=kind, other_action=name, runs=runs)
