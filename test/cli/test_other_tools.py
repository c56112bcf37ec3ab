"""Files as PlanSys2, other planners and map savers write them."""

import json
import shutil

import pytest
from shared_files import INPUTS

from trust_planner.cli.main import main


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


def test_maps(tmp_path, capsys):
    folder = shutil.copytree(INPUTS / "nan-yaw", tmp_path / "map")
    words = ["explain", str(folder / "map.yaml"), "--goal", "1", "1.5", "--json"]
    assert main(words) == 0
    assert "1112" in capsys.readouterr().out
    text = (folder / "map.yaml").read_text()
    (folder / "map.yaml").write_text(text.replace("room.pgm", "/gone/maps/room.pgm"))
    assert main(words) == 2
    assert "room.pgm beside" in capsys.readouterr().err
