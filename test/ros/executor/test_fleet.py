"""Three robots in the care home, on one node. Each drive is a call that the test answers."""

import re
from contextlib import ExitStack, closing, contextmanager

import pytest

pytest.importorskip("rclpy", reason="the executor needs ROS 2")

import urllib.request

import yaml
from node_kit import running_node
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros.executor.kit import ShiftClient, Stage

from trust_planner import srv
from trust_planner.console.server import serving
from trust_planner.ros.console import FleetListener
from trust_planner.ros.running import in_spinning_thread, resolve
from trust_planner.simulation.demo_spec import scenario_file

CARE_HOME = scenario_file("care-home")
DOOR = {"sw0 w0", "w0 sw0"}
NEWS = "The door between the laundry corner downstairs and the west corridor downstairs is shut."


class Robot:
    """Any service with a text stands in for its base. The door is shut for all."""

    def __init__(self, planner, folder, stack):
        folder.mkdir()
        self.stage = Stage(planner, folder, stack)
        self.watch = self.stage.watch
        self.shift = ShiftClient(self.stage)
        self.drives = []
        self.held_at = ""
        self._release = Future(executor=self.stage.node.executor)
        name = f"{self.stage.namespace}/drive"
        group = ReentrantCallbackGroup()
        self.stage.node.create_service(srv.ForgetPerson, name, self._drive, callback_group=group)
        mapping = yaml.safe_load(CARE_HOME.with_name("mapping.yaml").read_text())
        for motion in mapping["actions"].values():
            motion["wait"] = 0
        call = {
            "name": name,
            "type": "trust_planner/ForgetPerson",
            "fields": {"person": "{from} {to}"},
        }
        failure = mapping["actions"]["drive"]["on_failure"]
        mapping["actions"]["drive"] = {"service": call, "arrives": "to", "on_failure": failure}
        self._mapping = folder / "care-home.yaml"
        self._mapping.write_text(yaml.safe_dump(mapping))

    def start(self):
        self.shift.start(scenario=CARE_HOME, mapping=str(self._mapping), person="ana")

    def go_on(self):
        resolve(self._release, None, self.stage.node.executor)

    def end(self, count):
        self.watch.until(lambda: len(self.watch.moments("ended")) == count)
        return [(one.errands[0], one.text.split()[-1]) for one in self.watch.moments("ended")]

    def knows_of_the_door(self):
        return any("(shut sw0 w0)" in one.add_facts for one in self.watch.moments("changed"))

    def said(self):
        return " ".join(one.text for one in self.watch.moments("said"))

    async def _drive(self, request, response):
        self.drives.append(request.person)
        if request.person == self.held_at:
            await self._release
        response.success = request.person not in DOOR
        return response


def test_a_shift_with_an_urgent_errand_a_new_parcel_and_a_door_that_only_one_meets(tmp_path):
    with ExitStack() as stack:
        planner = stack.enter_context(running_node(tmp_path, CARE_HOME))
        robots = [Robot(planner, tmp_path / name, stack) for name in "abc"]
        first, second, third = robots
        first.start()
        second.start()

        # The second has set off for the door when the first finds it shut.
        second.held_at = "dock sw0"
        second.shift.send("(delivered tea)", id="tea")
        second.watch.until(lambda: second.drives)
        first.shift.send("(at r04)", id="visit")
        assert first.end(1) == [("visit", "done.")]
        urgent = ["deliver", "--item", "oxygen", "--priority", "9", "--id", "oxygen"]
        assert second.shift.command("add", *urgent).stdout == "oxygen\n"
        second.go_on()

        # The third is switched on only afterwards.
        third.start()
        third.watch.until(third.knows_of_the_door)
        third.held_at = "laundry sw0"
        parcel = ["item=a parcel for Mrs Hill", "from=the laundry", "to=room 04"]
        third.shift.send("", kind="deliver", arguments=parcel, id="parcel")
        third.shift.send("(at sw0)", id="back")
        third.watch.until(lambda: third.held_at in third.drives)
        assert third.shift.command("why", "back").stdout.endswith("that one is next.\n")
        assert second.end(2) == [("oxygen", "done."), ("tea", "done.")]
        with operators_page(planner) as text_under:
            third.watch.until(lambda: "drive to the laundry corner" in text_under(third))
            second.watch.until(lambda: "is done." in text_under(second))
        third.go_on()
        assert third.end(2) == [("parcel", "done."), ("back", "done.")]

        assert [len(DOOR.intersection(robot.drives)) for robot in robots] == [1, 0, 0]
        tellings = [
            one for robot in robots for one in robot.watch.moments("said") if NEWS in one.text
        ]
        informed = set()
        for telling in sorted(tellings, key=lambda one: one.stamp):
            assert not informed.issuperset(telling.people), tellings
            informed.update(telling.people)
        assert "ana" in informed
        names = {robot.watch.seen.reports[-1].world.news[0].name for robot in robots}
        assert len(names) == 1
        assert "I have an urgent errand" in second.said()
        assert "hand over a parcel for Mrs Hill" in [
            one.text for one in third.watch.moments("done")
        ]

        # Another client's plan knows nothing of the door, and takes no news from the robots.
        assert planner.client.plan(goal="(at laundry)").success
        assert names <= set(planner.client.get_belief(person="ana").belief.features)
        for robot in robots:
            assert "Traceback" not in robot.stage.log()


@contextmanager
def operators_page(planner):
    """Yields a function that loads the page, and returns what is under a robot's name."""
    node = planner.client.node
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with serving(planner.store, str(CARE_HOME), []) as site:
        listener = FleetListener(node, site)

        def text_under(robot):
            in_spinning_thread(node, listener.search)
            with closing(opener.open(f"{site.address}/operator/{site.links.operator}")) as response:
                html = response.read().decode()
            parts = dict(re.findall(r"<h3>(.*?)</h3>(.*?)(?=<h[23])", html, re.S))
            return parts.get(robot.stage.namespace.strip("/"), "")

        yield text_under
