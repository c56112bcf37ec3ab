"""Spoken plans for people who see only a part of the errand."""

import json

import pytest
from scenario_kit import office_with_posts
from shared_files import EXAMPLES, SHARED, needs_shared

import trust_planner as tp
from trust_planner.cli.main import main


@pytest.fixture
def office(tmp_path):
    return tp.load_scenario(office_with_posts(tmp_path))


@needs_shared
@pytest.mark.parametrize("case", ["carpet", "floor", "office"])
def test_the_command_gives_the_known_answers(case, capsys):
    folder = SHARED / "cases" / case
    known = json.loads((folder / "corridor.json").read_text())
    assert main(["plan", str(folder / "corridor.yaml"), "--strategy", "spoken", "--json"]) == 0
    plan = json.loads(capsys.readouterr().out)
    words = {reason["step"]: reason["features"] for reason in plan["reasons"]}
    assert plan["exact"]
    assert (plan["actions"], plan["step_watchers"]) == (known["actions"], known["step_watchers"])
    assert words == {step: said for step, said in enumerate(known["step_words"], 1) if said}
    for name in ("cost", "loss", "step_expectedness"):
        assert plan[name] == pytest.approx(known[name], abs=1e-6)
    for post, knows in known["knows"].items():
        assert plan["watchers_know"][post] == pytest.approx(knows, abs=1e-6)


def test_a_reason_gives_the_next_stop_and_what_the_hearer_is_about_to_see(office):
    plan = tp.Planner(office).plan(strategy="spoken")
    assert plan.steps[0].watchers == ("porter",)
    assert plan.steps[0].reason == (
        "I am going to the lab, but not through the kitchen. I do not drive on wet floors."
    )
    assert plan.corrections == ()


def test_the_published_strategies_ignore_moves_and_posts(office):
    without = tp.Planner(tp.load_scenario(EXAMPLES / "office"))
    for strategy in ("optimal", "explicable", "active"):
        assert (
            tp.Planner(office).plan(strategy=strategy).steps == without.plan(None, strategy).steps
        )


def test_a_named_person_sees_every_step_and_an_empty_list_is_nobody(office):
    planner = tp.Planner(office)
    plan = planner.plan({"ana": office.prior}, "spoken")
    assert all("ana" in step.watchers for step in plan.steps)
    assert not any(step.reason for step in planner.plan([], "spoken").steps)
    with pytest.raises(tp.InputError, match=r"unknown post 'portier'.*porter"):
        planner.plan(strategy="spoken", posts={"portier": office.prior})


def test_the_limit_on_sentences_holds_for_the_whole_errand(office):
    plan = tp.Planner(office).plan(strategy="spoken", max_statements=1)
    assert sum(len(step.reason_features) for step in plan.steps) == 1


def test_another_errand_reuses_the_tables_of_its_stops(office):
    def work(scenario):
        planner = tp.Planner(scenario)
        deadline = planner.deadline(30)
        planner.deadline = lambda _: deadline
        planner.plan(strategy="spoken")
        return deadline.steps

    errand = office.changed(goal="(parcel-at samples mail)")
    cold = work(tp.load_scenario(office.files[0]).changed(goal="(parcel-at samples mail)"))
    work(office)
    assert work(errand) < cold


def test_the_store_follows_a_plan_as_the_planner_foresaw(office, tmp_path):
    planner = tp.Planner(office)
    plan = planner.plan({"ana": office.prior}, "spoken")
    with tp.People(tmp_path / "people.sqlite") as people:
        plan_id = people.follow("ana", planner, plan)
        for number, step in enumerate(plan.steps, 1):
            for feature in step.reason_features:
                for watcher in step.watchers:
                    people.feedback(watcher, "told", office, feature=feature)
            people.observe(plan_id, number)
    with tp.People(tmp_path / "people.sqlite") as people:
        for watcher, belief in zip(plan.watchers, plan.beliefs_after, strict=True):
            assert people.belief(watcher, office).knows == pytest.approx(belief.knows, abs=1e-9)
        again = planner.plan(strategy="spoken", posts=people.posts(office))
    assert not any(step.reason for step in again.steps)


def test_a_step_off_the_plan_and_any_expected_action_are_taken(office, tmp_path):
    planner = tp.Planner(office)
    with tp.People(tmp_path / "people.sqlite") as people:
        plan_id = people.follow([], planner, planner.plan(strategy="spoken"))
        people.observe(plan_id, 1, "(drive lobby mail)")
        people.feedback(
            "porter", "expected", plan_id=plan_id, step=1, action="(drive lobby atrium)"
        )
        people.observe(plan_id, 2, "(load letters mail)")
        people.observe(plan_id, 3, "(drive mail lobby)")
        people.feedback("ana", "expected", plan_id=plan_id, step=2, action="(load letters mail)")
        assert [moment.event.step for moment in people.history("porter", office)] == [1, 1, 3]
        assert people.history("chemist", office) == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[drive,", "[drve,", r"scenario.yaml:\d+: unknown action 'drve'.*drive"),
        ("[lobby]", "[loby]", r"unknown object 'loby'.*lobby"),
        ("has_badge: 0.6", "badge: 0.6", r"unknown feature 'badge'"),
        ("has_badge: 0.6", "has_badge: 6", r"a chance from 0 to 1"),
        ("moves: [drive, pass-door, ride-lift]\n", "", r"posts need `moves`"),
        ("tolerance: 1.2", "sentences_at_once: 0", r"sentences_at_once"),
    ],
)
def test_a_mistake_in_the_site_is_named(old, new, message, tmp_path):
    with pytest.raises(tp.InputError, match=message):
        tp.load_scenario(office_with_posts(tmp_path, (old, new)))


def test_someone_who_stays_where_they_were_met_sees_only_the_steps_there():
    scenario = tp.load_scenario(EXAMPLES / "care-home")
    planner = tp.Planner(scenario)
    plan = planner.plan({"bo": scenario.prior}, "spoken", met_at="dock")
    assert ["bo" in step.watchers for step in plan.steps[:3]] == [True, False, False]
    with pytest.raises(tp.InputError, match="unknown place 'dok'"):
        planner.plan({"bo": scenario.prior}, "spoken", met_at="dok")


def test_check_judges_a_feature_over_all_stops_and_suggests_moves():
    home = tp.load_scenario(EXAMPLES / "care-home").changed(goal="(at sw0)")
    checkup = tp.check_scenario(tp.Planner(home))
    assert checkup.features["chapel"].changes_expectations  # it lies upstairs, far from this goal
    assert not checkup.features["slow_charge"].bears_on_moves
    assert checkup.features["wet"].bears_on_moves
    assert checkup.features["wet"].changes_expectations is False  # no floor is wet today
    rescue = tp.Planner(tp.load_scenario(EXAMPLES / "rescue"))
    assert tp.check_scenario(rescue).suggested_moves == ["move"]
