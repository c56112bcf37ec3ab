"""Every figure, on seeded random tasks, against an enumerator that lists every plan."""

import math
import os
import random
from itertools import chain

import pytest
from naive import TooManyPlansError
from random_tasks import RandomTask
from unified_planning.engines import SequentialPlanValidator, ValidationResultStatus
from unified_planning.io import PDDLReader

import trust_planner as tp
from trust_planner.planning.expectations import exact
from trust_planner.planning.expectations.counting import Counting
from trust_planner.planning.search import beam

BATCHES = int(os.environ.get("TRUST_PLANNER_RANDOM_BATCHES", 4))


def cases(batch, folder, count=60, numbers=False):
    """Yield the tasks of a batch whose plans the enumerator can list."""
    listed = 0
    for seed in range(batch * count, (batch + 1) * count):
        task = RandomTask(seed, numbers)
        scenario = tp.load_scenario(task.write(folder))
        try:
            naive = task.naive()
            for plan in naive.space():
                naive.score(plan, scenario.prior.weights)
        except TooManyPlansError:
            continue
        listed += 1
        yield seed, naive, scenario
    assert listed > (0.7 if numbers else 0.8) * count  # more numeric tasks have too many plans


def check_strategies(seed, naive, scenario):
    planner = tp.Planner(scenario)
    prior = list(scenario.prior.weights)
    if naive.least == math.inf:
        with pytest.raises(tp.NoPlanError, match="no plan exists"):
            planner.plan()
        return
    for strategy in ("optimal", "explicable", "active"):
        plan = planner.plan(strategy=strategy, max_statements=seed % 3)
        _, told, actions = naive.best(strategy, prior, seed % 3)
        assert (plan.statement_features, plan.actions) == (
            tuple(f"k{n}" for n in told),
            list(actions),
        ), seed
        assert (plan.exact, plan.gap) == (True, 0)
        found = plan.to_json() | {"belief": list(plan.belief_after.weights)}
        for name, value in naive.score(actions, naive.told(prior, told)).items():
            assert found[name] == pytest.approx(value, abs=1e-8), (seed, name)
    check_spoken(seed, naive, planner)


def check_spoken(seed, naive, planner):
    draw = random.Random(seed)
    names = planner.scenario.prior.features
    if len(naive.space()) > 60:
        return
    others = [{it: draw.choice([0, 0.1, 0.5, 0.95]) for it in names} for _ in range(seed % 3)]
    beliefs = [planner.scenario.prior, *map(tp.Belief.from_chances, others)]
    most = seed // 3 % 3
    weights = [list(belief.weights) for belief in beliefs]
    given = draw.choice(naive.space())
    for plan, among in (
        (planner.plan(beliefs, "spoken", max_statements=most), None),
        (planner.score(given, beliefs, strategy="spoken", max_statements=most), [given]),
    ):
        loss, winners = naive.spoken(weights, most, among)
        words = tuple(tuple(map(names.index, step.reason_features)) for step in plan.steps)
        assert (plan.exact, plan.loss) == (True, pytest.approx(loss, abs=1e-8)), seed
        assert (tuple(plan.actions), words) in winners, seed


def differs(naive, action, bit):
    """Whether the feature alone changes the action, between some two models."""
    own = [model.actions.get(action) for model in naive.models]
    return any(own[model] != own[model ^ 1 << bit] for model in range(len(own)))


@pytest.mark.parametrize("numbers", [False, True])
@pytest.mark.parametrize("batch", range(BATCHES))
def test_every_figure_matches(batch, numbers, tmp_path):
    for case in cases(batch, tmp_path, numbers=numbers):
        check_strategies(*case)


