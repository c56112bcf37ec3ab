import pytest

from trust_planner import InputError, load_scenario
from trust_planner.execution.progress import Progress
from trust_planner.simulation.demo_spec import scenario_file
from trust_planner.simulation.keyboard import KeyboardSession

RESCUE = load_scenario(scenario_file("rescue"))
STEP = Progress(kind="done", text="", step=1, action="(move entrance room-c)", people=["p01"])


def test_a_mistyped_id_shows_at_the_first_step():
    assert "not among those watching" in KeyboardSession(RESCUE, "p1").show(STEP)
    assert "not among those watching" not in KeyboardSession(RESCUE, "p01").show(STEP)


@pytest.mark.parametrize(
    ("line", "message"),
    [("s 11", "0 to 10"), ("e 3", "1 to 2"), ("y 0", "1 to 2"), ("s", "Type an answer")],
)
def test_a_wrong_answer_is_refused(line, message):
    session = KeyboardSession(RESCUE, "p01")
    session.show(STEP)
    with pytest.raises(InputError, match=message):
        session.feedback(line)
