"""Our planner for PlanSys2, over DDS: beside its own nodes if they are installed, or a stand-in."""

import re
import secrets
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.importorskip("rclpy", reason="the node needs ROS 2")

from depot import import_depot
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from node_kit import running_node
from ros.demo.trials import Watch
from ros.executor.kit import installed
from ros.plansys2.real import HAS_PLANSYS2, RealPlanSys2
from ros.plansys2.stand_in import CANCELLED, FAILED, SUCCEEDED, ExecutorStandIn

from trust_planner.errors import InputError
from trust_planner.ros.client import Client, NoAnswerError
from trust_planner.ros.plansys2 import checks
from trust_planner.ros.processes import running
from trust_planner.scenario.load import problem_file
from trust_planner.simulation.demo_spec import NodeCommand, commands_of, scenario_file

PATROL = scenario_file("patrol")
PROBLEM = PATROL.with_name("problem.pddl").read_text()
# As the domain expert prints it: other spacing, and other names for the parameters.
DOMAIN = re.sub(r"[()]", r" \g<0> ", PATROL.with_name("domain.pddl").read_text())
DOMAIN = DOMAIN.replace("?to", "?2")


class PlanSys2:
    """Our front, and PlanSys2 or its stand-in, in a namespace of their own."""

    def __init__(self, planner, scenario, folder, stack, is_real):
        self.srv = installed("plansys2_msgs.srv")
        self.planner = planner
        self.front = None
        self.log_file = folder / "front.log"
        namespace = f"/robot_{secrets.token_hex(4)}"
        person = f"person-{secrets.token_hex(4)}"
        parameters = {"planner": planner.client.name, "person": person}
        command = NodeCommand("front", ["plansys2", str(scenario)], parameters)
        self._start = lambda: stack.enter_context(
            running(commands_of([command], namespace), folder)
        )
        node = planner.client.node
        self.watch = Watch(planner.client, namespace, person, lambda: self.front.poll() is None)
        self.call = Client(node, f"{namespace}/planner").call
        if is_real:
            self.executor = RealPlanSys2(node, namespace, scenario, folder, stack)
            self.start_front()
            self.executor.bring_up()
            return
        self.executor = ExecutorStandIn(node, namespace, self.watch.until)
        stack.callback(self.executor.timer.cancel)
        self.start_front()
        self._bring_to(State.PRIMARY_STATE_INACTIVE, Transition.TRANSITION_CONFIGURE)
        self._bring_to(State.PRIMARY_STATE_ACTIVE, Transition.TRANSITION_ACTIVATE)
        self.executor.is_active = True

    def start_front(self):
        starts = self._starts()
        self.front = self._start()["front"]
        self.watch.until(lambda: self._starts() > starts)

    def get_plan(self, domain=DOMAIN, problem=PROBLEM):
        return self.call(self.srv.GetPlan, "get_plan", domain=domain, problem=problem)

    def run(self, count=None, domain=DOMAIN, problem=PROBLEM):
        """Ask for a plan, and begin to run so many of its steps."""
        response = self.get_plan(**self.executor.task(domain, problem))
        assert response.success, response.error_info
        items = response.plan.items[:count]
        plans = len(self.watch.moments("planned"))
        self.executor.run(items)
        self.watch.until(lambda: len(self.watch.moments("planned")) > plans)
        return items

    def do(self, *indices):
        for index in indices:
            done = len(self.done())
            self.executor.begin(index)
            self.executor.finish(index)
            self.watch.until(lambda done=done: len(self.done()) > done)

    def done(self):
        return [moment.action for moment in self.watch.moments("done")]

    def said(self):
        return [moment.text for moment in self.watch.moments("said")]

    def ending(self):
        self.watch.until(lambda: self.watch.seen.ending)
        return self.watch.moments(self.watch.seen.ending)[0].text

    def _bring_to(self, state, transition):
        """Fast DDS drops a response if the new server has not discovered the client yet."""

        def is_there():
            with suppress(NoAnswerError):
                if self.call(GetState, "get_state", 5).current_state.id == state:
                    return True
                self.call(ChangeState, "change_state", 5, transition=Transition(id=transition))
            return False

        self.watch.until(is_there)

    def _starts(self):
        return self.log_file.read_text().count("Ready for") if self.log_file.exists() else 0


