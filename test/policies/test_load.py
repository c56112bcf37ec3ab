from trust_planner.policies.load import policy_name


def test_a_generic_stem_gives_way_to_the_folder():
    assert [policy_name(path) for path in ("grids/worlds.yaml", "a/dock.npz")] == ["grids", "dock"]
