"""Legs on the tutorial's depot: with Nav2 itself where that is installed, and else a stand-in.

The tests share one robot, which each finds at a place with nothing in its way.
"""

from contextlib import ExitStack

import pytest

pytest.importorskip("rclpy", reason="the executor needs ROS 2")

from action_msgs.msg import GoalStatus, GoalStatusArray
from depot import FORKLIFTS, depot_map, import_depot
from nav2_base import SimulatedBase
from nav2_kit import RealNav2, has_nav2
from node_kit import running_node
from patience import DEADLINE
from rclpy.action import ActionClient
from ros.executor.driving_stand_in import DrivingStandIn
from ros.executor.kit import ShiftClient, Stage, installed
from trust_planner.srv import ChangeFacts

from trust_planner import load_scenario, msg
from trust_planner.execution.geometry import Box, Pose2D
from trust_planner.execution.mapping_file import load_mapping, mapping_beside
from trust_planner.ros import qos
from trust_planner.ros.client import Client
from trust_planner.ros.interfaces import set_pose
from trust_planner.ros.running import in_spinning_thread
from trust_planner.ros.waiting import wait_for

FORKLIFT_LANE = Box(16, 5, 18, 7.5)
PALLETS = Box(16.6, 3.5, 17.2, 5.1)
"""They fill the aisle, so that the only way past is through the forklift lane."""
CART = Box(7.7, 5.9, 8.4, 6.6)
"""On the place middle-hall."""
CANTEEN_DOOR = Box(11.9, 7.0, 13.0, 7.2)
RECOVERY_SECONDS = 600
"""For the real Nav2 to go through all its recoveries, more than once."""


class Depot:
    def __init__(self, folder, stack):
        installed("tf2_msgs.msg")
        self.file = import_depot(folder)
        self.places = load_mapping(mapping_beside(self.file), load_scenario(self.file)).places
        self.stage = Stage(stack.enter_context(running_node(folder, self.file)), folder, stack)
        self.watch = self.stage.watch
        node = self.stage.node
        namespace = self.stage.namespace
        self.base = SimulatedBase(node, namespace, depot_map(), self.places["reception"][:2])
        for timer in self.base.timers:
            stack.callback(timer.cancel)
        if has_nav2():
            self.nav2 = stack.enter_context(RealNav2(node, namespace, folder))
        else:
            self.nav2 = stack.enter_context(DrivingStandIn(node, namespace, self.base))
            self.nav2.may_pass = self._has_gone_on
        self.cancelled = set()
        topic = f"{namespace}/navigate_through_poses/_action/status"
        node.create_subscription(GoalStatusArray, topic, self._on_statuses, qos.HISTORY)
        self.shift = ShiftClient(self.stage)
        self.start_executor(hears_paths=True)
        self._facts = Client(node, f"{namespace}/executor")
        self._first_report = 0
        self._first_tick = 0

    def start_executor(self, hears_paths):
        self.hears_paths = hears_paths
        remappings = [] if hears_paths else ["plan:=unheard"]
        mapping = str(mapping_beside(self.file))
        self.executor = self.shift.start(scenario=self.file, mapping=mapping, remappings=remappings)

    def kill_executor(self):
        self.executor.kill()
        self.executor.wait()

    def begin_at(self, place):
        """As after somebody has carried the robot there."""
        self.base.obstacles = []
        self.base.pose = Pose2D(*self.places[place][:2])
        ticks = len(self.base.trail)
        self.watch.until(lambda: len(self.base.trail) > ticks + 10)
        ways = {fact for report in self.watch.moments("failed") for fact in report.drop_facts}
        facts = msg.Facts(add_facts=sorted(ways))
        assert self._facts.call(ChangeFacts, "change_facts", facts=facts).success
        assert self.ending(self.go(place)) == "done"
        self._first_report = len(self.watch.seen.reports)
        self._first_tick = len(self.base.trail)
        self.cancelled_before = set(self.cancelled)

    def go(self, place, **fields):
        errand_id = f"{len(self.shift.statuses())} to {place}"
        self.last_goal = self.shift.send(f"(at {place})", id=errand_id, **fields)
        return errand_id

    def ending(self, errand_id):
        self.until(lambda: self.shift.statuses()[errand_id] not in ("queued", "active"))
        self.until(
            lambda: [errand_id] in [list(end.errands) for end in self.watch.moments("ended")]
        )
        return self.shift.statuses()[errand_id]

    def cancel(self):
        self.watch.until(in_spinning_thread(self.stage.node, self.last_goal.cancel_goal_async).done)

    def until(self, condition):
        seconds = RECOVERY_SECONDS if has_nav2() else DEADLINE
        assert wait_for(condition, seconds), self.stage.log()

    def moments(self, kind):
        return [one for one in self.watch.seen.reports[self._first_report :] if one.kind == kind]

    def reached(self):
        return [step.place for step in self.moments("done")]

    def said(self):
        return " ".join(moment.text for moment in self.moments("said"))

    def poses(self):
        return [pose for _, pose, _ in self.base.trail[self._first_tick :]]

    def stands_at(self, place):
        return self.places[place].distance(self.base.pose) <= 1.0

    def drive_until(self, place, x):
        """Set off for a place. The stand-in then waits at that x, until the test lets it go on."""
        self.nav2.may_pass = lambda: self.base.pose.x < x and self._has_gone_on()
        errand_id = self.go(place)
        self.until(lambda: self.base.pose.x >= x)
        return errand_id

    def let_it_go_on(self):
        self.nav2.may_pass = self._has_gone_on

    def _has_gone_on(self):
        """Near a place, the stand-in waits for the executor to begin a step or end its errand."""
        kinds = ("started", "ended", "postponed")
        last = next(one for one in reversed(self.watch.seen.reports) if one.kind in kinds)
        if last.kind != "started":
            return True
        return self.places[last.action[1:-1].split()[-1]].distance(self.base.pose) > 0.45

    def _on_statuses(self, message):
        for goal in message.status_list:
            if goal.status == GoalStatus.STATUS_CANCELED:
                self.cancelled.add(bytes(goal.goal_info.goal_id.uuid))


