"""Our planner for PlanSys2, over DDS. The test is a stand-in for PlanSys2's own nodes: it makes
the calls and sends the messages that their source does."""

import re
from types import SimpleNamespace

import pytest

pytest.importorskip("rclpy", reason="the node needs ROS 2")

from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from node_kit import running_node
from ros.demo.trials import Watch
from ros.executor.kit import installed

from trust_planner.ros import qos
from trust_planner.ros.client import Client
from trust_planner.ros.processes import running
from trust_planner.simulation.demo_spec import NodeCommand, commands_of, scenario_file

PATROL = scenario_file("patrol")
PROBLEM = PATROL.with_name("problem.pddl").read_text()
# As the domain expert prints it: other spacing, and other names for the parameters.
DOMAIN = re.sub(r"[()]", r" \g<0> ", PATROL.with_name("domain.pddl").read_text()).replace(
    "?to", "?2"
)
FINISH = 6
EXECUTING = 2
SUCCEEDED = 4


@pytest.fixture(scope="module")
def patrol(tmp_path_factory):
    with running_node(tmp_path_factory.mktemp("patrol"), PATROL) as node:
        yield node


@pytest.fixture
def plansys2(patrol, tmp_path):
    msg = installed("plansys2_msgs.msg")
    srv = installed("plansys2_msgs.srv")
    node = patrol.client.node
    namespace = "/" + re.sub(r"\W", "_", tmp_path.name)
    given = {"planner": patrol.client.name, "person": tmp_path.name}
    commands = commands_of([NodeCommand("front", ["plansys2", "patrol"], given)], namespace)
    topics = {
        name: node.create_publisher(kind, f"{namespace}/{name}", qos.HISTORY)
        for name, kind in (
            ("executing_plan", msg.Plan),
            ("action_execution_info", msg.ActionExecutionInfo),
            ("actions_hub", msg.ActionExecution),
        )
    }
    call = Client(node, f"{namespace}/planner").call

    def info(item, status):
        name = f"{item.action}:{int(item.time * 1000)}"
        topics["action_execution_info"].publish(
            msg.ActionExecutionInfo(status=status, action_full_name=name)
        )

    def finish(item, success=True):
        name, *arguments = item.action[1:-1].split()
        fields = {"action": name, "arguments": arguments, "success": success}
        topics["actions_hub"].publish(msg.ActionExecution(type=FINISH, **fields))

    def get_plan(domain=DOMAIN, problem=PROBLEM):
        return call(srv.GetPlan, "get_plan", domain=domain, problem=problem)

    def execute(plan):
        count = len(watch.moments("planned"))
        topics["executing_plan"].publish(plan)
        watch.until(lambda: len(watch.moments("planned")) > count)

    with running(commands, tmp_path) as started:
        watch = Watch(
            patrol.client, namespace, tmp_path.name, lambda: started["front"].poll() is None
        )
        watch.until(lambda: "Ready for PlanSys2" in (tmp_path / "front.log").read_text())
        watch.until(lambda: all(it.get_subscription_count() for it in topics.values()))
        for step in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
            assert call(ChangeState, "change_state", transition=Transition(id=step)).success
        assert call(GetState, "get_state").current_state.id == State.PRIMARY_STATE_ACTIVE
        parts = {it.__name__: it for it in (info, finish, get_plan, execute)}
        yield SimpleNamespace(watch=watch, call=call, srv=srv, **parts)
        assert node.count_publishers(f"{namespace}/actions_hub") == 1  # ours only listens
    print(log := (tmp_path / "front.log").read_text())
    assert "Traceback" not in log


def test_it_plans_speaks_and_learns(plansys2):
    watch = plansys2.watch
    plan = plansys2.get_plan().plan
    assert (plan.items[0].action, plan.items[0].duration) == ("(move rover gate garage)", 15)
    assert plan.items[1].time > 15
    assert plansys2.get_plan(problem=PROBLEM.replace("(inspected boiler)", "")).success
    assert watch.belief().events == 0  # neither has been carried out
    plansys2.execute(plan)
    for number, item in enumerate(plan.items, 1):
        plansys2.info(item, EXECUTING)
        if number > 1:  # either topic may be the first, or the only one, to tell
            plansys2.finish(item)
        for earlier in plan.items[: min(number, len(plan.items) - 1)]:
            plansys2.info(earlier, SUCCEEDED)
        watch.until(lambda number=number: len(watch.moments("done")) == number)
    watch.finished()
    [ours] = watch.plans
    assert watch.speech == [step.reason for step in ours.steps if step.reason] != []
    assert list(watch.belief().knows) == pytest.approx(list(ours.knows), abs=1e-9)
    plansys2.execute(plansys2.get_plan().plan)
    watch.until(lambda: len(watch.plans) == 2)
    assert not any(step.reason for step in watch.plans[1].steps)


def test_endings_out_of_turn_and_a_failure(plansys2):
    watch = plansys2.watch
    plan = plansys2.get_plan().plan
    plansys2.execute(plan)
    plansys2.finish(plan.items[1])
    plansys2.finish(plan.items[0])
    plansys2.finish(plan.items[2], success=False)
    watch.until(lambda: watch.seen.ending == "gave_up")
    assert [it.action for it in watch.moments("done")] == [it.action for it in plan.items[:2]]
    assert "I could not drive to the yard." in [it.text for it in watch.moments("said")]


def test_what_cannot_be_planned_is_answered_with_its_cause(plansys2):
    call = plansys2.call
    srv = plansys2.srv
    assert call(srv.ValidateDomain, "validate_domain", domain=DOMAIN).success
    other = DOMAIN.replace("durative-action charge", "durative-action refuel")
    assert "charge, refuel" in call(srv.ValidateDomain, "validate_domain", domain=other).error_info
    stricter = DOMAIN.replace("dock ?p )", "inspected ?p )")
    assert "does not work in PlanSys2's domain" in plansys2.get_plan(stricter).error_info
    dark = plansys2.get_plan(problem=PROBLEM.replace("(lit boiler)", ""))
    assert (dark.success, bool(dark.error_info)) == (False, True)
    if hasattr(srv, "GetPlanArray"):
        plans = call(srv.GetPlanArray, "get_plan_array", domain=DOMAIN, problem=PROBLEM).plan_array
        assert len(plans.plan_array) == 1
