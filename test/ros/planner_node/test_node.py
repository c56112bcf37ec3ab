"""The node as its own process, with the shipped examples, over real DDS."""

import json
import math
import subprocess
import sys

import pytest
from shared_files import EXAMPLES

from trust_planner.ros.installed import missing_ros

if missing_ros():
    pytest.skip(missing_ros(), allow_module_level=True)

from action_msgs.msg import GoalStatus
from builtin_interfaces.msg import Time
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from node_kit import running_node
from node_problems import hard_problem
from node_soak import soak
from patience import soon
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.action import ActionClient
from rclpy.parameter import Parameter
from trust_planner.action import FindPlan
from visualization_msgs.msg import MarkerArray

import trust_planner as tp
from trust_planner.people.plan_table import MAX_OPEN_PLANS
from trust_planner.ros import qos
from trust_planner.ros.client import connect
from trust_planner.ros.planner_node.parameters import SPECS
from trust_planner.ros.running import in_spinning_thread

HEAT = "avoids_heat"
PASSAGES = "crosses_short_passages"


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with running_node(tmp_path_factory.mktemp("node"), parameters={"step_wait": 1}) as node:
        yield node
    assert node.process.returncode == 0
    assert "Traceback" not in node.log.read_text()


@pytest.fixture
def client(node):
    return node.client


@pytest.fixture
def person(request):
    return request.node.name[:100]


def order(plan):
    return "".join(step.arguments[0] for step in plan.steps if step.name == "collect")


def carry_out(client, plan, steps=None):
    for step in steps or range(1, len(plan.steps) + 1):
        client.observe(plan_id=plan.id, step=step)
    return client.belief_after(f"{plan.id}/{max(steps or [len(plan.steps)])}")


def result_of(future):
    assert soon(future.done)
    return future.result()


def command(node, *words):
    words = [sys.executable, "-m", "trust_planner", "belief", *words, "--store", node.store]
    return subprocess.run(words, capture_output=True, text=True, check=True, timeout=120).stdout


def test_plan_watch_and_feedback(client):
    plan = client.plan().plan
    assert (order(plan), plan.exact, plan.person) == ("cdba", True, "default")
    assert plan.steps[0].reason_features == [HEAT]
    assert plan.correction_features == [PASSAGES]
    assert list(client.get_belief().belief.knows) == pytest.approx([0.2, 0.83])
    belief = carry_out(client, plan)
    assert (belief.features, belief.events) == (plan.features, len(plan.steps))
    assert list(belief.knows) == pytest.approx(list(plan.knows))
    assert belief.likeliest[0].knows == [HEAT]
    assert order(client.plan().plan) == "cdba"
    client.feedback(id="a", kind="knows", feature=PASSAGES, answer="True")
    client.belief_after("a", "default")
    assert order(client.plan().plan) == "cdab"


def test_the_node_gives_the_figures_of_the_library(client, person):
    ours = client.plan(scenario="office", person=person, max_statements=1).plan
    theirs = tp.Planner(tp.load_scenario(EXAMPLES / "office")).plan(max_statements=1)
    assert [step.action for step in ours.steps] == theirs.actions
    assert ours.statement_features == list(theirs.statement_features)
    assert ours.objective == pytest.approx(theirs.objective)


