"""plan, compare, score and check."""

import json
import subprocess
import sys

import pytest
from browser import needs_chromium, rendered
from scenario_kit import changed_example
from shared_files import EXAMPLES, SHARED, needs_shared

from trust_planner import People, load_scenario
from trust_planner.cli.main import COMMANDS, main

OFFICE = EXAMPLES / "office"


@pytest.fixture
def run(capsys):
    def call(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return call


@needs_shared
@pytest.mark.parametrize("case", ["rescue", "office", "porter", "gripper", "blocks"])
def test_compare_matches_the_known_answers(case, run):
    folder = SHARED / "cases" / case
    found = json.loads(run("compare", folder / "scenario.yaml", "--json")[1])
    expected = json.loads((folder / "expected.json").read_text())
    assert list(found) == ["optimal", "explicable", "active", "spoken"]
    spoken = json.loads((folder / "spoken.json").read_text())["alone"]
    assert found.pop("spoken")["loss"] == pytest.approx(spoken["loss"], abs=1e-6)
    for strategy, plan in found.items():
        assert plan["exact"]
        assert plan["actions"] == expected[strategy].pop("actions")
        for key, value in expected[strategy].items():
            assert plan[key] == pytest.approx(value, abs=1e-6), (strategy, key)


def test_a_plan_reads_as_words(run):
    status, out, err = run("plan", OFFICE)
    assert (status, err) == (0, "")
    assert '"You may expect me to drive to the kitchen. I do not drive on wet floors."' in out
    assert "Cost 22, explicability 0.834, objective 0.322 (exact" in out


@pytest.mark.parametrize("form", ["ipc", "plansys2"])
def test_a_written_plan_scores_as_it_was_planned(form, run, tmp_path):
    (tmp_path / "plan").write_text(run("plan", OFFICE, "--format", form)[1].upper())
    scored = json.loads(run("score", OFFICE, tmp_path / "plan", "--json")[1])
    assert scored | {"seconds": 0} == json.loads(run("plan", OFFICE, "--json")[1]) | {"seconds": 0}


def test_a_plan_that_nobody_expects_is_scored_too(run, tmp_path):
    steps = run("plan", EXAMPLES / "porter", "--format", "ipc")[1]
    (tmp_path / "plan").write_text(f"(lamp-up)\n{steps}(lamp-down)")
    scored = json.loads(run("score", EXAMPLES / "porter", tmp_path / "plan", "--json")[1])
    assert scored["static_explicability"] == scored["step_explicability"][0] == 0
    assert scored["step_explicability"][-1] == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(drive lobby kitchen)", "step 1: the robot cannot do (drive lobby kitchen)"),
        ("(drive lobby atrium)", "has not reached the goal"),
        ("\n; first\ndrive lobby atrium", "plan:3: expected one step"),
    ],
)
def test_a_wrong_plan_is_refused(text, message, run, tmp_path):
    (tmp_path / "plan").write_text(text)
    status, out, err = run("score", OFFICE, tmp_path / "plan")
    assert (status, out) == (2, "")
    assert message in err


def test_a_bare_domain_and_problem_and_settings(run):
    files = OFFICE / "domain.pddl", OFFICE / "problem.pddl"
    plan = json.loads(run("plan", *files, "--set", "tolerance=1", "--json")[1])
    assert (plan["cost"], plan["knows"]) == (21.5, {})
    assert "0 features, 1 model" in run("check", *files)[1]
    assert run("plan", *files, "--set", "tolerance=0")[0] == 2


def test_no_plan_is_status_one_and_a_missing_file_two(run, tmp_path):
    path = changed_example(tmp_path, "office", "problem.pddl", ("(wet kitchen)", "(wet lab)"))
    for command in ("plan", "compare", "check"):
        status, out, err = run(command, path)
        assert (status, out, err.count("\n")) == (1, "", 1)
        assert "needs (not (wet lab))" in err
    assert run("plan", tmp_path / "absent.yaml")[0] == 2


@needs_chromium
def test_the_report_opens_and_shows_a_script_as_text(run, tmp_path):
    script = "<script>document.title='taken'</script>"
    changes = ("I do not drive on wet floors.", script), ("has_badge", "$\\has_badge$")
    path = changed_example(tmp_path, "office", "scenario.yaml", *changes)
    assert run("plan", path, "--report", tmp_path / "plan.html")[0] == 0
    page = rendered(tmp_path / "plan.html", tmp_path)
    assert "<script" not in page
    assert "&lt;script&gt;document.title='taken'&lt;/script&gt;" in page
    assert (page.count("<section"), page.count("<img"), page.count("http")) == (4, 3, 1)
    assert "The optimal plan costs 0.5 less" in page
    assert 'class="differs"' in page
    assert "as in every plan</summary>" in page


def test_several_people_are_planned_for_scored_and_answered(run, tmp_path):
    office = load_scenario(OFFICE)
    store = tmp_path / "people.sqlite"
    with People(store) as people:
        for feature in office.prior.features:
            people.feedback("expert", "told", office, feature=feature)
    expert = "--strategy", "spoken", "--store", store, "--person", "expert"
    assert json.loads(run("plan", OFFICE, *expert, "--json")[1])["reasons"] == []
    both = *expert, "--person", "novice"
    plan = json.loads(run("plan", OFFICE, *both, "--json")[1])
    assert plan["reasons"]
    assert "The 2 watchers know" in run("plan", OFFICE, *both)[1]
    (tmp_path / "plan").write_text("\n".join(plan["actions"]))
    scored = json.loads(run("score", OFFICE, tmp_path / "plan", *both, "--json")[1])
    assert (scored["reasons"], scored["loss"]) == (plan["reasons"], pytest.approx(plan["loss"]))
    answer = json.loads(run("why", OFFICE, *both, "--about", "kitchen", "--json")[1])
    assert (answer["verdict"], answer["features"]) == ("cannot", ["avoids_wet_floors"])
    assert run("why", OFFICE, "--about", "nothing")[0] == 2


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_imports_nothing_heavy(command):
    words = [sys.executable, "-X", "importtime", "-m", "trust_planner", *command.split(), "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"numpy", "numba", "sklearn", "unified_planning", "rclpy", "matplotlib"}
