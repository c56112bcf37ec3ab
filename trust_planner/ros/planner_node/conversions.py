"""The library's types to messages, and back."""

import math
from array import array
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from trust_planner import msg
from trust_planner.people.event_log import Change
from trust_planner.people.messages import Feedback, Observation, answer_of
from trust_planner.planning.plan import Step
from trust_planner.policies.explanation import Example, Explanation
from trust_planner.questions.answer import Answer, OpenQuestion
from trust_planner.ros.conversions import world_from
from trust_planner.service.requests import ExplainRequest, Planned, PlanRequest, RecordRequest

LIKELIEST_MODELS = 5


def plan_request(request: Any) -> PlanRequest:
    """Of the service's request or the action's goal."""
    return PlanRequest(
        scenario=request.scenario,
        problem=request.problem,
        person=request.person,
        strategy=request.strategy,
        max_statements=request.max_statements,
        from_plan=request.from_plan,
        after_step=request.after_step,
        goal=request.goal,
        add_facts=tuple(request.add_facts),
        drop_facts=tuple(request.drop_facts),
        people=tuple(request.people),
        unseen=request.unseen,
        news=request.news,
        witnesses=tuple(request.witnesses),
        news_name=request.news_name,
        soft_limit=request.soft_limit,
        met_at=request.met_at,
        world=world_from(request.world),
        scenario_key=request.scenario_key,
        dry_run=request.dry_run,
    )


def record_request(request: Any, nanoseconds_of: Callable[[Any], int]) -> RecordRequest:
    return RecordRequest(
        steps=tuple(observation(step, nanoseconds_of(step.stamp)) for step in request.steps),
        feedback=tuple(feedback(item, nanoseconds_of(item.stamp)) for item in request.feedback),
        questions=tuple(
            OpenQuestion(asked.id, asked.topic, asked.text, asked.change)
            for asked in request.questions
        ),
        age=request.age,
        scenario=request.scenario,
        world=world_from(request.world),
    )


def explain_request(request: Any) -> ExplainRequest:
    return ExplainRequest(
        policy=request.policy,
        budget=request.budget,
        person=request.person,
        select=request.select,
        seed=request.seed,
        max_failure_rate=request.max_failure_rate,
    )


def observation(message: Any, stamp: int) -> Observation:
    return Observation(
        plan_id=message.plan_id,
        step=message.step,
        action=message.action,
        people=tuple(message.people),
        unseen=message.unseen,
        stamp=stamp,
    )


def feedback(message: Any, stamp: int) -> Feedback:
    return Feedback(
        kind=message.kind,
        person=message.person,
        scenario=message.scenario,
        feature=message.feature,
        answer=answer_of(message.answer),
        plan_id=message.plan_id,
        step=message.step,
        action=message.action,
        surprise=message.surprise,
        id=message.id,
        stamp=stamp,
    )


def plan_message(planned: Planned, seconds: float) -> Any:
    plan = planned.plan
    knows = planned.plan.knows
    return msg.Plan(
        id=planned.id,
        scenario=planned.scenario,
        person=planned.person,
        people=list(planned.people),
        strategy=plan.strategy,
        steps=[_step_message(step) for step in plan.steps],
        cost=_figure(plan.cost),
        explicability=_figure(plan.explicability),
        static_explicability=_figure(plan.static_explicability),
        objective=_figure(plan.objective),
        surprise=_figure(plan.surprise),
        loss=_figure(plan.loss),
        quality=plan.quality,
        exact=plan.exact,
        gap=_figure(plan.gap),
        statements=list(plan.statements),
        statement_features=list(plan.statement_features),
        corrections=list(plan.corrections),
        correction_features=list(plan.correction_features),
        features=list(knows),
        knows=_figures(knows.values()),
        backend=plan.backend,
        seconds=seconds,
    )


def fill_answer(response: Any, answer: Answer) -> None:
    response.verdict = answer.verdict
    response.answer = answer.answer
    response.features = list(answer.features)
    response.foil = list(answer.foil)
    response.extra_cost = _figure(answer.extra_cost)
    response.step = answer.step
    response.exact = bool(answer.exact)


def belief_message(change: Change, stamp: Any) -> Any:
    knows = change.belief.knows
    return msg.Belief(
        stamp=stamp,
        person=change.person,
        domain=change.context.domain,
        features=list(knows),
        knows=_figures(knows.values()),
        likeliest=[
            msg.WeightedModel(knows=list(features), weight=weight)
            for features, weight in change.belief.likeliest(LIKELIEST_MODELS)
        ],
        events=change.events,
        event_ids=list(change.event_ids),
    )


def fill_verdict(response: Any, explanation: Explanation) -> None:
    if verdict := explanation.verdict:
        response.failure_rate = msg.FailureRate(**asdict(verdict.rate))
        response.failure_kinds = [
            msg.FailureRate(kind=kind.name, **asdict(kind.rate)) for kind in verdict.kinds
        ]
        response.failures_guessed = verdict.is_guessed
    if gate := explanation.gate:
        response.below_limit = gate.passed
        response.more_episodes = gate.more_episodes or 0


def critical_state_message(example: Example, stamp: Any) -> Any:
    state = msg.CriticalState(
        name=example.name,
        action=example.action,
        action_names=list(example.action_names),
        action_probabilities=_figures(example.action_probabilities),
        score=float(example.score),
        cluster_size=int(example.cluster_size),
        sentence=example.sentence,
        index=int(example.index),
        has_pose=example.pose is not None,
        kind=example.kind,
        observation=_figures(np.ravel(example.observation or ()).tolist()),
        other_action=example.other_action,
        failure_kind=example.failure_kind,
        is_blamed=example.is_blamed,
    )
    if pose := example.pose:
        state.pose.header.stamp = stamp
        state.pose.header.frame_id = pose.frame
        position = state.pose.pose.position
        orientation = state.pose.pose.orientation
        position.x = float(pose.x)
        position.y = float(pose.y)
        orientation.z = math.sin(pose.yaw / 2)
        orientation.w = math.cos(pose.yaw / 2)
    return state


def _step_message(step: Step) -> Any:
    return msg.PlanStep(
        action=step.action,
        name=step.name,
        arguments=step.arguments,
        cost=_figure(step.cost),
        explicability=_figure(step.explicability),
        expectedness=_figure(step.expectedness),
        expected_action=step.expected_action,
        reason=step.reason,
        reason_features=list(step.reason_features),
        named_actions=list(step.named_actions),
        watchers=list(step.watchers),
        knows=_figures((step.knows or {}).values()),
    )


def _figure(value: float | None) -> float:
    """A plain float: an int or a numpy number in a message can abort the process."""
    return math.nan if value is None else float(value)


def _figures(values: Iterable[float]) -> "array[float]":
    return array("d", values)
