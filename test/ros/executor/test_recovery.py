"""The executor when the node restarts, or no longer follows its plan."""

import signal
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

pytest.importorskip("rclpy", reason="the executor needs ROS 2")

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from node_kit import running_node
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros.demo.trials import DEADLINE, RESCUE
from ros.executor.kit import hard_scenario
from std_srvs.srv import Trigger

from trust_planner import msg
from trust_planner.ros.waiting import wait_for


@pytest.fixture
def planner(tmp_path):
    with ExitStack() as stack:
        node = stack.enter_context(running_node(tmp_path, RESCUE))
        namespace = node.client.name.rpartition("/")[0]

        def start_again():
            again = running_node(tmp_path, RESCUE, namespace=namespace)
            node.process = stack.enter_context(again).process

        node.start_again = start_again
        yield node


def held_at(stage, *steps, **parameters):
    """Start an errand whose steps of these numbers last until `go_on()`."""
    calls = []
    group = ReentrantCallbackGroup()

    async def step(_, response):
        calls.append(Future(executor=stage.node.executor))
        response.success = len(calls) not in steps or await calls[-1]
        return response

    def reached(number):
        stage.watch.until(lambda: len(calls) == number)

    def go_on(success=True):
        stage.node.executor.create_task(calls[-1].set_result, success)

    stage.node.create_service(Trigger, f"{stage.namespace}/step", step, callback_group=group)
    call = {"service": {"name": "step", "type": "std_srvs/Trigger"}, "time_limit": DEADLINE}
    shut = {"on_failure": {"drop_facts": ["(corridor {from} {to})", "(corridor {to} {from})"]}}
    process = stage.start({"move": call | shut, "collect": call}, speak=False, **parameters)
    return SimpleNamespace(reached=reached, go_on=go_on, process=process)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_step_is_lost_when_the_node_restarts(stage, planner, number):
    reports = []
    topic = f"{planner.client.name}/observed_action"
    stage.node.create_subscription(msg.ObservedAction, topic, lambda it: reports.append(it), 100)
    errand = held_at(stage, 3, 8)
    for step in (3, 8):
        errand.reached(step)
        planner.process.send_signal(number)
        planner.process.wait(DEADLINE)
        errand.go_on()
        planner.start_again()
    stage.watch.finished()
    stage.watch.until(planner.client.is_active)
    [plan] = stage.watch.plans
    belief = stage.watch.belief()
    assert belief.events == 8
    stamps = {(it.stamp.sec, it.stamp.nanosec, it.step) for it in reports}
    assert len(stamps) == len({it.step for it in reports})  # a step is sent again with its own
    assert min(stamps)[0] > 0
    assert list(belief.knows) == pytest.approx(list(plan.knows))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_request_that_a_restart_cuts_off_is_sent_again(stage, start_node, tmp_path, number):
    scenario = hard_scenario(tmp_path)
    node = start_node(scenario, "--time-limit", 600, folder=scenario)
    stage.start(planner=node.client.name, driver="none", soft_limit=0)
    stage.watch.until(lambda: node.diagnostics()[1]["waiting requests"] == "1")
    node.process.send_signal(number)
    node.process.wait(DEADLINE)
    (scenario / "problem.pddl").write_bytes(RESCUE.with_name("problem.pddl").read_bytes())
    start_node(scenario, folder=scenario, namespace=node.client.name.rpartition("/")[0])
    stage.watch.finished()


def test_the_robot_does_not_wait_for_beliefs_to_be_worked_out(stage, planner):
    errand = held_at(stage, 3)
    errand.reached(3)
    planner.process.terminate()  # so that it has nothing in memory
    planner.process.wait(DEADLINE)
    planner.start_again()
    stage.watch.until(lambda: planner.client.is_active() and len(planner.workers()) == 2)
    for worker in (workers := planner.workers()):
        worker.suspend()
    errand.go_on()
    stage.watch.finished()
    so_far = planner.client.get_belief(person=stage.watch.person, no_wait=True)
    for worker in workers:
        worker.resume()
    assert (so_far.pending, so_far.belief.events) == (True, 2)
    [plan] = stage.watch.plans
    belief = stage.watch.belief()
    assert list(belief.knows) == pytest.approx(list(plan.knows))
    assert "WARN" not in stage.log()


def test_it_waits_while_the_node_is_inactive(stage, planner):
    def change(label):
        planner.client.call(ChangeState, "change_state", transition=Transition(label=label))

    errand = held_at(stage, 2)
    errand.reached(2)
    change("deactivate")
    errand.go_on()
    wait_for(lambda: "active" in stage.log().rpartition("Step 2")[2], 10)
    change("activate")
    stage.watch.finished()
    assert stage.watch.belief().events == 8


@pytest.mark.parametrize(("step", "status"), [(7, 1), (8, 0)])
def test_a_node_that_stays_away_ends_the_errand_short_of_the_goal_alone(
    stage, planner, step, status
):
    errand = held_at(stage, step, stay=False, patience=8)
    errand.reached(step)
    planner.process.terminate()
    planner.process.wait(DEADLINE)
    errand.go_on()
    assert errand.process.wait(DEADLINE) == status
    assert f"Step {step + 1}" not in stage.log()
    assert "not confirmed 1 of the steps" in stage.log()


@pytest.mark.parametrize("cause", ["another request", "forget"])
def test_it_goes_on_with_a_new_plan_in_the_world_that_it_has_found(stage, planner, cause):
    errand = held_at(stage, 5, 7)
    watch = stage.watch
    errand.reached(5)
    errand.go_on(success=False)
    errand.reached(7)
    watch.until(lambda: len(watch.plans) == 2)
    if cause == "forget":
        assert planner.client.forget(person=watch.person).success
    else:
        assert planner.client.plan(from_plan=watch.plans[-1].id).success
    errand.go_on()
    assert wait_for(lambda: watch.seen.ending == "finished", 25)
    assert "new plan" in stage.log()
    done = [it.action for it in watch.moments("done")]
    assert done[4:7] == ["(move room-d room-c)", "(move room-c room-a)", "(collect a room-a)"]
    # Five steps and the witnessed news came before the forgetting.
    assert watch.belief().events == len(done) + 1 - 6 * (cause == "forget")
