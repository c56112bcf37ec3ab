import subprocess
import sys

import pytest

from trust_planner.cli.main import main
from trust_planner.ros.installed import missing_ros


@pytest.mark.skipif(bool(missing_ros()), reason=missing_ros())
def test_the_demo_shows_the_belief_moving(tmp_path):
    words = [sys.executable, "-m", "trust_planner", "demo"]
    done = subprocess.run(words, capture_output=True, text=True, timeout=300, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    [last_step] = [line for line in done.stdout.splitlines() if "(collect a room-a)" in line]
    assert "0.98" in last_step
    assert "A short passage beside a fire does me no harm." in done.stdout


def test_an_unknown_demo_gets_the_near_name(capsys):
    assert main(["demo", "rescu"]) == 2
    assert "Did you mean 'rescue'?" in capsys.readouterr().err
