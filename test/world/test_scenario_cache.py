import shutil

import pytest
from patience import until_settled
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.world.scenario_cache import ScenarioCache
from trust_planner.world.signature import is_fresh


@pytest.mark.parametrize(
    ("kind", "load", "name", "edited"),
    [
        ("file", tp.load_scenario, "rescue/scenario.yaml", "rescue/problem.pddl"),
        ("policy", tp.load_policy, "grids/worlds.yaml", "grids/worlds.yaml"),
    ],
)
def test_a_file_that_is_edited_while_it_loads_is_not_kept(tmp_path, kind, load, name, edited):
    def load_and_edit(path):
        loaded = load(path)
        with (tmp_path / edited).open("a") as file:
            file.write("\n")
        return loaded

    shutil.copytree((EXAMPLES / name).parent, (tmp_path / name).parent)
    until_settled(tmp_path)
    assert is_fresh(ScenarioCache().loaded(kind, str(tmp_path / name), load)[1])
    assert not is_fresh(ScenarioCache().loaded(kind, str(tmp_path / name), load_and_edit)[1])
