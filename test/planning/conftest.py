"""No test of the planner passes or fails by how fast this computer is."""

import pytest

from trust_planner.deadline import STEPS_PER_SECOND, Deadline


@pytest.fixture(autouse=True)
def set_load(monkeypatch):
    """A deadline's clock shows what its counted work would take, on a computer with this load."""

    def set_load(load):
        def seconds(deadline):
            return load * deadline.steps / STEPS_PER_SECOND

        monkeypatch.setattr(Deadline, "seconds", property(seconds))

    set_load(1)
    return set_load
