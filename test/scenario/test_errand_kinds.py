"""A site's kinds of errand, and what its domain shows the robot to carry."""

import shutil

import pytest
from shared_files import EXAMPLES

from trust_planner import InputError, Planner, load_scenario
from trust_planner.scenario.cargo import carried, unloading


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("goal: (delivered {item})", "goal: (delivered {thing})", "unknown parameter 'thing'"),
        ("goal: (delivered {item})", "goal: (deliverd {item})", "Did you mean 'delivered'"),
        ("(for {item} {to})", "(for {item})", "takes 2"),
        ("      to: place", "      to: plaice", "Did you mean 'place'"),
        ("      to: place", "      wait: place", "an option --wait of its own"),
        ("default: reception", "default: tea", "'tea' is no place"),
        ("new: true", "public: true", "only a `new` object"),
    ],
)
def test_a_mistake_in_a_kind_is_named_with_its_line(old, new, message, tmp_path):
    file = shutil.copytree(EXAMPLES / "care-home", tmp_path / "home") / "scenario.yaml"
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InputError, match=rf"scenario.yaml:\d+: .*{message}"):
        load_scenario(file)


@pytest.mark.parametrize("name", ["care-home", "office", "porter"])
def test_unloading_undoes_all_of_a_loading_but_where_the_thing_lay(name):
    scenario = load_scenario(EXAMPLES / name)
    states = scenario.walk(Planner(scenario).plan(strategy="optimal").actions)
    loaded = next(n for n, state in enumerate(states) if carried(scenario.domain, state))
    [thing] = carried(scenario.domain, states[loaded])
    changes = unloading(scenario, states[loaded], thing)
    unloaded = scenario.changed(states[loaded], "", *changes).start
    [lay_there] = states[loaded - 1] - unloaded
    assert thing in lay_there
    assert unloaded <= states[loaded - 1]
    assert not carried(scenario.domain, states[-1])


def test_someone_who_is_saved_for_good_is_not_carried():
    rescue = load_scenario(EXAMPLES / "rescue")
    states = rescue.walk(Planner(rescue).plan(strategy="optimal").actions)
    assert not any(carried(rescue.domain, state) for state in states)
