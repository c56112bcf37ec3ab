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