@pytest.mark.parametrize("batch", range(BATCHES, BATCHES + BATCHES // 2))
def test_the_paths_of_large_tasks_give_the_same(batch, tmp_path, monkeypatch):
    """Pattern databases, lazy likelihoods and merging by likeness, which small tasks never need."""
    monkeypatch.setattr("trust_planner.planning.expectations.table_cache._FIRST_LEVEL", 1)
    monkeypatch.setattr("trust_planner.planning.expectations.abstractions.PATTERN_LIMITS", (0, 8))
    monkeypatch.setattr(Counting, "eager_below", 0)
    monkeypatch.setattr(beam, "_FIRST_WIDTH", 1)
    monkeypatch.setattr(beam, "_WIDTH_WORTH_BISIMULATION", batch % 2)
    monkeypatch.setattr(beam, "_FEW_FEATURES", 0)
    monkeypatch.setattr(exact, "_FEW_FEATURES", 0)
    monkeypatch.setattr(exact, "_SPLIT_AT_ONCE", 1)
    for case in chain(cases(batch, tmp_path), cases(batch, tmp_path, numbers=True)):
        check_strategies(*case)


@pytest.mark.parametrize("numbers", [False, True])
def test_a_sentence_names_an_action_that_its_feature_changes(numbers, tmp_path):
    named = 0
    for seed, naive, scenario in cases(0, tmp_path, 40 * BATCHES, numbers):
        plans = tp.Planner(scenario).compare().values() if naive.least < math.inf else ()
        for step in (step for plan in plans for step in plan.steps):
            for feature, action in zip(step.reason_features, step.named_actions, strict=True):
                if action:
                    assert differs(naive, action, int(feature[1:])), seed
                    assert scenario.say(action) in step.reason
                    named += 1
    assert named > 10


def test_the_gap_covers_the_optimum_when_the_search_is_cut_short(tmp_path, monkeypatch):
    monkeypatch.setattr(beam, "_FIRST_WIDTH", 1)
    short = 0
    for _, naive, scenario in cases(0, tmp_path, 60 * BATCHES):
        if naive.least < math.inf:
            early = []
            tp.Planner(scenario).plan(on_progress=early.append)
            prior = list(scenario.prior.weights)
            best = naive.best("active", prior)[0]
            for plan in early:
                assert not plan.exact
                truth = naive.score(tuple(plan.actions), prior)["objective"]
                assert plan.gap is None or best <= truth + plan.gap + 1e-8
                if plan.quality == "bounded":
                    assert plan.objective - 1e-8 <= best <= plan.objective + plan.gap + 1e-8
                    short += plan.objective < best - 1e-6
    assert short > 0


@pytest.mark.parametrize("numbers", [False, True])
def test_unified_planning_finds_the_plans_valid(numbers, tmp_path):
    checked = 0
    for _, naive, scenario in cases(0, tmp_path, 30, numbers):
        if 0 < naive.least < math.inf:
            reader = PDDLReader()
            problem = reader.parse_problem(*(str(file) for file in scenario.files[1:]))
            validator = SequentialPlanValidator()
            validator.skip_checks = True
            for plan in tp.Planner(scenario).compare().values():
                steps = reader.parse_plan_string(problem, "\n".join(plan.actions))
                assert validator.validate(problem, steps).status == ValidationResultStatus.VALID
                checked += 1
    assert checked > 30


def against_the_rival(naive, state, action, chances):
    """The tellings that rule out the most expected action, if the robot's model is against it."""
    untold = chances[()]
    rival = min(name for name in untold if untold[name] >= max(untold.values()) - 1e-9)
    if naive.models[-1].likelihood(state, rival) > untold[rival] - 0.05:
        return []
    return [told for told, it in chances.items() if told and it[rival] < max(it[action], 0.1)]


def test_each_reason_makes_its_step_the_most_expected_with_the_fewest_features(tmp_path):
    reasons = 0
    for _, naive, scenario in cases(0, tmp_path, 60 * BATCHES):
        if naive.least == math.inf:
            continue
        plan = tp.Planner(scenario).plan(strategy="optimal")
        prior = list(scenario.prior.weights)
        states = naive.states(tuple(plan.actions))
        for number, step in enumerate(plan.steps):
            before = naive.score(tuple(plan.actions[:number]), prior)["belief"]
            state = states[number]
            count = len(scenario.features)
            rivals = {name for model in naive.models for name in model.steps(state)}
            enough = []
            chances = {}
            for told in ([b for b in range(count) if bits >> b & 1] for bits in range(2**count)):
                belief = naive.told(before, told)
                chance = {
                    name: sum(
                        b * m.likelihood(state, name)
                        for b, m in zip(belief, naive.models, strict=True)
                    )
                    for name in rivals
                }
                chances[names := tuple(f"k{bit}" for bit in told)] = chance
                if chance[step.action] > max(0, max(chance.values()) - 1e-9):
                    enough.append(names)
            assert bool(step.reason) == (step.expectedness < 0.5 and () not in enough)
            if step.reason:
                enough = enough or against_the_rival(naive, state, step.action, chances)
                assert step.reason_features == min(enough, key=lambda s: (len(s), s), default=())
                reasons += bool(step.reason_features)
    assert reasons > 10
