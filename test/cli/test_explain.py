import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from shared_files import EXAMPLES, INPUTS, ROOT

from trust_planner import explain_policy, load_policy
from trust_planner.cli.main import main

WORLDS = EXAMPLES / "grids" / "worlds.yaml"


def explain(capsys, *words):
    status = main(["explain", *map(str, words)])
    return status, *capsys.readouterr()


def test_json_gives_the_librarys_figures(capsys):
    options = ["--budget", 3, "--select", "value", "--symmetry", "--pick", "random", "--seed", 4]
    status, out, err = explain(capsys, WORLDS, "--json", *options)
    expected = explain_policy(load_policy(WORLDS), 3, "value", True, "random", 4).to_json()
    assert (status, err) == (0, "")
    assert json.loads(out) | {"seconds": 0} == json.loads(json.dumps(expected)) | {"seconds": 0}


def test_text_and_every_kind_of_file(capsys, tmp_path):
    files = ["--picture", tmp_path / "new/all.png", "--report", tmp_path / "r.html"]
    _, out, _ = explain(capsys, WORLDS, "--budget", 2, "--pictures", tmp_path / "each", *files)
    assert " 1. ledge:2,2: right" in out
    assert "Going down would enter red" in out
    pictures = sorted(tmp_path.glob("*/*.png"))
    assert [path.name for path in pictures] == ["example-01.png", "example-02.png", "all.png"]
    assert all(np.ptp(np.asarray(Image.open(path))) == 255 for path in pictures)
    assert (tmp_path / "r.html").read_text().count("data:image/png") == 4


def test_a_map_servers_file_with_a_goal_and_a_setting(capsys):
    floor = [EXAMPLES / "floor" / "map.yaml", "--goal", 2, 2, "--no-estimate", "--json"]
    small, large = (
        json.loads(explain(capsys, *floor, "--set", f"robot_radius={radius}")[1])
        for radius in (0.2, 0.5)
    )
    assert small["examples"][0]["pose"]["x"] == pytest.approx(3.35, abs=0.1)
    assert "No goal can be reached" in large["message"]


def test_a_checked_table_is_drawn_on_the_trusted_worlds(capsys, tmp_path):
    np.savez(tmp_path / "down.npz", actions=np.ones(140))
    files = [tmp_path / "down.npz", "--check-against", WORLDS, "--picture", tmp_path / "p.png"]
    assert "goes down, onto red. The policy loses" in explain(capsys, *files)[1]
    assert Image.open(tmp_path / "p.png").height > 800


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["gone.npz"], 2, "gone.npz: cannot be read"),
        ([EXAMPLES / "floor" / "map.png"], 2, "by its YAML file"),
        ([EXAMPLES / "grids" / "expected.json"], 2, "describes no policy"),
        ([WORLDS, "--set", "discount"], 2, "NAME=VALUE"),
        ([WORLDS, "--goal", 1, 1], 2, "unknown key 'goals'"),
        ([WORLDS, "--picture", "x.yaml"], 2, "must end in .png"),
        ([WORLDS, "--max-failure-rate", 0.1], 2, "has no failure rate"),
        ([WORLDS, "--max-failure-rate", 5], 2, "between 0 and 1"),
        ([WORLDS, "--time-limit", 1e-9], 1, "time limit"),
    ],
)
def test_failures_have_one_message_and_a_status(words, status, message, capsys):
    result, out, err = explain(capsys, *words)
    assert (result, out, err.count("\n")) == (status, "", 1)
    assert message in err


def test_contrast_two_networks_with_clips(capsys, tmp_path):
    onnx = pytest.importorskip("onnx")
    pytest.importorskip("pygame")
    capsys.readouterr()  # its greeting, if this is its first import
    model = onnx.load(EXAMPLES / "cartpole" / "network.onnx")
    model.graph.initializer[-1].CopyFrom(onnx.numpy_helper.from_array(np.float32([9, 0]), "b2"))
    onnx.save(model, tmp_path / "leaning.onnx")
    files = [EXAMPLES / "cartpole" / "policy.yaml", tmp_path / "leaning.onnx"]
    options = ["--set", "episodes=2", "--budget", 1, "--clips", tmp_path, "--json"]
    assert main(["contrast", *map(str, files + options)]) == 0
    result = json.loads(capsys.readouterr().out)
    assert min(result["returns"]) == 500 > max(result["other_returns"])
    (example,) = result["examples"]
    assert example["return"] > example["other_return"]
    assert "leaning in a fallen pole" in example["sentence"]
    assert Image.open(tmp_path / "example-01.gif").n_frames > 5
    gate = ["--episodes", "8", "--budget", "1", "--fail-if-worse", "--set", "output=q"]
    network = str(EXAMPLES / "cartpole" / "network.onnx")
    assert main(["contrast", *map(str, files), *gate]) == 1
    assert "Worse: leaning fails more often" in capsys.readouterr().err
    assert main(["contrast", str(files[1]), network, "--environment", "CartPole-v1", *gate]) == 0


@pytest.fixture
def lidar_robot(monkeypatch):
    pytest.importorskip("onnxruntime")
    pytest.importorskip("gymnasium")
    monkeypatch.syspath_prepend(INPUTS / "rare-collisions")
    return INPUTS / "rare-collisions" / "nav_few.yaml"


def test_rare_collisions_are_counted_apart_from_stalls_and_gate_a_build(lidar_robot, capsys):
    options = [lidar_robot, "--episodes", 330, "--time-limit", 3600, "--json"]
    status, out, _ = explain(capsys, *options, "--budget", 1, "--max-failure-rate", 0.01)
    report = json.loads(out)
    assert status == 1
    assert report["failure_rate"].keys() == {"count", "episodes", "low", "high"}
    assert report["failure_rate"]["low"] < 52 / 1500 < report["failure_rate"]["high"]
    assert list(report["failure_kinds"]) == ["crash", "time-out"]
    assert [example["failure_kind"] for example in report["examples"]] == ["crash", "time-out"]


@pytest.mark.parametrize(("limit", "status"), [(0.9, 0), (0.5, 1)])
def test_the_gate_goes_by_the_top_of_the_interval(limit, status, capsys):
    pytest.importorskip("onnxruntime")
    pytest.importorskip("gymnasium")
    options = ["--episodes", 2, "--select", "criticality", "--max-failure-rate", limit]
    result, out, _ = explain(capsys, EXAMPLES / "cartpole" / "policy.yaml", *options)
    assert result == status
    assert ("It would take 4 more" in " ".join(out.split())) == bool(status)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "trust_planner", "explain", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT)
    assert "--check-against" in result.stdout
    assert "numpy" not in result.stderr


def test_a_stored_belief_changes_a_scenarios_lessons(capsys, tmp_path):
    rescue = str(EXAMPLES / "rescue" / "scenario.yaml")
    person = ["--person", "p1", "--store", str(tmp_path / "people.db")]
    told = ["--kind", "told", "--feature", "avoids_heat", "--scenario", rescue]
    assert main(["belief", "feedback", *person, *told]) == 0
    capsys.readouterr()
    stranger, known = (
        json.loads(explain(capsys, rescue, "--json", *who)[1])["examples"][0]["reason"]
        for who in ([], person)
    )
    assert "overheat" in stranger
    assert "short passage" in known
    assert "go with a scenario" in explain(capsys, WORLDS, *person)[2]
