"""Every test stays on loopback, and away from the user's own store."""

import os
from contextlib import ExitStack

import pytest

from trust_planner.ros.installed import missing_ros
from trust_planner.ros.isolation import isolate

isolate()
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"


def pytest_configure():
    if os.environ.get("TRUST_PLANNER_NEEDS_ROS") and missing_ros():
        raise pytest.UsageError(f"TRUST_PLANNER_NEEDS_ROS is set, but {missing_ros()}")


@pytest.fixture(autouse=True, scope="session")
def ros_home(tmp_path_factory):
    os.environ["ROS_HOME"] = str(tmp_path_factory.mktemp("ros_home"))


@pytest.fixture
def start_node(tmp_path):
    """`start_node(*arguments of serve)` runs the node in a namespace of its own, until the end.

    It returns `.client`, `.process`, `.store` and `.log`. The same folder gives the same store.
    """
    if missing_ros():
        pytest.skip(missing_ros())
    from node_kit import running_node

    with ExitStack() as stack:
        yield lambda *arguments, folder=tmp_path, **options: stack.enter_context(
            running_node(folder, *arguments, **options)
        )
