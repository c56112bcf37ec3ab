"""The node's core with real worker processes, and no ROS."""

import shutil
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace

import psutil
import pytest
from node_ends import have_ended
from node_problems import hard_problem
from patience import soon, until_settled
from scenario_kit import office_with_posts
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.errors import BudgetError, NoPlanError, ScenarioFilesError
from trust_planner.people.messages import Feedback, Observation
from trust_planner.service.options import Options
from trust_planner.service.requests import ExplainRequest, PlanRequest, RecordRequest
from trust_planner.service.service import Service
from trust_planner.world.world import World, WorldChange


class Heard:
    def __init__(self):
        self.changes = []
        self.forgotten = []
        self.refusals = []
        self.failures = []
        self.changed = self.changes.append
        self.forgot = self.forgotten.append
        self.refused = self.refusals.append
        self.failed = self.failures.append


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    heard = Heard()
    options = Options(store=str(folder / "people.sqlite"), workers=1, step_wait=0.2)
    service = Service(options, heard)
    yield service, options, heard
    service.close()
    assert heard.failures == []


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(EXAMPLES / "grids", tmp_path / "grids")
    folder = shutil.copytree(EXAMPLES / "rescue", tmp_path / "rescue")
    until_settled(tmp_path)
    return folder


@pytest.fixture
def service(running, folder):
    service, options, heard = running
    policies = str(folder.parent / "grids/worlds.yaml"), str(folder / "scenario.yaml")
    service.options = replace(options, scenarios=(str(folder),), policies=policies)
    heard.changes.clear()
    heard.refusals.clear()
    return service


@pytest.fixture
def heard(running):
    return running[2]


def plan(service, seconds=0.0, **fields):
    return service.plan(PlanRequest(**fields), service.deadline(seconds))


def stored(service, plan_id):
    return service.recorder.call(lambda: service.recorder.ledger.plan(plan_id), service.deadline())


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def worker_processes(service):
    return [psutil.Process(worker.pid) for worker in service.pool.workers()]


def test_answers_are_kept_until_a_file_changes(service, folder):
    first = plan(service)
    again = plan(service)
    assert (again.plan is first.plan, again.id != first.id) == (True, True)
    edit(folder / "domain.pddl", "(total-cost) 1)", "(total-cost) 2)")
    assert plan(service).plan.cost == first.plan.cost + 4


def test_posts_are_remembered_and_see_the_steps_at_their_places(service, tmp_path):
    path = office_with_posts(tmp_path / "office")
    service.options = replace(service.options, scenarios=(str(path),))
    first = plan(service, strategy="spoken")
    assert (first.people, first.plan.watchers) == ((), ("porter", "chemist"))
    feedback = Feedback(kind="told", person="porter", feature="rides_lifts", plan_id=first.id)
    service.submit(feedback)
    for step in range(1, len(first.plan.steps) + 1):
        service.submit(Observation(plan_id=first.id, step=step))
    second = plan(service, strategy="spoken", people=("ana", "porter"))
    assert second.plan.watchers == ("ana", "porter", "chemist")
    assert second.plan.beliefs_before[1].knows["rides_lifts"] > 0.9
    assert second.plan.beliefs_before[2].knows["rides_lifts"] == pytest.approx(0.2)
    assert second.plan.beliefs_before[2].knows["has_badge"] > 0.6
    assert plan(service).people == ("default",)


def test_explanations_are_kept_until_a_file_changes(service, folder):
    def explain():
        return service.explain(ExplainRequest(), service.deadline())

    first = explain()
    assert explain() is first
    edit(folder.parent / "grids/worlds.yaml", "discount: 0.9", "discount: 0.5")
    assert explain().examples != first.examples


def test_a_scenario_is_explained_from_what_the_person_knows(service):
    def explain(person):
        request = ExplainRequest(policy="rescue", person=person)
        return service.explain(request, service.deadline())

    for feature in ("avoids_heat", "crosses_short_passages"):
        service.submit(Feedback(kind="told", person="taught", feature=feature))
    assert explain("taught").examples != explain("stranger").examples


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("scenario.yaml", "problem.pddl", "gone.pddl", "gone.pddl: cannot be read"),
        ("scenario.yaml", "settings:", "settings: [", "not valid YAML"),
        ("scenario.yaml", "settings:", "setings:", "Did you mean 'settings'"),
        ("scenario.yaml", "(effort entrance room-d)", "(effort entrance room-a)", "scenario.yaml:"),
        ("domain.pddl", "(:action move", "((:action move", "domain.pddl:"),
        ("problem.pddl", "(robot-in entrance)", "", "saved"),
    ],
)
def test_a_broken_file_fails_requests_until_it_is_mended(service, folder, file, old, new, cause):
    text = (folder / file).read_text()
    edit(folder / file, old, new)
    with pytest.raises(tp.TrustPlannerError, match=cause):
        plan(service)
    (folder / file).write_text(text)
    assert plan(service).plan.exact


