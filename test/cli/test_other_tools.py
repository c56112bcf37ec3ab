"""Files as PlanSys2, other planners and map savers write them."""

import json
import shutil
from pathlib import Path

import pytest

from trust_planner import Planner, load_scenario
from trust_planner.cli.main import main
from trust_planner.errors import InputError
from trust_planner.interop.plan_files import read_plan

INPUTS = Path(__file__).parents[1] / "inputs"
SCRIPT = INPUTS / "terminal-commands"


@pytest.mark.parametrize(
    ("folder", "words", "cost"),
    [
        ("terminal-commands", "plan domain.pddl commands", 8),
        ("two-domain-files", "plan scenario.yaml", 2),
        ("ff-plan", "score domain.pddl problem.pddl plan.txt", 2),
        ("popf-log", "score domain.pddl problem.pddl plan.txt", 8),
        ("terminal-set-function", "plan domain.pddl commands", 12.5),
        ("popf-progress-line", "score domain.pddl commands popf.log", 12.5),
    ],
)
def test_they_plan_and_score(folder, words, cost, monkeypatch, capsys):
    monkeypatch.chdir(INPUTS / folder)
    assert main([*words.split(), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["cost"] == cost


@pytest.mark.parametrize(
    "log",
    [
        "ff: parsing\nff: found legal plan as follows\n\nstep 0: GO A B\n 1: GO B C\n"
        " 2: REACH-GOAL\n\ntime spent: 0.00 seconds\n   0.00 seconds total time\n",
        "; Plan found with metric 9\n0.0: (go a c) [9]\n * All goal deadlines now no later\n"
        ";;;; Solution Found\n; Cost: 2\n0.000: (go a b) [1.0]\n1.001: (go b c) [1.0]\n",
        "[t=0.1s, 10 KB] Solution found!\n[t=0.1s, 10 KB] Actual search time: 0s\n"
        "go a b (1)\ngo b c (1)\n[t=0.1s, 10 KB] Plan length: 2 step(s).\nSolution found.\n",
        "Plan computed:\n Time: (ACTION) [action Duration; action Cost]\n"
        " 0.0000: (GO A B) [D:1.00; C:1.00]\n 1.0000: (GO B C) [D:1.00; C:1.00]\n",
    ],
    ids=["ff", "optic", "fast-downward", "lpg"],
)
def test_a_log_gives_its_last_plan(log, tmp_path):
    (tmp_path / "log").write_text(log)
    assert read_plan(tmp_path / "log") == ["(go a b)", "(go b c)"]


def test_a_broken_step_in_a_log_is_not_skipped(tmp_path):
    (tmp_path / "log").write_text(";;;; Solution Found\n0: (go a b)\n1: (go b\n2: (go c d)\n")
    with pytest.raises(InputError, match="log:3"):
        read_plan(tmp_path / "log")


@pytest.mark.parametrize(
    "log",
    [
        "b (2.000 | 1.000)b (1.000 | 2.001)(G); Plan found with metric 2\n0: (go a b) [1]\n"
        "1: (go b c) [1]\n\n * All goal deadlines now no later than 2.001\n",
        "\x1b[01;34mNo analytic limits found\x1b[00m\n\x1b[00m;;;; Solution Found\n0: (go a b)\n"
        "1: (go b c)\n;;;; Solution Found\n",
        "Found new plan:\n0.0: (go a c) [9.0]\nRescheduled Plan:\n"
        "0.0: (go a b) [1]\n1: (go b c) [1]",
        "plan: \n0\t(go a b)\t5\n5.001\t(go b c)\t5\n",
    ],
    ids=["OPTIC's progress", "colours", "TFD", "an older terminal"],
)
def test_more_planners_logs(log, tmp_path):
    (tmp_path / "log").write_text(log)
    assert read_plan(tmp_path / "log") == ["(go a b)", "(go b c)"]


def test_a_log_that_is_cut_in_its_last_step_is_refused(tmp_path):
    (tmp_path / "log").write_text(";;;; Solution Found\n0: (go a b)\n1: (go b")
    with pytest.raises(InputError, match="log:3"):
        read_plan(tmp_path / "log")


@pytest.mark.parametrize(
    ("command", "cost"),
    [
        ("set function (metres gate yard 7)", 7),
        ("set function (= (metres gate yard) 7)", 7),
        ("SET function (metres gate yard)7.5", 7.5),
        ("quit\nset function (= (metres gate yard) 7)", 12.5),
    ],
)
def test_every_way_of_setting_a_function(command, cost, tmp_path):
    folder = INPUTS / "terminal-set-function"
    (tmp_path / "commands").write_text(f"{(folder / 'commands').read_text()}\n{command}")
    assert Planner(load_scenario(folder / "domain.pddl", tmp_path / "commands")).plan().cost == cost


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run\nset goal (and (parked tug shed))", "comes after `run`"),
        ("source more", "Put that file's commands"),
        ("set function (metres gate yard)", "the value is missing"),
    ],
)
def test_a_command_that_cannot_be_followed_is_not_skipped(command, message, tmp_path):
    (tmp_path / "commands").write_text(f"{(SCRIPT / 'commands').read_text()}\n{command}")
    with pytest.raises(InputError, match=message):
        load_scenario(SCRIPT / "domain.pddl", tmp_path / "commands")


def test_later_commands_undo_earlier_ones(tmp_path):
    more = "# no pond\r\nREMOVE instance pond\r\nset goal (parked tug shed)\r\nget plan\r\n"
    (script := tmp_path / "commands").write_text((SCRIPT / "commands").read_text() + more)
    scenario = load_scenario(SCRIPT / "domain.pddl", script)
    assert scenario.problem.facts == {("parked", "tug", "shed")}
    assert scenario.is_goal(scenario.start)
    script.write_text("set instance tug cart\nset predicate (parked tug shd)\nset goal (and)")
    with pytest.raises(InputError, match=r"commands:2: .*shd"):
        load_scenario(SCRIPT / "domain.pddl", script)


def test_maps(tmp_path, capsys):
    folder = shutil.copytree(INPUTS / "nan-yaw", tmp_path / "map")
    words = ["explain", str(folder / "map.yaml"), "--goal", "1", "1.5", "--json"]
    assert main(words) == 0
    assert "1112" in capsys.readouterr().out
    text = (folder / "map.yaml").read_text()
    (folder / "map.yaml").write_text(text.replace("room.pgm", "/gone/maps/room.pgm"))
    assert main(words) == 2
    assert "room.pgm beside" in capsys.readouterr().err
