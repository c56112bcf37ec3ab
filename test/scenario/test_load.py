"""The scenario file."""

import random
import re
import shutil

import pytest
from jsonschema import Draft7Validator
from scenario_kit import changed_example, scenario_of
from shared_files import EXAMPLES, INPUTS

import trust_planner as tp
from trust_planner.scenario.grounding.task import ground
from trust_planner.scenario.load import SCHEMA
from trust_planner.scenario.settings import RANGES

BADGE = "- drop_fact: (badge)"


def figures(path):
    return tp.Planner(tp.load_scenario(path)).plan().to_json() | {"seconds": 0}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("domain.pddl", "domian.pddl", r"scenario.yaml:1: .*domian.pddl: cannot be read"),
        ("features:", "feature:", r"yaml:3: unknown key 'feature'. Did you mean 'features'"),
        ("prior: 0.3", "prior: [0.3", r"scenario.yaml:\d+: is not valid YAML"),
        ("prior: 0.3", "prior: 30", r"yaml:6: .*maximum of 1"),
        ("prior: 0.3", "prior: .nan", r"yaml:6: a prior is a chance"),
        ("tolerance: 1.2", "tolerance: 0.9", r"settings.tolerance"),
        ("tolerance: 1.2", "tolerance: .inf", r"'tolerance' must be a number in \[1, inf\)"),
        ("tolerance", "tolerence", "Did you mean 'tolerance'"),
        ("has_badge:", "rides_lifts:", "'rides_lifts' appears twice"),
        ("action: drive", "action: drve", "yaml:8: unknown action 'drve'. Did you mean 'drive'"),
        ("(not (wet ?to))", "(wet ?to)", r"has no precondition \(wet \?to\). Did you mean '\(not"),
        ("(not (wet ?to))", "(not (wet ?there))", r"unknown parameter '\?there'"),
        ("(badge)", "(wet lab)", r"yaml:14: the problem has no fact \(wet lab\)"),
        ("(badge)", "(tray-free)", "actions change 'tray-free'"),
        (BADGE, "- add_fact: (badge)", r"has the fact \(badge\) already"),
        (BADGE, "- set_value: (= (metres lab mail) 1)", "no value to change"),
        (BADGE, "- action: drive", "changes nothing"),
        (BADGE, "- cost: 3", "needs an 'action'"),
        (
            BADGE,
            "- {action: drive, add_precondition: (not (wet ?to))}",
            "features 'avoids_wet_floors' and 'has_badge' contradict",
        ),
        ("drive to {to}", "drive to {too}", "no parameter 'too'. Did you mean 'to'"),
        ("settings:", "prior: [{knows: [], weight: 1}]\nsettings:", "top-level prior too"),
    ],
)
def test_a_mistake_is_named_with_its_place(old, new, message, tmp_path):
    with pytest.raises(tp.InputError, match=message):
        tp.load_scenario(changed_example(tmp_path, "office", "scenario.yaml", (old, new)))


def test_the_schema_is_valid_and_has_every_setting():
    Draft7Validator.check_schema(SCHEMA)
    assert SCHEMA["properties"]["settings"]["properties"].keys() == RANGES.keys()


def test_files_as_windows_saves_them_give_the_same_plan(tmp_path):
    shutil.copytree(EXAMPLES / "office", tmp_path, dirs_exist_ok=True)
    for name in ("domain.pddl", "problem.pddl", "scenario.yaml"):
        text = (tmp_path / name).read_text()
        text = text.upper() if name.endswith("pddl") else text.replace("(badge)", "( Badge )")
        (tmp_path / name).write_text(f"\n{text}\n\n", encoding="utf-8-sig", newline="\r\n")
    assert figures(tmp_path) == figures(EXAMPLES / "office")


def test_too_many_features_and_aliases_are_refused(tmp_path):
    feature = "  f{}: {{description: x, unaware: [{{drop_fact: (badge)}}]}}\n"
    many = "features:\n" + "".join(map(feature.format, range(253)))
    with pytest.raises(tp.InputError, match="257 features are more than the limit of 256"):
        tp.load_scenario(
            changed_example(tmp_path, "office", "scenario.yaml", ("features:\n", many))
        )
    laughs = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(10))
    (tmp_path / "scenario.yaml").write_text(f"a0: &a0 [x]\n{laughs}")
    with pytest.raises(tp.InputError, match="past the limits for YAML"):
        tp.load_scenario(tmp_path)


def test_an_edit_does_nothing_in_a_problem_without_its_objects():
    scenario = tp.load_scenario(EXAMPLES / "rescue").with_problem(
        """(define (problem small) (:objects hall attic - room cat - valuable) (:goal (saved cat))
        (:init (robot-in hall) (lies-in cat attic) (corridor hall attic)
        (= (effort hall attic) 2)))"""
    )
    plan = tp.Planner(scenario).plan()
    assert plan.explicability == pytest.approx(1)
    assert plan.knows == pytest.approx(scenario.prior.knows)