@pytest.fixture(scope="module")
def patrol(tmp_path_factory):
    with running_node(tmp_path_factory.mktemp("patrol"), PATROL) as node:
        yield node


@pytest.fixture(params=["PlanSys2" if HAS_PLANSYS2 else "stand-in"])
def start(tmp_path, start_node):
    """It uses `start_node` so as to end before any node that the test starts."""
    with ExitStack() as stack:

        def start(planner, scenario=PATROL, is_real=HAS_PLANSYS2):
            return PlanSys2(planner, scenario, tmp_path, stack, is_real)

        yield start
    if (log := tmp_path / "front.log").exists():
        print(log.read_text())
        assert "Traceback" not in log.read_text()


@pytest.fixture
def plansys2(patrol, start):
    return start(patrol)


def test_it_plans_speaks_and_learns(plansys2):
    watch = plansys2.watch
    assert plansys2.get_plan(problem=PROBLEM.replace("(inspected boiler)", "")).success
    items = plansys2.run()
    assert (items[0].action, items[0].duration) == ("(move rover gate garage)", 15)
    assert items[1].time > 15
    assert not watch.moments("started")  # no performer has taken the first step yet
    plansys2.do(*range(len(items) - 1))
    plansys2.executor.end(True, {len(items) - 1: SUCCEEDED})
    watch.finished()
    [ours] = watch.plans
    event, *reasons = watch.speech
    assert event == "I am on my way to charge my battery."
    assert reasons == [step.reason for step in ours.steps if step.reason] != []
    assert list(watch.belief().knows) == pytest.approx(list(ours.knows), abs=1e-9)

    again = plansys2.run()
    plansys2.executor.send_old_info(again[0])
    plansys2.executor.cancel()
    watch.until(lambda: watch.moments("gave_up"))
    assert len(plansys2.done()) == len(items)
    assert not any(step.reason for step in watch.plans[1].steps)


@pytest.mark.parametrize(
    ("last_status", "words", "cause"),
    [
        (FAILED, "I could not drive to the yard.", "no performer"),
        (CANCELLED, "I could not drive to the yard.", "a condition"),
        (SUCCEEDED, "I have to stop.", "a condition"),
    ],
    ids=["a step fails", "an over-all condition breaks", "an at-end condition fails"],
)
def test_a_plan_that_fails_is_not_called_done(plansys2, last_status, words, cause):
    items = plansys2.run(3)
    plansys2.do(0, 1)
    plansys2.executor.end(False, {2: last_status})
    assert cause in plansys2.ending()
    assert plansys2.done() == [item.action for item in items[:2]]
    assert words in plansys2.said()


def test_steps_that_overlap_count_in_an_order_that_works(patrol, start):
    plansys2 = start(patrol, is_real=False)  # the real one cannot be made to report in this order
    items = plansys2.run(2)
    plansys2.executor.finish(1)
    ticks = plansys2.executor.ticks
    plansys2.watch.until(lambda: plansys2.executor.ticks > ticks + 5)
    plansys2.executor.end(True, {0: SUCCEEDED})
    assert "only 2 of its steps were run" in plansys2.ending()
    assert plansys2.done() == [item.action for item in items]


def test_a_restarted_front_is_active_and_goes_on_with_the_plan(plansys2):
    items = plansys2.run()
    plansys2.do(0)
    plansys2.front.kill()
    plansys2.front.wait()
    plansys2.executor.finish(1)
    plansys2.start_front()
    plansys2.watch.until(lambda: len(plansys2.done()) == 2)
    plansys2.do(*range(2, len(items)))
    plansys2.executor.end(True)
    plansys2.watch.finished()
    assert plansys2.done() == [item.action for item in items]
    assert len(plansys2.said()) == len(set(plansys2.said()))
    plansys2.watch.until(
        lambda: plansys2.call(GetState, "get_state").current_state.id == State.PRIMARY_STATE_ACTIVE
    )


