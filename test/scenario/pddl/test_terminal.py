import pytest
from shared_files import INPUTS

from trust_planner import InputError, Planner, load_scenario

SCRIPT = INPUTS / "terminal-commands"


@pytest.mark.parametrize(
    ("command", "cost"),
    [
        ("set function (metres gate yard 7)", 7),
        ("set function (= (metres gate yard) 7)", 7),
        ("SET function (metres gate yard)7.5", 7.5),
        ("quit\nset function (= (metres gate yard) 7)", 12.5),
    ],
)
def test_every_way_of_setting_a_function(command, cost, tmp_path):
    folder = INPUTS / "terminal-set-function"
    (tmp_path / "commands").write_text(f"{(folder / 'commands').read_text()}\n{command}")
    assert Planner(load_scenario(folder / "domain.pddl", tmp_path / "commands")).plan().cost == cost


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run\nset goal (and (parked tug shed))", "comes after `run`"),
        ("source more", "Put that file's commands"),
        ("set function (metres gate yard)", "the value is missing"),
    ],
)
def test_a_command_that_cannot_be_followed_is_not_skipped(command, message, tmp_path):
    (tmp_path / "commands").write_text(f"{(SCRIPT / 'commands').read_text()}\n{command}")
    with pytest.raises(InputError, match=message):
        load_scenario(SCRIPT / "domain.pddl", tmp_path / "commands")


def test_later_commands_undo_earlier_ones(tmp_path):
    more = "# no pond\r\nREMOVE instance pond\r\nset goal (parked tug shed)\r\nget plan\r\n"
    script = tmp_path / "commands"
    script.write_text((SCRIPT / "commands").read_text() + more)
    scenario = load_scenario(SCRIPT / "domain.pddl", script)
    assert scenario.problem.facts == {("parked", "tug", "shed")}
    assert scenario.is_goal(scenario.start)
    script.write_text("set instance tug cart\nset predicate (parked tug shd)\nset goal (and)")
    with pytest.raises(InputError, match=r"commands:2: .*shd"):
        load_scenario(SCRIPT / "domain.pddl", script)