def test_explain_policy_and_its_markers(client):
    states = client.explain().critical_states
    expected = tp.explain_policy(tp.load_policy(EXAMPLES / "grids/worlds.yaml"))
    assert [(it.name, it.action) for it in states] == [(it.name, it.action) for it in expected]
    assert len(states) == 5
    placed = client.explain(policy="floor", budget=2).critical_states
    assert [it.pose.header.frame_id for it in placed if it.has_pose] == ["map", "map"]
    markers = []
    topic = f"{client.name}/critical_states"
    client.node.create_subscription(MarkerArray, topic, lambda it: markers.append(it), qos.LATCHED)
    assert soon(lambda: markers)
    assert placed[0].pose.pose.position.x in [it.pose.position.x for it in markers[0].markers]
    assert "unknown policy" in client.explain(policy=str(EXAMPLES / "grids/worlds.yaml")).message
    assert "unknown select" in client.explain(select="best").message


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"scenario": "rescu"}, "Did you mean 'rescue'"),
        ({"scenario": str(EXAMPLES / "rescue/scenario.yaml")}, "unknown scenario"),
        ({"problem": "(define (problem"}, "the problem"),
        ({"problem": "(" * 100_000}, "limit"),
        ({"problem": " x" * 1_100_000}, "past the limits"),
        ({"strategy": "quick"}, "unknown strategy"),
        ({"time_limit": math.nan}, "time_limit must be"),
        ({"goal": "(saved z)"}, "'z'"),
        ({"drop_facts": ["(lies-in a room-a)"]}, "saved a"),
        ({"from_plan": "nil"}, "unknown plan"),
        ({"after_step": 1}, "needs from_plan"),
        ({"person": "a\nb"}, "printable"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_names_its_cause(client, fields, cause):
    response = client.plan(**fields)
    assert not response.success
    assert cause in response.message
    assert client.plan().success


def test_steps_out_of_order_and_repeated(client, person):
    plan = client.plan(person=person).plan
    belief = carry_out(client, plan, [3, 2, 2, 8, 1, 1, 5, 4, 7, 6])
    assert list(belief.knows) == pytest.approx(list(plan.knows))
    assert belief.events == 8


def test_a_missing_step_counts_as_done_unseen(client, person):
    plan = client.plan(person=person).plan
    assert carry_out(client, plan, [1, 4]).events == 2
    rest = client.plan(from_plan=plan.id, after_step=6).plan
    assert [step.action for step in rest.steps] == [step.action for step in plan.steps[6:]]
    assert "never came" in client.plan(from_plan=rest.id, after_step=7).message


def test_leaving_the_plan_and_changing_the_world(node, client, person):
    first = client.plan(person=person).plan
    client.observe(plan_id=first.id, step=1, action="(MOVE entrance room-d)")
    second = client.plan(
        from_plan=first.id,
        after_step=1,
        goal="(saved b)",
        drop_facts=["(corridor room-d room-b)"],
        add_facts=["(= (effort room-a room-b) 2.5)"],
    ).plan
    assert (second.person, second.cost) == (person, 2 + 3 + 2.5 + 1)
    client.observe(plan_id=first.id, step=2)
    assert soon(lambda: "another plan started from it" in node.log.read_text())
    carry_out(client, second)
    third = client.plan(from_plan=second.id, goal="(robot-in room-d)").plan
    carry_out(client, third)
    fourth = client.plan(from_plan=third.id, goal="(robot-in room-b)").plan
    assert fourth.cost == 2 + 3 + 2.5
    assert not client.plan(from_plan=third.id).plan.steps


def test_previews_cannot_lock_the_node(client, person):
    started = client.plan(person=person).plan
    preview = client.plan(person=person).plan
    carry_out(client, started, [1])
    assert all(client.plan(from_plan=started.id).success for _ in range(MAX_OPEN_PLANS + 1))
    assert "gave way" in client.plan(from_plan=preview.id).message


def test_bad_messages_change_nothing_and_are_counted(node, client, person):
    plan = client.plan(person=person).plan
    before = int(node.diagnostics()[1]["rejected messages"])
    client.feedback(person=person, feature=HEAT, answer="yes")
    client.feedback(person=person, kind="knows", feature=HEAT)
    client.feedback(person=person, kind="told", feature="wings")
    client.feedback(person=person, kind="told", feature=HEAT, stamp=Time(sec=-5))
    client.feedback(kind="surprise", plan_id=plan.id, step=1, surprise=math.nan)
    client.feedback(kind="expected", plan_id=plan.id, step=1, action="(fly)")
    client.observe(plan_id="nil", step=1)
    client.observe(plan_id=plan.id, step=1, action="(collect a room-a)")
    assert soon(lambda: int(node.diagnostics()[1]["rejected messages"]) == before + 8)
    assert any("cannot do" in value for value in node.diagnostics()[1].values())
    assert client.get_belief(person=person).belief.events == 0


def test_the_command_line_works_beside_the_node(node, client, person):
    plan = client.plan(person=person).plan
    carry_out(client, plan, [1])
    about = "--plan-id", plan.id, "--step", "1", "--surprise", "1", "--id", "typed"
    shown = json.loads(command(node, "feedback", person, "--kind", "surprise", *about, "--json"))
    knows = list(shown["domains"]["rescue"]["knows"].values())
    assert list(client.belief_after("typed").knows) == knows
    assert list(client.get_belief(person=person).belief.knows) == knows


@pytest.mark.parametrize("door", ["service", "command"])
def test_forgetting_leaves_no_trace(node, client, door):
    name = f"zelda-{door}"
    own = client.plan(person=name).plan
    other = client.plan(person="ben").plan
    carry_out(client, own, [1, 2])
    wait = [Parameter("step_wait", value=60).to_parameter_msg()]
    assert client.call(SetParameters, "set_parameters", parameters=wait).results[0].successful
    client.observe(plan_id=other.id, step=2, people=[name, "ben"])
    client.observe(plan_id=own.id, step=3)
    client.belief_after(f"{own.id}/3")
    assert (
        client.forget(person=name).success if door == "service" else command(node, "forget", name)
    )
    wait = [Parameter("step_wait", value=1).to_parameter_msg()]
    with connect(client.name) as latecomer:
        assert soon(lambda: latecomer.beliefs)
        assert [belief.person for belief in latecomer.beliefs] == [""]
    client.observe(plan_id=own.id, step=4)
    carry_out(client, other, [1, 3])
    client.call(SetParameters, "set_parameters", parameters=wait)
    assert client.belief_after(f"{other.id}/2").person == "ben"
    assert client.get_belief(person=name).belief.events == 0
    assert not any(name.encode() in file.read_bytes() for file in node.store.parent.iterdir())


def test_a_long_search_reports_blocks_nothing_and_cancels(client, person):
    action = ActionClient(client.node, FindPlan, f"{client.name}/plan")
    reports = []
    assert action.wait_for_server(20)
    long = FindPlan.Goal(problem=hard_problem(), time_limit=20.0)

    def send(goal, *more):
        asked = in_spinning_thread(client.node, lambda: action.send_goal_async(goal, *more))
        sent = result_of(asked)
        return sent, in_spinning_thread(client.node, sent.get_result_async)

    goal, outcome = send(long, lambda it: reports.append(it.feedback.best))
    assert soon(lambda: reports)
    assert reports[0].steps
    assert not reports[0].id
    client.feedback(id="meanwhile", person=person, kind="told", feature=HEAT)
    client.belief_after("meanwhile")
    assert client.plan(person=person).success
    assert not outcome.done()
    goal.cancel_goal_async()
    assert result_of(outcome).status == GoalStatus.STATUS_CANCELED
    assert outcome.result().result.plan.steps
    assert order(result_of(send(FindPlan.Goal(person="stranger"))[1]).result.plan) == "cdba"
    assert result_of(send(FindPlan.Goal(scenario="nil"))[1]).status == GoalStatus.STATUS_ABORTED


def test_parameters_are_described_and_checked(client):
    described = client.call(DescribeParameters, "describe_parameters", names=list(SPECS))
    assert all(it.description and it.additional_constraints for it in described.descriptors)
    wrong = {
        "time_limit": -1.0,
        "step_wait": math.nan,
        "plan_idle_time": "long",
        "backend": "symk",
        "scenarios": [str(EXAMPLES / "porter/scenario.yaml")],
        "store": "/tmp/elsewhere",
    }
    given = [Parameter(name, value=value).to_parameter_msg() for name, value in wrong.items()]
    results = client.call(SetParameters, "set_parameters", parameters=given).results
    assert [bool(it.reason) and not it.successful for it in results] == [True] * len(wrong)


def test_lifecycle(node, client, person):
    def change(label):
        return client.call(ChangeState, "change_state", transition=Transition(label=label)).success

    plan = client.plan(person=person).plan
    assert client.call(GetState, "get_state").current_state.label == "active"
    assert not client.call(ChangeState, "change_state", transition=Transition(id=1)).success
    assert change("deactivate")
    assert "not active" in client.plan().message
    assert change("cleanup")
    assert node.workers() == []
    assert change("configure")
    assert change("activate")
    assert list(carry_out(client, plan).knows) == pytest.approx(list(plan.knows))


def test_a_short_soak(node):
    figures = soak(node, 300)
    assert (figures["wrong answers"], figures["feedback lost"]) == (0, 0)
