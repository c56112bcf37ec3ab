import time

import pytest
from shared_files import EXAMPLES

import trust_planner as tp


@pytest.fixture(scope="session")
def planner():
    return tp.Planner(tp.load_scenario(EXAMPLES / "rescue/scenario.yaml"))


@pytest.fixture
def rescue(planner):
    return planner.scenario


@pytest.fixture
def people(tmp_path):
    with tp.People(tmp_path / "people.sqlite") as people:
        yield people


@pytest.fixture
def set_clock(monkeypatch):
    """Moves this process's wall clock, or its steady one, so many seconds from the true one."""
    wall = time.time_ns
    steady = time.monotonic

    def move(seconds=0, uptime=0):
        monkeypatch.setattr(time, "time_ns", lambda: wall() + int(seconds * 1e9))
        monkeypatch.setattr(time, "time", lambda: wall() / 1e9 + seconds)
        monkeypatch.setattr(time, "monotonic", lambda: steady() + uptime)

    return move
