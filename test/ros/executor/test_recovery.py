"""The executor when the node restarts, is in trouble, or no longer has its plan."""

import shutil
import signal
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

pytest.importorskip("rclpy", reason="the executor needs ROS 2")

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from node_kit import running_node
from patience import DEADLINE
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros.demo.trials import RESCUE
from ros.executor.kit import hard_scenario
from std_srvs.srv import Trigger

from trust_planner import msg
from trust_planner.execution.journal.entries import read_entries
from trust_planner.ros import qos
from trust_planner.ros.running import resolve

SHUT = {"drop_facts": ["(corridor {from} {to})", "(corridor {to} {from})"]}


@pytest.fixture
def planner(tmp_path):
    """A node of the test's own, with a copy of the scenario that the test may edit."""
    files = shutil.copytree(RESCUE.parent, tmp_path / "node" / "rescue")
    with ExitStack() as stack:
        node = stack.enter_context(running_node(tmp_path, files))
        namespace = node.client.name.rpartition("/")[0]

        def stop(signal_number=signal.SIGTERM):
            node.process.send_signal(signal_number)
            node.process.wait(DEADLINE)

        def start_again():
            again = running_node(tmp_path, files, namespace=namespace)
            node.process = stack.enter_context(again).process

        node.files = files
        node.stop = stop
        node.start_again = start_again
        yield node


def held_at(stage, *steps, **parameters):
    """Start an errand whose steps of these numbers last until `go_on()`."""
    calls = []
    group = ReentrantCallbackGroup()

    async def step(_, response):
        answer = Future(executor=stage.node.executor)
        calls.append(answer)
        response.success = await answer if len(calls) in steps else True
        return response

    def reached(number):
        stage.watch.until(lambda: len(calls) == number)

    def go_on(success=True):
        resolve(calls[-1], success, stage.node.executor)

    stage.node.create_service(Trigger, f"{stage.namespace}/step", step, callback_group=group)
    call = {"service": {"name": "step", "type": "std_srvs/Trigger"}, "time_limit": DEADLINE}
    actions = {"move": call | {"on_failure": SHUT}, "collect": call}
    process = stage.start(actions, **{"speak": False} | parameters)
    return SimpleNamespace(reached=reached, go_on=go_on, process=process)


def test_no_step_is_lost_or_doubled_when_the_node_restarts(stage, planner):
    errand = held_at(stage, 3, 6, stay=False)
    for step, signal_number in (3, signal.SIGKILL), (6, signal.SIGTERM):
        errand.reached(step)
        planner.stop(signal_number)
        errand.go_on()
        planner.start_again()
    assert errand.process.wait(DEADLINE) == 0
    [plan] = stage.watch.plans
    belief = stage.watch.belief()
    assert belief.events == 8
    assert list(belief.knows) == pytest.approx(list(plan.knows))


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL])
def test_a_request_that_a_restart_cuts_off_is_sent_again(
    stage, start_node, tmp_path, signal_number
):
    scenario = hard_scenario(tmp_path)
    node = start_node(scenario, "--time-limit", 600, folder=scenario)
    stage.start(scenario=scenario, planner=node.client.name, driver="none", soft_limit=0)

    def is_searching():
        """The executor asks for a belief first, and for the plan once that is answered."""
        figures = node.diagnostics()[1]
        return all(int(figures[name]) for name in ("requests", "waiting requests", "busy workers"))

    stage.watch.until(is_searching)
    node.process.send_signal(signal_number)
    node.process.wait(DEADLINE)
    namespace = node.client.name.rpartition("/")[0]
    start_node(scenario, "--time-limit", 4, folder=scenario, namespace=namespace)
    stage.watch.until(lambda: stage.watch.moments("started"))


def test_the_robot_does_not_wait_for_beliefs_to_be_worked_out(stage, planner):
    errand = held_at(stage, 3)
    errand.reached(3)
    stage.watch.until(lambda: stage.watch.belief().events == 2)
    planner.stop()  # so that it has nothing in memory
    planner.start_again()
    stage.watch.until(lambda: planner.client.is_active() and len(planner.workers()) == 2)
    workers = planner.workers()
    for worker in workers:
        worker.suspend()
    errand.go_on()
    stage.watch.finished()
    so_far = planner.client.get_belief(person=stage.watch.person, no_wait=True)
    for worker in workers:
        worker.resume()
    assert (so_far.pending, so_far.belief.events) == (True, 2)
    [plan] = stage.watch.plans
    stage.watch.until(lambda: stage.watch.belief().events == 8)
    assert list(stage.watch.belief().knows) == pytest.approx(list(plan.knows))
    assert "WARN" not in stage.log()


def test_steps_are_kept_while_the_node_is_inactive(stage, planner):
    def change(label):
        planner.client.call(ChangeState, "change_state", transition=Transition(label=label))

    errand = held_at(stage, 2)
    errand.reached(2)
    change("deactivate")
    errand.go_on()
    stage.watch.finished()
    change("activate")
    stage.watch.until(lambda: stage.watch.belief().events == 8)


