"""Each kind of event against values worked out here, and their order."""

import math
import random
import shutil

import numpy as np
import pytest
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.people import event_log, plan_table
from trust_planner.people.claims import claim

HEAT = "avoids_heat"
PASSAGES = "crosses_short_passages"
PRIOR = np.array([0, 0.17, 0.80, 0.03])  # knows nothing, heat, passages, both
SLIP = 0.05
OPTIMAL = [
    *("(move entrance room-c)", "(collect c room-c)", "(move room-c room-d)", "(collect d room-d)"),
    *("(move room-d room-c)", "(move room-c room-a)", "(collect a room-a)"),
    *("(move room-a room-b)", "(collect b room-b)"),
]


def likelihood(planner, state, action):
    expectations = planner.expectations(state)
    return expectations.likelihood[:, expectations.actions.index(action)]


def normalised(weights):
    return weights / weights.sum()


def test_knows_moves_weight_to_the_model_that_agrees(people, rescue):
    people.feedback("ana", "knows", rescue, feature=HEAT, answer=False)
    moved = [0.95 * 0.17, SLIP * 0.17, 0.80 + 0.95 * 0.03, SLIP * 0.03]
    assert people.belief("ana", rescue).weights == pytest.approx(moved)
    assert people.belief("Ana", rescue).weights == pytest.approx(PRIOR)


def test_told_is_a_yes(people, rescue):
    people.feedback("ana", "told", rescue, feature=HEAT)
    moved = [0, 0.17, SLIP * 0.80, 0.03 + 0.95 * 0.80]
    assert people.belief("ana", rescue).weights == pytest.approx(moved)


def test_expected_weighs_by_likelihood_and_revives(people, planner, rescue):
    plan_id = people.follow("ana", planner, OPTIMAL)
    people.feedback("", "expected", plan_id=plan_id, step=1, action="( MOVE entrance  room-d )")
    chance = likelihood(planner, rescue.start, "(move entrance room-d)")
    assert 0 < chance.sum() < 4
    expected = normalised((0.99 * PRIOR + 0.0025) * (0.95 * chance + SLIP / 2))
    assert people.belief("ana", rescue).weights == pytest.approx(expected)
    assert expected[0] > 0


def test_surprise_goes_just_before_its_step(people, planner, rescue):
    plan_id = people.follow("ana", planner, OPTIMAL)
    people.observe(plan_id, 1)
    people.feedback("ana", "surprise", plan_id=plan_id, step=1, surprise=0.7)
    chance = likelihood(planner, rescue.start, OPTIMAL[0])
    fit = 0.95 * (0.7 * (1 - chance) + 0.3 * chance) + SLIP / 2
    before = normalised((0.99 * PRIOR + 0.0025) * fit)
    after = 0.2 * before + 0.8 * normalised(before * chance)
    assert people.belief("ana", rescue).weights == pytest.approx(after)


def test_watching_a_plan_gives_its_knows(people, planner, rescue):
    plan = planner.plan()
    people.watch("ana", planner, plan)
    assert people.belief("ana", rescue).knows == pytest.approx(plan.knows)


def test_only_those_who_watch_learn(people, planner, rescue):
    plan_id = people.follow("ana", planner, OPTIMAL)
    people.observe(plan_id, 1, people=["ben", "cleo", "ben"])
    people.observe(plan_id, 2, unseen=True)
    people.observe(plan_id, 3)
    steps = {
        name: [it.event.step for it in people.history(name, rescue)] for name in people.names()
    }
    assert steps == {"ana": [3], "ben": [1], "cleo": [1]}


def test_any_order_and_repeats_end_in_one_belief(people, planner, rescue, monkeypatch):
    monkeypatch.setattr(event_log, "SNAPSHOT_EVERY", 4)
    # The robot leaves its plan at once, and one step's stamp is earlier than the step before.
    done = ["(move entrance room-d)", "(collect d room-d)", "(move room-d room-c)", OPTIMAL[1]]
    steps = [
        {"step": step, "action": action, "stamp": stamp}
        for step, (action, stamp) in enumerate(zip(done, [10, 30, 20, 40], strict=True), 1)
    ]
    chance = random.Random(1)
    said = [
        {"kind": "knows", "feature": chance.choice([HEAT, PASSAGES]), "answer": n % 3 == 0}
        for n in range(10)
    ] + [{"kind": "surprise", "step": 1 + n % 4, "surprise": chance.random()} for n in range(6)]
    said.append({"kind": "expected", "step": 1, "action": OPTIMAL[0]})
    said = [
        {**it, "id": f"e{n}", "stamp": chance.randint(1, 9) * 5 + 1} for n, it in enumerate(said)
    ]

    def belief_after(person, messages):
        plan_id = people.follow(person, planner, OPTIMAL)
        for message in messages:
            if "kind" in message:
                people.feedback(person, plan_id=plan_id, **message)
            else:
                people.observe(plan_id, **message)
        history = people.history(person, rescue)
        assert len(history) == len(steps + said)
        assert [it.event.step for it in history if it.event.kind == "watched"] == [1, 2, 3, 4]
        assert people.belief(person, rescue).knows == pytest.approx(history[-1].after, abs=1e-12)
        return people.belief(person, rescue).weights

    orderly = belief_after("orderly", sorted(steps + said, key=lambda it: it["stamp"]))
    for trial in range(8):
        messages = steps + said + chance.sample(steps + said, 8)
        chance.shuffle(messages)
        assert belief_after(f"p{trial}", messages) == pytest.approx(orderly, abs=1e-12)