def test_it_speaks_and_answers_while_our_node_is_down(start, start_node):
    planner = start_node(PATROL)
    plansys2 = start(planner)
    items = plansys2.run()
    planner.process.terminate()
    planner.process.wait(60)
    assert "away" in plansys2.get_plan().error_info
    plansys2.do(*range(len(items)))
    plansys2.executor.end(True)
    plansys2.watch.finished()
    told = sum(len(moment.told) for moment in plansys2.watch.moments("said"))
    assert told
    start_node(PATROL, namespace=planner.client.name.rpartition("/")[0])
    plansys2.watch.until(lambda: plansys2.watch.belief().events == len(items) + told)


def test_what_cannot_be_planned_is_answered_with_its_cause(plansys2):
    def validate(domain):
        return plansys2.call(plansys2.srv.ValidateDomain, "validate_domain", domain=domain)

    assert validate(DOMAIN).success
    other = DOMAIN.replace("durative-action charge", "durative-action refuel")
    assert "charge, refuel" in validate(other).error_info
    stricter = DOMAIN.replace("dock ?p )", "inspected ?p )")
    assert "does not work in PlanSys2's domain" in plansys2.get_plan(stricter).error_info
    dark = plansys2.get_plan(problem=PROBLEM.replace("(lit boiler)", ""))
    assert (dark.success, bool(dark.error_info)) == (False, True)
    at_the_goal = PROBLEM[: PROBLEM.index("(:goal")] + "(:goal (and (robot_at rover gate))))"
    assert "holds already" in plansys2.get_plan(problem=at_the_goal).error_info
    if hasattr(plansys2.srv, "GetPlanArray"):
        task = {"domain": DOMAIN, "problem": PROBLEM}
        response = plansys2.call(plansys2.srv.GetPlanArray, "get_plan_array", **task)
        assert len(response.plan_array.plan_array) == 1


def test_a_domain_in_two_files_with_an_action_without_parameters(start, start_node, tmp_path):
    folder = shutil.copytree(PATROL.parent, tmp_path / "patrol")
    announce = "(:durative-action announce :parameters () :duration (= ?duration 1) "
    announce += ":condition (and) :effect (at end (announced)))"
    (folder / "voice.pddl").write_text(
        f"(define (domain patrol) (:predicates (announced)) {announce})"
    )
    scenario = folder / "scenario.yaml"
    two_files = "domain: [domain.pddl, voice.pddl]"
    scenario.write_text(scenario.read_text().replace("domain: domain.pddl", two_files))
    plansys2 = start(start_node(scenario), scenario)
    assert plansys2.call(plansys2.srv.ValidateDomain, "validate_domain", domain=DOMAIN).success
    joined = DOMAIN.replace(":predicates", ":predicates (announced)").rstrip()[:-1] + announce + ")"
    problem = PROBLEM[: PROBLEM.index("(:goal")] + "(:goal (and (announced))))"
    plansys2.run(domain=joined, problem=problem)
    plansys2.executor.end(True, {0: SUCCEEDED})
    plansys2.watch.finished()
    assert plansys2.done() == ["(announce)"]


@pytest.mark.skipif(not HAS_PLANSYS2, reason="PlanSys2 is not installed")
@pytest.mark.parametrize("site", ["depot", "hospital"])
def test_plansys2_reads_a_site_and_carries_out_its_plan(site, start, start_node, tmp_path):
    scenario = import_depot(tmp_path) if site == "depot" else scenario_file(site)
    plansys2 = start(start_node(scenario), scenario)
    problem = Path(problem_file(scenario)).read_text()
    # PlanSys2 takes minutes to make a behaviour tree of the hospital's whole round.
    items = plansys2.run(problem=problem.replace(" (delivered bloods) (delivered linen)", ""))
    plansys2.do(*range(len(items) - 1))
    plansys2.executor.end(True, {len(items) - 1: SUCCEEDED})
    plansys2.watch.finished()
    assert plansys2.done() == [item.action for item in items]
    assert plansys2.said()


def test_humbles_release_is_refused_with_the_remedy(monkeypatch):
    get_plan = installed("plansys2_msgs.srv").GetPlan
    monkeypatch.setitem(sys.modules, "plansys2_msgs.srv", SimpleNamespace(GetPlan=get_plan))
    with pytest.raises(InputError, match=r"changes a goal.*Use Jazzy's"):
        checks.check_release()