@pytest.fixture(scope="module", params=["Nav2" if has_nav2() else "stand-in"])
def depot(tmp_path_factory):
    with ExitStack() as stack:
        depot = Depot(tmp_path_factory.mktemp("depot"), stack)
        yield depot
    assert "Traceback" not in depot.stage.log()


def test_a_leg_is_driven_without_a_stop_and_its_reason_comes_before_its_step(depot):
    depot.begin_at("east-hall")
    errand = depot.go("packing-table")
    depot.until(depot.said)
    where = depot.base.pose
    assert depot.ending(errand) == "done"
    assert depot.reached() == ["store-door", "near-shelf", "far-shelf", "packing-table"]
    assert depot.cancelled == depot.cancelled_before
    assert FORKLIFTS in depot.said()
    [said] = depot.moments("said")
    assert said.stamp < depot.moments("started")[said.step - 1].stamp
    assert where.y > depot.places["near-shelf"].y + 1


def test_a_cart_on_a_place_that_it_only_passes_closes_no_way(depot):
    depot.begin_at("west-hall")
    depot.base.obstacles = [CART]
    assert depot.ending(depot.go("east-hall")) == "done"
    assert depot.reached() == ["middle-hall", "east-hall"]
    assert not depot.moments("failed")


def test_with_its_aisle_blocked_it_keeps_out_of_the_lane_as_it_has_said(depot):
    depot.begin_at("store-door")
    depot.base.obstacles = [PALLETS]
    errand = depot.go("packing-table")
    depot.until(lambda: depot.moments("postponed"))
    assert min(FORKLIFT_LANE.distance(pose.x, pose.y) for pose in depot.poses()) > 0
    assert depot.reached() == ["near-shelf"]
    assert "The way from the near shelf to the far shelf is blocked." in depot.said()
    assert depot.stands_at("near-shelf")
    depot.cancel()
    assert depot.ending(errand) == "cancelled"


def test_a_shut_door_fails_its_own_step_and_not_the_one_before(depot):
    depot.begin_at("store-door")
    depot.base.obstacles = [CANTEEN_DOOR]
    errand = depot.go("canteen")
    depot.until(lambda: depot.moments("postponed"))
    assert [failure.action for failure in depot.moments("failed")] == ["(drive east-hall canteen)"]
    assert depot.reached() == ["east-hall"]
    depot.cancel()
    assert depot.ending(errand) == "cancelled"