def test_stamps_decide_and_not_arrival(people, rescue):
    people.feedback("ana", "knows", rescue, feature=HEAT, answer="yes", stamp=2)
    people.feedback("ana", "knows", rescue, feature=HEAT, answer="no", stamp=1)
    assert people.belief("ana", rescue).knows[HEAT] == pytest.approx(0.95 + SLIP * SLIP * 0.2)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"kind": ""}, "needs a kind"),
        ({"kind": "know"}, "Did you mean 'knows'"),
        ({"kind": "knows", "feature": HEAT}, "yes or no"),
        ({"kind": "knows", "feature": HEAT, "answer": "perhaps"}, "yes or no"),
        ({"kind": "told", "feature": "avoids_heet"}, "Did you mean 'avoids_heat'"),
        ({"kind": "told", "feature": HEAT, "stamp": 9e9}, "hours ahead"),
        ({"kind": "told", "feature": HEAT, "id": "x" * 257}, "256 characters"),
        ({"kind": "surprise", "step": 1, "surprise": math.nan}, "from 0 to 1"),
        ({"kind": "surprise", "step": 0, "surprise": 1}, "a step from 1"),
        ({"kind": "surprise", "step": 10, "surprise": 1}, "no step 10"),
        ({"kind": "surprise", "step": 1, "surprise": 1, "plan_id": "nil"}, "unknown plan"),
        ({"kind": "expected", "step": 1, "action": "(fly)"}, "nobody can expect"),
    ],
)
def test_bad_feedback_changes_nothing(people, planner, fields, cause):
    plan_id = people.follow("ana", planner, OPTIMAL)
    with pytest.raises(tp.InputError, match=cause):
        people.feedback("ana", **{"plan_id": plan_id, **fields})
    assert people.names() == []


def test_a_step_must_be_possible_and_its_plan_open(people, planner):
    plan_id = people.follow("ana", planner, OPTIMAL)
    with pytest.raises(tp.InputError, match="cannot do"):
        people.observe(plan_id, 1, "(collect a room-a)")
    assert people.names() == []
    with pytest.raises(tp.InputError, match="reached its goal"):
        people.observe(people.watch("ana", planner, OPTIMAL), 10, "(move room-b room-a)")


def test_a_gap_is_filled_at_the_close(tmp_path, planner, rescue):
    with tp.People(tmp_path / "store") as people:
        people.observe(people.follow("ana", planner, OPTIMAL), 3)
        assert people.names() == []
    with tp.People(tmp_path / "store") as people:
        assert [it.event.step for it in people.history("ana", rescue)] == [3]


def test_a_lost_feature_lies_dormant_and_replay_needs_no_pddl(people, planner, rescue, tmp_path):
    folder = shutil.copytree(EXAMPLES / "rescue", tmp_path / "smaller")
    text = (folder / "scenario.yaml").read_text()
    (folder / "scenario.yaml").write_text(text[: text.index(f"  {PASSAGES}:")])
    smaller = tp.load_scenario(folder)
    people.watch("ana", planner, planner.plan())
    learned = people.belief("ana", rescue).knows
    assert people.belief("ana", smaller).knows == pytest.approx({HEAT: learned[HEAT]})
    people.watch("ana", smaller, OPTIMAL)
    now = people.belief("ana", rescue).knows
    assert now[PASSAGES] == pytest.approx(learned[PASSAGES])
    assert now[HEAT] != pytest.approx(learned[HEAT])
    shutil.rmtree(folder)
    people.feedback("ana", "told", rescue, feature=PASSAGES, stamp=1)
    assert people.history("ana", rescue)[0].event.kind == "told"
    assert people.belief("ana", rescue).knows != pytest.approx(now)


def test_an_event_can_come_too_late(people, rescue, monkeypatch):
    monkeypatch.setattr(event_log, "MAX_OVERTAKEN", 2)
    for stamp in (10, 20, 30, 15):
        people.feedback("ana", "told", rescue, feature=HEAT, stamp=stamp)
    with pytest.raises(tp.InputError, match="too late"):
        people.feedback("ana", "told", rescue, feature=HEAT, stamp=12)


def test_previews_give_way_and_plans_under_way_do_not(people, planner, monkeypatch, tmp_path):
    monkeypatch.setattr(plan_table, "MAX_OPEN_PLANS", 2)
    started, preview = (people.follow("ana", planner, OPTIMAL) for _ in range(2))
    people.observe(started, 1)
    newest = people.follow("ana", planner, OPTIMAL)
    with pytest.raises(tp.InputError, match="gave way"):
        people.observe(preview, 1)
    people.observe(started, 2)
    people.observe(newest, 1)
    with (
        claim(tmp_path / "people.sqlite"),
        pytest.raises(tp.InputError, match="2 plans are under way"),
    ):
        people.follow("ana", planner, OPTIMAL)


def test_a_plan_is_watched_from_its_own_start(people, planner, rescue):
    first = planner.plan().actions[0]
    plan = planner.plan(start=rescue.apply(rescue.start, first))
    people.watch("ana", planner, plan)
    assert people.belief("ana", rescue).knows == pytest.approx(plan.knows)