def test_a_person_may_believe_in_a_way_that_is_not_there(tmp_path):
    edits = "- add_fact: (hall lobby lab)\n      - set_value: (= (metres lobby lab) 1)"
    planner = tp.Planner(
        tp.load_scenario(changed_example(tmp_path, "office", "scenario.yaml", (BADGE, edits)))
    )
    expected = planner.expectations(planner.start)
    column = expected.likelihood[:, expected.actions.index("(drive lobby lab)")]
    assert "(drive lobby lab)" not in expected.applicable
    assert column[-1] == 0 < column[-3]


def test_the_world_and_the_goal_can_change():
    scenario = tp.load_scenario(EXAMPLES / "office")
    there = scenario.apply(scenario.start, "( Drive LOBBY atrium )")
    assert scenario.changed(there).key == scenario.key
    changed = scenario.changed(
        there, "(robot-at lab)", ["(= (metres atrium lab) 50)"], ["(wet kitchen)"]
    )
    assert changed.key != scenario.key
    assert tp.Planner(changed).plan(strategy="optimal").cost == 3 + 2.5 + 2
    with pytest.raises(tp.InputError, match=r"it needs \(not \(wet kitchen\)\)"):
        scenario.apply(scenario.start, "(drive lobby kitchen)")


def test_each_difference_of_a_human_domain_is_a_feature(tmp_path):
    robot = """(:predicates (at ?x) (way ?x ?y) (dry ?x))
        (:action go :parameters (?a ?b) :precondition (and (at ?a) (way ?a ?b) (dry ?b))
          :effect (and (not (at ?a)) (at ?b)))
        (:action jump :parameters (?a) :precondition (dry ?a) :effect (dry ?a))"""
    human = robot.replace(" (dry ?b)", "").replace("jump", "fly").replace("?b", "?to")
    (tmp_path / "human.pddl").write_text(f"(define (domain other) {human})")
    problem = """(:objects a b c d e) (:goal (at e)) (:init (at a) (dry c) (dry d) (dry e)
        (way a b) (way b e) (way a c) (way c d) (way d e))"""
    scenario = scenario_of(tmp_path, robot, problem, "human_domain: human.pddl")
    assert {feature.name: feature.description for feature in scenario.features} == {
        "go_needs_dry_b": "To go, I need 'dry b'.",
        "can_jump": "I can jump.",
        "cannot_fly": "I cannot fly.",
    }
    knows = tp.Planner(scenario).plan().knows
    assert knows == pytest.approx({"go_needs_dry_b": 0.75, "can_jump": 0.5, "cannot_fly": 0.5})


@pytest.mark.parametrize("example", ["office", "porter", "patrol"])
def test_mutated_files_give_a_plan_or_our_own_error(example, tmp_path):
    shutil.copytree(EXAMPLES / example, tmp_path, dirs_exist_ok=True)
    draw = random.Random(0)
    outcomes = set()
    odd = [
        "(",
        ")",
        "()",
        "-",
        "?",
        "-1",
        "1e999",
        "nan",
        "and",
        "not",
        "=",
        ":",
        "[",
        "*a",
        "\0",
        "null",
    ]
    for _ in range(400):
        path = tmp_path / draw.choice(["domain.pddl", "problem.pddl", "scenario.yaml"])
        whole = path.read_text()
        pattern = draw.choice([r"(\([^()]*\))", r"([\w?.:-]+)", r"([\w?.:-]+)", r"(.+)"])
        parts = re.split(pattern, whole)
        parts[draw.randrange(1, len(parts), 2)] = draw.choice(
            ["", draw.choice(odd), *draw.sample(parts[1::2], 2)]
        )
        path.write_text("".join(parts))
        try:
            outcomes.add(type(tp.Planner(tp.load_scenario(tmp_path)).plan(time_limit=2)))
        except tp.TrustPlannerError as error:
            outcomes.add(type(error))
        path.write_text(whole)
    assert {tp.Plan, tp.InputError, tp.NoPlanError} <= outcomes


def test_a_changed_world_grounds_only_what_it_touches():
    def described(task):
        def literals(own):
            return sorted((task.facts[it >> 1], it & 1) for it in own)

        return [
            (it.action, it.models, literals(it.preconditions), it.updates, it.cost)
            for it in task.operators
        ], literals(task.goal[1])

    site = tp.load_scenario(EXAMPLES / "hospital")
    first = ground(site.models, site.operator_cache)
    for changed in (
        site.changed(goal="(or (delivered kit) (delivered meal))"),
        site.changed(add_facts=["(shut s1 sw1)", "(= (battery) 9)", "(= (metres w1 nw1) 3)"]),
        site.with_news("It is wet.", add_facts=["(wet n1)"], drop_facts=["(hall w2 nw2)"]),
        site,
    ):
        task = ground(changed.models, changed.operator_cache)
        assert described(task)[0] == described(ground(changed.models))[0]
        assert len({*map(id, task.operators)} & {*map(id, first.operators)}) > 0.9 * len(
            first.operators
        )
    assert described(task) == described(first)


def test_differences_with_the_same_words_get_distinct_names():
    scenario = tp.load_scenario(INPUTS / "colliding-feature-names")
    assert len(set(scenario.prior.features)) == 4