def test_an_urgent_errand_turns_it_round_at_the_next_place(depot):
    depot.begin_at("middle-hall")
    first = depot.drive_until("store-door", 9.0)
    urgent = depot.go("canteen", priority=1)
    depot.let_it_go_on()
    assert (depot.ending(urgent), depot.ending(first)) == ("done", "done")
    assert depot.reached() == ["east-hall", "canteen", "east-hall", "store-door"]


def test_after_a_cancel_it_stops_at_the_next_place(depot):
    depot.begin_at("reception")
    errand = depot.drive_until("east-hall", 1.6)
    depot.cancel()
    depot.let_it_go_on()
    assert depot.ending(errand) == "cancelled"
    depot.until(lambda: depot.cancelled != depot.cancelled_before)
    assert depot.reached() == ["west-hall"]
    assert depot.base.pose.x < depot.places["middle-hall"].x


def test_a_robot_that_turns_up_elsewhere_says_so_and_teaches_no_step(depot):
    depot.begin_at("west-hall")
    errand = depot.drive_until("east-hall", 4.5)
    in_spinning_thread(depot.stage.node, lambda: setattr(depot.base, "pose", Pose2D(12.4, 9.4)))
    depot.until(lambda: depot.moments("failed"))
    depot.let_it_go_on()
    assert depot.ending(errand) == "done"
    assert [step.action for step in depot.moments("done")] == ["(drive canteen east-hall)"]
    assert depot.said() == "I have left the route that I planned."
    assert not depot.moments("failed")[0].drop_facts


@pytest.mark.parametrize("fault", ["a pause", "a restart", "no localisation", "an emergency stop"])
def test_a_fault_in_mid_leg_is_waited_out_and_fails_no_step(depot, fault):
    depot.begin_at("east-hall")
    errand = depot.drive_until("near-shelf", 12.9)
    if fault == "a restart":
        depot.nav2.restart()
    else:
        depot.base.is_localised = fault != "no localisation"
        depot.base.is_stopped = fault == "an emergency stop"
        if fault == "a pause":
            depot.nav2.pause()
        depot.until(lambda: depot.moments("waiting"))
        depot.base.is_localised = True
        depot.base.is_stopped = False
        if fault == "a pause":
            depot.nav2.resume()
    depot.let_it_go_on()
    assert depot.ending(errand) == "done"
    assert depot.reached() == ["store-door", "near-shelf"]
    assert not depot.moments("failed")


def test_an_operators_goal_stops_the_leg(depot):
    kind = installed("nav2_msgs.action").NavigateToPose
    operator = ActionClient(depot.stage.node, kind, f"{depot.stage.namespace}/navigate_to_pose")
    depot.watch.until(operator.server_is_ready)
    goal = kind.Goal()
    goal.pose.header.frame_id = "map"
    set_pose(goal.pose.pose, Pose2D(2.0, 6.0))
    depot.begin_at("west-hall")
    errand = depot.drive_until("east-hall", 4.0)
    in_spinning_thread(depot.stage.node, lambda: operator.send_goal_async(goal))
    assert depot.ending(errand) == "failed"
    depot.let_it_go_on()
    assert "taken over" in depot.moments("ended")[0].text
    depot.until(lambda: depot.cancelled != depot.cancelled_before)


def test_a_killed_executors_leg_is_stopped_and_its_unseen_steps_are_taught_to_nobody(depot):
    depot.begin_at("reception")
    errand = depot.drive_until("store-door", 1.6)
    depot.kill_executor()
    depot.nav2.may_pass = lambda: depot.base.pose.x < 7.0
    depot.until(lambda: depot.base.pose.x >= 7.0)
    depot.start_executor(hears_paths=False)  # which spares the next test a start
    depot.until(lambda: depot.moments("failed"))
    depot.let_it_go_on()
    assert depot.ending(errand) == "done"
    assert depot.cancelled != depot.cancelled_before
    assert "west-hall" not in depot.reached()
    assert depot.stands_at("store-door")


def test_where_nav2s_path_is_not_published_its_leaving_shows_in_the_pose(depot):
    if depot.hears_paths:
        depot.kill_executor()
        depot.start_executor(hears_paths=False)
    depot.begin_at("store-door")
    depot.base.obstacles = [PALLETS]
    depot.go("packing-table")
    depot.until(lambda: depot.moments("failed") and "I have left the route" in depot.said())
    assert depot.reached() == ["near-shelf"]
    assert depot.moments("failed")[0].action == "(drive near-shelf far-shelf)"