@pytest.mark.parametrize(
    ("harm", "cause"), [(psutil.Process.suspend, "time limit"), (psutil.Process.kill, "died")]
)
def test_a_worker_that_hangs_or_crashes_costs_one_request(service, harm, cause):
    plan(service)
    workers = worker_processes(service)
    for worker in workers:
        worker.suspend()
    with ThreadPoolExecutor(1) as thread:
        request = thread.submit(plan, service, 1.0, strategy="optimal")
        assert soon(lambda: service.pool.busy)
        for worker in workers:
            harm(worker)
        with pytest.raises(tp.TrustPlannerError, match=cause):
            request.result()
    assert not all(worker.is_running() for worker in workers)
    for worker in filter(psutil.Process.is_running, workers):
        worker.resume()
    assert plan(service, strategy="optimal").plan.cost == 19


def test_a_hung_search_still_gives_its_best_so_far(service):
    def hang(_):
        for worker in workers:
            worker.suspend()

    plan(service)
    workers = worker_processes(service)
    planned = service.plan(PlanRequest(problem=hard_problem(12)), service.deadline(3), hang)
    for worker in filter(psutil.Process.is_running, workers):
        worker.resume()
    assert planned.id
    assert not planned.plan.exact
    assert "best plan so far" in planned.note


def test_a_worker_past_its_memory_is_ended(tmp_path):
    options = Options(scenarios=(str(EXAMPLES / "rescue"),), store=str(tmp_path / "s"), workers=1)
    service = Service(options, Heard())
    try:
        [worker] = service.pool.workers()
        worker.memory_limit = worker.memory() + 2**20
        with pytest.raises(BudgetError, match="memory limit"):
            plan(service, problem=hard_problem(150))
        assert not worker.is_alive
        assert plan(service).plan.exact
    finally:
        service.close()


def test_steps_off_the_plan_are_followed_while_every_worker_searches(service, heard):
    planned = plan(service, person="ana")
    deadline = service.deadline(600)
    with ThreadPoolExecutor(1) as thread:
        search = thread.submit(service.plan, PlanRequest(problem=hard_problem()), deadline)
        assert soon(lambda: service.pool.busy)
        # The second waits for the first far longer than step_wait, and no step is guessed.
        for step, action in enumerate(["(move entrance room-d)", "(collect d room-d)"], 1):
            service.submit(Observation(plan_id=planned.id, step=step, action=action))
        assert soon(lambda: sum(len(change.event_ids) for change in heard.changes) == 2)
        assert (search.done(), heard.refusals) == (False, [])
        service.forget("")
        with pytest.raises(tp.TrustPlannerError, match="forgotten"):
            search.result()


def test_a_gap_that_the_plan_does_not_fit_is_refused(service, heard):
    planned = plan(service)
    service.submit(Observation(plan_id=planned.id, step=1, action="(move entrance room-d)"))
    service.submit(Observation(plan_id=planned.id, step=3))
    assert soon(lambda: any("never came" in refusal for refusal in heard.refusals))
    assert service.recorder.waiting == 0


def test_an_idle_plan_closes(service, heard):
    service.options = replace(service.options, plan_idle_time=0.1)
    planned = plan(service)
    assert soon(lambda: stored(service, planned.id).closed)
    service.submit(Observation(plan_id=planned.id, step=1))
    assert soon(lambda: any("idle" in refusal for refusal in heard.refusals))