@pytest.mark.parametrize(("step_succeeds", "status"), [(False, 1), (True, 0)])
def test_a_node_that_stays_away_ends_the_errand_only_if_a_plan_is_needed(
    stage, planner, step_succeeds, status
):
    errand = held_at(stage, 7, stay=False, patience=8, speak=True)
    errand.reached(7)
    stage.watch.until(lambda: stage.watch.belief().events == 7)  # six steps and a sentence
    planner.stop()
    errand.go_on(step_succeeds)
    assert errand.process.wait(DEADLINE) == status
    assert ("The node has not confirmed" in stage.log()) == step_succeeds
    assert "no way" not in stage.log()


@pytest.mark.parametrize("cause", ["another request", "a new store"])
def test_steps_count_though_the_node_has_closed_or_lost_their_plan(stage, planner, cause):
    errand = held_at(stage, 5, 7)
    watch = stage.watch
    errand.reached(5)
    errand.go_on(success=False)
    errand.reached(7)
    # Five steps, and the news that they have witnessed.
    watch.until(lambda: len(watch.plans) == 2 and watch.belief().events == 6)
    if cause == "a new store":
        planner.stop()
        planner.store.unlink()
        planner.start_again()
    else:
        assert planner.client.plan(from_plan=watch.plans[-1].id).success
    errand.go_on()
    watch.finished()
    done = [moment.action for moment in watch.moments("done")]
    assert done[4:7] == ["(move room-d room-c)", "(move room-c room-a)", "(collect a room-a)"]
    held_before = 0 if cause == "a new store" else 6
    watch.until(lambda: watch.belief().events == held_before + len(done) - 5)


@pytest.mark.parametrize("harm", ["does not load", "is another"])
def test_a_half_saved_scenario_fails_no_errand(stage, shift, planner, harm):
    problem = planner.files / "problem.pddl"
    text = problem.read_text()
    shift.start()
    if harm == "does not load":
        problem.write_text(text[: len(text) // 2])
    else:
        problem.write_text(text.replace("(corridor entrance", "(corridor room-a"))
    shift.send("(saved c)", id="first")
    shift.send("(saved a)", id="second")
    stage.watch.until(lambda: stage.watch.moments("waiting") or stage.watch.moments("ended"))
    problem.write_text(text)
    stage.watch.until(lambda: len(stage.watch.moments("ended")) == 2)
    stage.watch.until(lambda: shift.statuses() == {"first": "done", "second": "done"})


def test_facts_that_come_during_a_wait_do_not_split_it_in_the_journal(stage, shift, planner):
    shift.start()
    (planner.files / "problem.pddl").write_text("(define")
    errand = shift.send("(saved c)", id="waits")
    stage.watch.until(lambda: stage.watch.moments("waiting"))
    assert shift.command("facts", "--drop", "(corridor room-a room-b)").returncode == 0
    stage.watch.until(lambda: stage.watch.moments("changed"))
    errand.cancel_goal_async()
    stage.watch.until(lambda: stage.watch.moments("ended"))
    (wait,) = read_entries(shift.state_file, kinds=["waiting"])
    assert wait.seconds > 0


def test_a_time_out_is_not_spoken_as_no_way(stage, planner):
    errand = held_at(stage, 3, speak=True, soft_limit=0)
    errand.reached(3)
    stage.watch.until(lambda: planner.diagnostics()[1]["workers"] == "2")
    stage.watch.until(lambda: stage.watch.belief().events == 3)  # two steps and a sentence
    planner.set_parameter("time_limit", 0.5)
    workers = planner.workers()
    for worker in workers:
        worker.suspend()
    errand.go_on(success=False)
    stage.watch.until(lambda: stage.watch.seen.ending)
    said = [moment.text for moment in stage.watch.moments("said")]
    for worker in filter(lambda worker: worker.is_running(), workers):
        worker.resume()
    assert "I have to stop, as I could not work out a way in time." in said
    assert not any("no way" in sentence for sentence in said)


def test_forgetting_reaches_the_executor_and_leaves_the_errand(stage, shift, planner):
    watch = stage.watch
    shift.start(people=[watch.person, "ben"])
    assert shift.ending(shift.send("(and (saved d) (robot-in entrance))")).result.success
    heard = len(watch.moments("said"))
    assert heard
    shift.move.hold()
    calls = len(shift.move.calls)
    errand = shift.send("(robot-in room-d)")
    watch.until(lambda: len(shift.move.calls) > calls)
    plan_id = watch.moments("planned")[-1].plan_id
    assert planner.client.forget(person=watch.person).success

    watch.until(lambda: watch.moments("forgot") and watch.person not in watch.plans[-1].people)
    latched = []
    for kind, topic in (msg.Progress, "progress"), (msg.Plan, "plan"):
        name = f"{stage.namespace}/executor/{topic}"
        stage.node.create_subscription(kind, name, lambda sent: latched.append(sent), qos.HISTORY)
    watch.until(lambda: {type(message) for message in latched} == {msg.Progress, msg.Plan})
    assert watch.person not in str(latched)
    assert all(plan_id in str(message) for message in latched)
    assert planner.client.why_not(plan_id=plan_id, about="room-d", person="ben").success
    files = list(shift.state_file.parent.glob(f"{shift.state_file.name}*"))
    watch.until(lambda: not any(watch.person.encode() in file.read_bytes() for file in files))

    shift.move.release()
    assert shift.ending(errand).result.success
    assert shift.ending(shift.send("(robot-in entrance)")).result.success
    assert shift.ending(shift.send("(robot-in room-d)")).result.success
    watch.until(lambda: len(watch.moments("said")) > heard)  # to them, as to any stranger
