import subprocess
import sys

import pytest
from PIL import Image
from ros.demo.interrupting import assert_ends_cleanly_at_ctrl_c

from trust_planner.cli.main import main
from trust_planner.ros.installed import missing_ros

DEMO = [sys.executable, "-m", "trust_planner", "demo"]
needs_ros = pytest.mark.skipif(bool(missing_ros()), reason=missing_ros())


@needs_ros
def test_the_demo_shows_the_belief_moving_and_draws_the_route(tmp_path):
    (tmp_path / "rescue-route.png").write_text("an earlier picture")
    words = [*DEMO, "--strategy", "active", "--silent", "--no-feedback", "--pace", "8"]
    done = subprocess.run(words, capture_output=True, text=True, timeout=400, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    [last_step] = [line for line in done.stdout.splitlines() if "collect valuable A" in line]
    assert "0.98" in last_step
    assert "0.04" in last_step
    assert 'Simulated person: "I expected it to go to room D."' in done.stdout
    assert (tmp_path / "rescue-route.png").read_text() == "an earlier picture"
    with Image.open(tmp_path / "rescue-route-2.png") as picture:
        counts = {colour: count for count, colour in picture.convert("RGB").getcolors(1 << 24)}
    assert counts[0x00, 0x9E, 0x73] > 5000  # the active strategy's green


@needs_ros
def test_ctrl_c_leaves_nothing_behind(tmp_path):
    assert assert_ends_cleanly_at_ctrl_c([*DEMO, "office"], " 1. drive to", tmp_path) == 130


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["rescu"], "Did you mean 'rescue'?"),
        (["--block", "room-a", "room-d"], "no corridor to block between room-a and room-d"),
        (["--picture", "nowhere/route.png"], "in a folder that exists"),
        (["--pace", "0"], "--pace must be from"),
    ],
)
def test_a_mistake_is_named_before_anything_starts(words, message, capsys):
    assert main(["demo", *words]) == 2
    assert message in capsys.readouterr().err
