"""What every command does with its output files, and with a closed pipe."""

import os
import shutil
import subprocess
import sys

import pytest
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.cli.main import main


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A scenario, a map and a store, with links to the store under other names."""
    for name in ("rescue", "floor"):
        shutil.copytree(EXAMPLES / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    with tp.People("people.sqlite") as people:
        people.feedback("ana", "told", tp.load_scenario("rescue"), feature="avoids_heat")
    (tmp_path / "link.html").symlink_to("people.sqlite")
    (tmp_path / "link.png").hardlink_to("people.sqlite")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "plan rescue --report people.sqlite",
        "plan rescue --report rescue/domain.pddl",
        "compare rescue --report rescue/mapping.yaml",
        "explain rescue/scenario.yaml --report link.html",
        "explain floor/policy.yaml --no-estimate --picture floor/map.png",
        "belief history ana --store people.sqlite --picture link.png",
    ],
)
def test_no_output_replaces_a_store_or_an_input(command, folder, capsys):
    target = folder / command.split()[-1]
    before = target.read_bytes()
    assert main(command.split()) == 2
    assert "Name another file" in capsys.readouterr().err
    assert target.read_bytes() == before


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    "command",
    [
        "belief show --store people.sqlite",
        "belief export ana --store people.sqlite",
        "plan --help",
    ],
)
def test_a_closed_pipe_ends_a_command_in_silence(command, unbuffered, folder):
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    result = subprocess.run(
        [sys.executable, "-m", "trust_planner", *command.split()],
        stdout=writing_end,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
    )
    os.close(writing_end)
    assert result.stderr == b""
    assert result.returncode in (0, 141)
