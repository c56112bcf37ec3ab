import json
import re
import signal
import subprocess
import sys
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import urlopen

import pytest
from flask import Flask
from scenario_kit import changed_example
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.console.operator import watcher_link
from trust_planner.console.pages import Polls
from trust_planner.console.watcher import best_question
from trust_planner.execution.progress import Progress

HEAT = "Long corridors beside a fire overheat me."


def words(planner, belief):
    return " ".join(step.reason for step in planner.plan(belief, "spoken").steps)


def kinds(people, person, planner):
    return [moment.event.kind for moment in people.history(person, planner.scenario)]


def tap(page, name, step=1):
    """On the step under way, or with 2 on the one before."""
    page.locator("#react-summary").click()
    page.locator(f"#step-{step}").get_by_role("button", name=name).click()


def test_a_tap_is_recorded_and_its_reply_counts_as_told(page, expect, console, people, rescue):
    people.follow("ana", rescue, rescue.plan(strategy="spoken"))
    page.goto(watcher_link(console(), "ana"))
    expect(page.locator("#probably")).not_to_contain_text(HEAT)
    tap(page, "That surprised me")
    expect(page.locator("#reply")).to_contain_text(HEAT)
    expect(page.locator("#probably")).to_contain_text(HEAT)
    assert kinds(people, "ana", rescue) == ["surprise", "told"]
    assert HEAT not in words(rescue, people.belief("ana", rescue.scenario))


def test_it_follows_the_robot_and_works_by_keyboard(page, expect, console, people, rescue):
    plan_id = people.follow("ana", rescue, rescue.plan(strategy="active"))
    page.goto(watcher_link(site := console(), "ana"))
    expect(page.locator("#step-1-expected-1")).to_have_text("go to room D")
    page.locator("#react-summary").focus()
    people.observe(plan_id, 1)
    step = {"plan_id": plan_id, "step": 1, "action": "(move entrance room-c)"}
    site.hear(Progress(kind="done", text="", **step))
    site.hear(Progress(kind="said", text="To you.", plan_id=plan_id, people=["ana"]))
    site.hear(Progress(kind="said", text="To another.", plan_id=plan_id, people=["ben"]))
    expect(page.locator("#said")).to_contain_text(re.compile(r"At \d+:\d\d.*To you\."))
    expect(page.get_by_role("img")).to_have_accessible_name("A map. The robot is at room C.")
    expect(page.locator("#react-summary")).to_be_focused()
    assert "To another." not in page.content()
    page.keyboard.press("Enter")
    page.locator("#step-2-surprise").focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#reply")).to_contain_text(HEAT)
    first, *_ = people.history("ana", rescue.scenario)
    assert (first.event.step, first.event.action) == (1, "(move entrance room-d)")
    assert sorted(kinds(people, "ana", rescue)) == ["expected", "told", "watched"]


