import pytest
from shared_files import EXAMPLES

from trust_planner import InputError, load_scenario
from trust_planner.execution.rules import check_saved_plan

RESCUE = load_scenario(EXAMPLES / "rescue")


def test_a_study_refuses_a_plan_that_cannot_be_played():
    with pytest.raises(InputError, match=r"saved\.plan: step 1: the robot cannot do"):
        check_saved_plan(RESCUE, ["(collect a room-a)"], "saved.plan")
    with pytest.raises(InputError, match="has not reached the goal"):
        check_saved_plan(RESCUE, ["(move entrance room-c)"], "saved.plan")
