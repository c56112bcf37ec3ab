"""Both pages in a browser, beside a real node and executor that stop, fail and start again."""

from contextlib import ExitStack

import pytest
from shared_files import EXAMPLES

from trust_planner.console.operator import watcher_link
from trust_planner.ros.installed import missing_ros

if missing_ros():
    pytest.skip(missing_ros(), allow_module_level=True)

from ros.executor.kit import ShiftClient, Stage

from trust_planner.ros.running import in_spinning_thread

RESCUE = EXAMPLES / "rescue" / "scenario.yaml"


def test_a_cancel_a_failure_a_stop_and_a_restart(chromium, expect, start_node, console, tmp_path):
    node = start_node(RESCUE)
    with ExitStack() as stack:
        stage = Stage(node, tmp_path, stack)
        shift = ShiftClient(stage)
        executor = shift.start(max_retries=0)
        site = console(store=node.store, journal=shift.state_file)
        context = stack.enter_context(chromium.new_context())
        operator, watcher = context.new_page(), context.new_page()
        operator.goto(f"{site.address}/operator/{site.links.operator}")
        watcher.goto(watcher_link(site, "ana"))
        robot, now = operator.locator("#errand"), watcher.locator("#now")
        expect(robot).to_contain_text("No errand is under way")

        shift.move.hold()
        first = shift.send("(robot-in room-a)", id="first")
        shift.send("(robot-in room-b)", id="second")
        expect(robot).to_contain_text("Now: go to room C")
        expect(operator.locator("#queue tr").last).to_contain_text("It waits its turn.")
        expect(now).to_contain_text("on its way to room A")

        node.client.plan(person="ben", strategy="optimal")
        in_spinning_thread(stage.node, first.cancel_goal_async)
        expect(operator.locator("#queue")).to_contain_text("being cancelled")
        expect(robot).to_contain_text("Next stop: room A")
        calls = len(shift.move.calls)
        shift.move.release()
        shift.move.hold()
        expect(operator.locator("#outcomes")).to_contain_text("Cancelled")
        expect(now).to_contain_text("on its way to room B")

        stage.watch.until(lambda: len(shift.move.calls) > calls)
        shift.move.release(success=False)
        expect(operator.locator("#outcomes tr").nth(1)).to_contain_text("Failed")
        expect(operator.locator("#outcomes tr").nth(1)).to_contain_text("max_retries")
        expect(now).to_contain_text("no errand")

        shift.move.hold()
        shift.send("(robot-in entrance)", id="third")
        expect(now).to_contain_text("on its way")
        executor.kill()
        executor.wait()
        stage.executor = None
        expect(robot).to_contain_text("Its executor is not running")
        expect(operator.locator("#queue")).to_contain_text("waits for the executor")
        expect(now).to_contain_text("not reporting")
        expect(now).to_contain_text("it was at room C")

        shift.move.release()
        shift.start()
        expect(operator.locator("#outcomes tr").nth(1)).to_contain_text("third")
        expect(robot).to_contain_text("No errand is under way")

        node.process.terminate()
        expect(robot).to_contain_text("The planner's node is not running")
        shift.send("(robot-in room-a)", id="fourth")
        expect(robot).to_contain_text("Waiting for a plan")
        expect(now).to_contain_text("has been waiting since")
        operator.reload()
        expect(operator.locator("#days td").last).to_have_text("1")