def test_cancelling_ends_an_outside_planner_and_its_files(tmp_path, monkeypatch):
    pytest.importorskip("up_symk")
    (scratch := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    files = {"scenarios": (str(EXAMPLES / "rescue"),), "store": str(tmp_path / "s")}
    service = Service(Options(backend="symk", workers=1, **files), Heard())
    try:
        [worker] = worker_processes(service)
        deadline = service.deadline(60)
        outside = []
        with ThreadPoolExecutor(1) as thread:
            search = thread.submit(service.plan, PlanRequest(problem=hard_problem()), deadline)
            assert soon(lambda: outside.extend(worker.children(recursive=True)) or outside)
            deadline.cancelled = "enough"
            with pytest.raises(tp.TrustPlannerError, match="enough"):
                search.result()
    finally:
        service.close()
    assert have_ended([worker, *outside])
    assert list(scratch.iterdir()) == []


def told(service, event_id, **fields):
    service.submit(Feedback(id=event_id, kind="told", feature="avoids_heat", **fields))


def announced(heard):
    return [event_id for change in heard.changes for event_id in change.event_ids]


def test_a_repeated_report_is_confirmed_again(service, heard):
    planned = plan(service, person="twice")
    for count in (2, 4):
        service.submit(Observation(plan_id=planned.id, step=1))
        told(service, "said", person="twice")
        assert soon(lambda: len(announced(heard)) == count)  # noqa: B023
    assert heard.changes[-1].events == 2


def test_a_step_refused_for_a_typo_can_be_sent_again_at_once(service, heard, folder):
    planned = plan(service, person="typo")
    edit(folder / "scenario.yaml", "settings:", "setings:")
    service.submit(Observation(plan_id=planned.id, step=1))
    assert soon(lambda: heard.refusals)
    edit(folder / "scenario.yaml", "setings:", "settings:")
    service.submit(Observation(plan_id=planned.id, step=1))
    assert soon(lambda: announced(heard) == [f"{planned.id}/1"])


def test_a_listener_that_raises_stops_nothing(service, heard, monkeypatch):
    monkeypatch.setattr(heard, "changed", lambda _: 1 / 0)
    told(service, "unheard")
    assert soon(lambda: heard.failures)
    assert "ZeroDivisionError" in heard.failures.pop()
    assert "ZeroDivisionError" in service.recorder.error
    monkeypatch.undo()
    told(service, "heard")
    assert soon(lambda: announced(heard) == ["heard"])


def test_one_bad_message_spares_its_batch(service, heard):
    planned = plan(service)
    with another_writer(service):
        told(service, "before")
        service.submit(Observation(plan_id=planned.id, step=1.0))
        told(service, "after")
    assert soon(lambda: announced(heard) == ["before", "after"])
    assert soon(lambda: len(heard.refusals) == 1 and heard.failures)
    heard.failures.clear()


@contextmanager
def another_writer(service):
    with closing(sqlite3.connect(service.options.store)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


RESCUE = tp.load_scenario(EXAMPLES / "rescue")
DOOR = WorldChange(drop_facts=("(corridor room-c room-a)",), news="Shut.", news_name="news:door")


def test_a_request_carries_its_world_whole(service):
    world = World(RESCUE.start).after(RESCUE, "(move entrance room-c)").changed(RESCUE, DOOR)
    world = world.changed(RESCUE, WorldChange(goal="(robot-in room-a)"))
    planned = plan(service, world=world, from_plan="long gone")
    assert planned.plan.actions[0] == "(move room-c room-d)"
    assert "news:door" in planned.plan.knows
    with pytest.raises(tp.InputError, match="no action changes it"):
        plan(service, world=World(frozenset(["(corridor room-a room-d)"])))


def test_no_plan_in_other_files_than_the_clients_is_not_called_no_plan(service):
    impossible = {"goal": "(corridor entrance room-b)"}
    with pytest.raises(NoPlanError):
        plan(service, scenario_key=RESCUE.key, **impossible)
    with pytest.raises(ScenarioFilesError):
        plan(service, scenario_key="of other files", **impossible)


@pytest.mark.parametrize("fate", ["open", "closed", "unknown", "contradicted"])
def test_a_step_with_its_world_counts_once_whatever_became_of_its_plan(service, fate):
    world = World(RESCUE.start)
    plan_id = "unknown" if fate == "unknown" else plan(service, world=world).id
    step = Observation(plan_id=plan_id, step=1, action="(move entrance room-c)", people=(fate,))
    if fate == "closed":
        plan(service, world=world, from_plan=plan_id)
    if fate == "contradicted":
        other = replace(step, action="(move entrance room-d)", people=(), unseen=True)
        service.record(RecordRequest(steps=(other,), world=world)).result(60)
    for _ in range(2):
        [change] = service.record(RecordRequest(steps=(step,), world=world)).result(60)
        assert (change.person, change.events) == (fate, 1)
        assert change.belief.knows["avoids_heat"] > RESCUE.prior.knows["avoids_heat"]


def test_a_receipt_names_what_was_refused(service):
    told = Feedback(kind="told", feature="avoids_hat", id="typo")
    with pytest.raises(tp.InputError, match="Did you mean 'avoids_heat'"):
        service.record(RecordRequest(feedback=(told,))).result(60)
    with pytest.raises(tp.InputError, match="needs an id"):
        service.record(RecordRequest(feedback=(replace(told, id=""),)))


def test_what_happened_before_a_forgetting_is_not_stored_after_it(service):
    world = World(RESCUE.start)
    step = Observation(
        plan_id=plan(service, world=world).id,
        step=1,
        action="(move entrance room-c)",
        people=("gone", "stays"),
    )
    _, since = service.forgotten_since([], 0.0, service.deadline())
    service.forget("gone")
    changes = service.record(RecordRequest(steps=(step,), world=world, age=3600)).result(60)
    assert [change.person for change in changes] == ["stays"]
    assert service.forgotten_since(step.people, since, service.deadline())[0] == ["gone"]