def test_the_first_screen_has_the_place_the_map_and_the_box(page, expect, console, people):
    planner = tp.Planner(tp.load_scenario(EXAMPLES / "hospital"))
    people.observe(people.follow("visitor", planner, planner.plan(strategy="optimal")), 1)
    page.goto(watcher_link(console(scenario=str(EXAMPLES / "hospital")), "visitor"))
    expect(page.locator("#now")).to_contain_text("on its way to")
    for part in ("#now", ".map", "#asked"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_open_steps_stay_under_the_finger(page, expect, console, people, rescue):
    plan_id = people.follow("ana", rescue, rescue.plan(strategy="active"))
    page.goto(watcher_link(console(), "ana"))
    page.locator("#react-summary").click()
    button = page.locator("#step-1-surprise")
    box = button.bounding_box()
    people.observe(plan_id, 1)
    expect(page.locator("#now")).to_contain_text("is at room C")
    assert button.bounding_box() == box
    button.click()
    expect(page.locator("#reply")).to_contain_text("room D")
    [event] = [
        moment.event
        for moment in people.history("ana", rescue.scenario)
        if moment.event.kind == "surprise"
    ]
    assert event.step == 1
    expect(page.locator("#step-2")).to_contain_text("go to room C")


def test_a_corrected_expectation_replaces_the_first(console, people):
    planner = tp.Planner(tp.load_scenario(EXAMPLES / "office"))
    plan = planner.plan(strategy="optimal")
    plan_id = people.follow("ana", planner, plan)
    link = watcher_link(console(scenario=str(EXAMPLES / "office")), "ana")
    others = sorted(set(planner.expectations(plan.start).actions) - {plan.actions[0]})
    for action in others[:2]:
        form = {"tap": "expected", "plan": plan_id, "step": 1, "action": action}
        reply = urlopen(link, urlencode(form).encode()).read().decode()
        assert f"You expected me to {planner.scenario.say(action)}." in reply
    events = [moment.event for moment in people.history("ana", planner.scenario)]
    assert [event.action for event in events if event.kind == "expected"] == [others[1]]


def test_a_link_reaches_no_other_persons_plan(console, people, rescue):
    plan_id = people.follow("ben", rescue, rescue.plan(strategy="active"))
    link = watcher_link(console(), "ana")
    assert plan_id.encode() not in urlopen(link).read()
    with pytest.raises(HTTPError, match="400"):
        urlopen(link, f"tap=surprise&plan={plan_id}&step=1".encode())
    assert people.names() == []


def test_questions_go_both_ways(page, expect, console, people, rescue):
    people.follow("ana", rescue, rescue.plan(strategy="active"))
    page.goto(watcher_link(site := console(), "ana"))
    expect(page.locator("#question")).to_contain_text(HEAT)
    page.get_by_role("button", name="Yes, I knew").click()
    expect(page.locator("#question form")).to_have_count(0)
    expect(page.locator("#probably")).to_contain_text(HEAT)
    assert kinds(people, "ana", rescue) == ["knows"]
    for question, answer in (
        ("where r u going", "I am on my way to room C"),
        ("<i>moon</i>?", "That is something that I do not know"),
    ):
        page.locator("#asked").fill(question)
        page.locator("#asked").press("Enter")
        expect(page.locator("#reply")).to_contain_text(answer)
    page.goto(f"{site.address}/operator/{site.links.operator}")
    expect(page.locator("#questions")).to_contain_text("<i>moon</i>?")
    page.get_by_role("button", name="Erase these").click()
    expect(page.locator("#questions")).to_contain_text("There are none.")


def test_a_lost_connection_is_shown_and_mended(page, expect, console, people, rescue):
    plan_id = people.follow("ana", rescue, rescue.plan(strategy="active"))
    page.goto(link := watcher_link(console(), "ana"))
    console.stop()
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    tap(page, "That surprised me")
    expect(page.locator("#reply")).to_contain_text("may not have reached")
    people.observe(plan_id, 1)
    console(port=urlsplit(link).port)
    expect(page.locator("#now")).to_contain_text("is at room C")
    expect(page.locator("#connection")).to_be_empty()
    assert kinds(people, "ana", rescue) == ["watched"]


def test_forget_me_and_nobody_else(page, expect, console, people, rescue, store):
    name = "<img src=x onerror=alert(1)>"
    people.watch(["ben", name], rescue, rescue.plan())
    page.goto(link := watcher_link(console(), name))
    expect(page.locator("#belief")).to_contain_text(f"It knows you as {name}.")
    held = page.request.get(f"{link}/records.json")
    assert held.json()["person"] == name
    assert '"ben"' not in held.text()
    assert "ben" not in page.content()
    page.get_by_text("Forget me", exact=True).click()
    page.get_by_role("button", name="erase my records").click()
    expect(page.locator("#belief")).to_contain_text("holds nothing about you")
    people.watch(["ben", name], rescue, rescue.plan())
    assert people.names() == ["ben"]
    assert not any(name.encode() in file.read_bytes() for file in store.parent.iterdir())
    page.get_by_role("button", name="Record me again").click()
    expect(page.locator("#reply")).to_contain_text("From now on")
    people.watch(name, rescue, rescue.plan())
    assert name in people.names()


def test_a_visitor_reads_nothing_private_and_staff_read_all(console, people, tmp_path):
    site = (
        "moves: [drive, pass-door, ride-lift]\nstaff: [ana]\nprivate: [lab, has_badge]\nphrases:\n"
    )
    path = changed_example(tmp_path / "office", "office", "scenario.yaml", ("phrases:\n", site))
    planner = tp.Planner(tp.load_scenario(path))
    plan = planner.plan(strategy="optimal")
    plan_id = people.follow(["ana", "visitor"], planner, plan)
    for step in (1, 2, 3):
        people.observe(plan_id, step)
    served = console(scenario=str(path))

    def all_read_by(person):
        link = watcher_link(served, person)
        pages = [urlopen(link).read(), urlopen(f"{link}/records.json").read()]
        taps = [f"surprise&step={step}" for step in (2, 3, 4)]
        taps += [f"ask&question=why+not+{name}" for name in ("load", "the+ramp")]
        for tap in (*taps, "ask&question=what+is+your+plan", "ask&question=what+can+you+do"):
            try:
                pages.append(urlopen(link, f"plan={plan_id}&tap={tap}".encode()).read())
            except HTTPError as error:
                pages.append(error.read())
        return b"".join(pages).decode()

    secrets = [r"\bsamples\b", r"\bletters\b", r"\blab\b", "badge"]
    by_staff = all_read_by("ana")
    by_visitor = all_read_by("visitor")
    assert all(re.search(secret, by_staff) for secret in secrets)
    assert [secret for secret in secrets if re.search(secret, by_visitor)] == []
    assert "load a parcel" in by_visitor
    assert "drive to the mail room" in by_visitor


def test_a_download_has_only_the_steps_that_they_saw(console, people, rescue):
    plan_id = people.follow("ana", rescue, rescue.plan(strategy="active"))
    people.observe(plan_id, 1)
    people.observe(plan_id, 2, unseen=True)
    records = json.load(urlopen(f"{watcher_link(console(), 'ana')}/records.json"))
    assert set(records) == {"person", "domains", "answers"}
    assert [event["step"] for event in records["domains"]["rescue"]["events"]] == ["go to room C"]


@pytest.mark.parametrize(
    ("chances", "asked"), [({"a": 0.8, "b": 0.4}, "b"), ({"a": 0.97, "b": 0.02}, ""), ({}, "")]
)
def test_the_question_is_the_one_most_in_doubt(chances, asked):
    assert best_question(chances) == asked


def test_beside_a_node_a_tap_counts_once(start_node, tmp_path):
    from trust_planner import msg
    from trust_planner.ros import qos
    from trust_planner.ros.waiting import wait_for

    node = start_node(EXAMPLES / "rescue")
    client = node.client
    namespace = node.client.name.rpartition("/")[0]
    client.feedback(id="a", person="ana", kind="knows", feature="avoids_heat", answer="yes")
    client.belief_after("a")
    plan = client.plan(person="ana", strategy="spoken").plan
    assert HEAT not in plan.steps[0].reason
    said = client.node.create_publisher(msg.Progress, f"{namespace}/executor/progress", qos.HISTORY)
    said.publish(msg.Progress(kind="planned", plan_id=plan.id, actions=[plan.steps[0].action]))
    said.publish(msg.Progress(kind="said", text="Mind the fire.", plan_id=plan.id, people=["ana"]))
    command = [sys.executable, "-m", "trust_planner", "console", "--store", node.store, "--port=0"]
    command += ["--person", "ana", "--ros-args", "-r", f"__ns:={namespace}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = [process.stdout.readline() for _ in range(2)][1].split()[-1]
            assert link.startswith("http://127.0.0.1:")
            assert wait_for(lambda: b"Mind the fire." in urlopen(link).read(), 120)
            for _ in range(2):
                urlopen(link, f"tap=surprise&plan={plan.id}&step=1".encode()).close()
            client.belief_after(f"tap/surprise/{plan.id}/1")
            events = json.load(urlopen(f"{link}/records.json"))["domains"]["rescue"]["events"]
            assert [event["kind"] for event in events] == ["knows", "surprise", "told"]
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0


def test_many_open_pages_take_turns(monkeypatch):
    monkeypatch.setattr("trust_planner.console.pages.time", SimpleNamespace(monotonic=lambda: 9))
    with Flask(__name__).test_request_context():
        polls = Polls()
        waits = [float(polls.answer("").headers["Poll-After"]) for _ in range(1000)]
    assert (waits[0], waits[20], waits[40], waits[-1]) == (1, 2, 3, 25)
