import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[1]
# There is no real ROS to build on here, so this stands in for Python and notes its arguments.
PYTHON = """#!/bin/sh
echo "$@" >> "$CALLS"
if [ "$2" = venv ]; then mkdir -p "$4/bin" && cp "$0" "$4/bin/python"; fi
"""


def test_with_ros_sourced_cmake_is_told_the_python_that_has_the_dependencies(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (python := tmp_path / "python").write_text(PYTHON)
    python.chmod(0o755)
    calls = tmp_path / "calls"
    variables = {"ROS_DISTRO": "jazzy", "PYTHON": python, "CALLS": calls, "VENV": ".venv"}
    subprocess.run([tmp_path / "scripts/install"], env=os.environ | variables, check=True)
    [build] = [line for line in calls.read_text().splitlines() if "colcon" in line]
    assert f"--cmake-args -DPython3_EXECUTABLE={tmp_path}/.venv/bin/python" in build
