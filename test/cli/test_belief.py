import json
import subprocess
import sys

import pytest
from PIL import Image
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.cli.main import main

RESCUE = str(EXAMPLES / "rescue/scenario.yaml")
ODD_NAME = "$ana_{ & <b>"


@pytest.fixture
def belief(tmp_path, capsys):
    """Runs a verb on one store, checks its exit status, and returns what it printed."""

    def run(*words, status=0):
        assert main(["belief", *map(str, words), "--store", str(tmp_path / "store")]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


@pytest.fixture
def plan():
    return tp.Planner(tp.load_scenario(RESCUE)).plan()


@pytest.fixture
def plan_id(belief, plan, tmp_path):
    (file := tmp_path / "plan.txt").write_text("\n".join(plan.actions))
    watched = belief("watch", ODD_NAME, "--scenario", RESCUE, "--plan", file, "--json")
    return json.loads(watched)["plan_id"]


def test_watch_then_show(belief, plan, plan_id):
    shown = json.loads(belief("show", "--person", ODD_NAME, "--json"))["domains"]["rescue"]
    assert (shown["events"], shown["knows"]) == (8, pytest.approx(plan.knows))
    assert "avoids_heat             0.98" in belief("show")
    assert "avoids_heat             0.20" in belief("show", "stranger", "--scenario", RESCUE)


def test_all_four_kinds_reach_the_history(belief, plan_id, tmp_path):
    say = ("feedback", ODD_NAME, "--kind")
    feature = ("--feature", "avoids_heat")
    belief(*say, "knows", "--scenario", RESCUE, *feature, "--answer", "No")
    belief(*say, "told", "--plan-id", plan_id, *feature)
    step = "--plan-id", plan_id, "--step", 1
    belief(*say, "expected", *step, "--action", "(move entrance room-d)")
    belief(*say, "surprise", *step, "--surprise", 0.9)
    events = json.loads(belief("history", ODD_NAME, "--json"))["events"]
    kinds = ["expected", "surprise", *["watched"] * 8, "knows", "told"]
    assert [event["kind"] for event in events] == kinds
    text = belief("history", ODD_NAME, "--last", 2, "--picture", tmp_path / "learning.png")
    assert "10 earlier events" in text
    assert "was told avoids_heat" in text
    assert Image.open(tmp_path / "learning.png").size == (1200, 600)


def test_export_and_forget(belief, plan_id):
    assert json.loads(belief("export", ODD_NAME))["plans"][0]["id"] == plan_id
    assert len(belief("export", ODD_NAME, "--format", "csv").splitlines()) == 1 + 8
    assert "Erased 9" in belief("forget", ODD_NAME)
    assert "holds nobody" in belief("show")
    assert "holds no event" in belief("export", ODD_NAME, status=2)


def test_mistakes_are_named(belief):
    assert "does not exist" in belief("show", status=2)
    assert "does not exist" in belief("forget", "ana", status=2)
    assert "name the person" in belief("forget", status=2)
    told = "feedback", "ana", "--kind", "told", "--feature", "avoids_heat"
    assert "needs a scenario or a plan" in belief(*told, status=2)
    belief(*told, "--scenario", RESCUE)
    assert "Did you mean 'ana'" in belief("history", "Ana", status=2)
    assert "Did you mean 'rescue'" in belief("history", "ana", "--domain", "resque", status=2)


@pytest.mark.parametrize("command", ["belief", "serve", "demo"])
def test_help_imports_nothing_heavy(command):
    words = [sys.executable, "-X", "importtime", "-m", "trust_planner", command, "--help"]
    imports = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    assert not any(name in imports for name in ("numpy", "rclpy", "yaml"))
