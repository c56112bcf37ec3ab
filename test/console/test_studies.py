"""Every participant here is simulated."""

import csv
import json
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlencode, urlsplit
from urllib.request import urlopen

import pytest
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.cli.main import main
from trust_planner.console.operator import study_link
from trust_planner.console.studies.design import load_study
from trust_planner.console.studies.policy_material import policy_materials
from trust_planner.console.studies.session import RunningStudy
from trust_planner.reports.policy_pictures import state_png

GRIDS = EXAMPLES / "studies" / "critical-states.yaml"
HEAD = f"title: T\nconsent: <b>May we?</b>\nscenario: {EXAMPLES / 'rescue'}\n"
PLANS = f"""{HEAD}conditions: {{silent: {{strategy: active}}}}
after_each:
  heat: {{ask: "Does heat harm it?", feature: avoids_heat}}
  odd: {{ask: That was odd., kind: surprise, points: 5}}
  next: {{ask: "What next?", kind: expected}}
at_end: {{remarks: {{ask: "Remarks?", kind: text}}}}
"""


def written(tmp_path, text):
    file = tmp_path / "trial.yaml"
    file.write_text(text)
    return file


def answer(page):
    """The first choice of each question, by keyboard."""
    for question in page.locator("fieldset:has(input)").all():
        question.locator("input").first.press("Space")
    for text in page.locator("textarea").all():
        text.fill("=1+1")
    with page.expect_navigation():
        page.locator("button.main").press("Enter")


def results(capsys, *words):
    assert main(["study", *map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_plan_study_with_a_reload(page, console, people, rescue, store, tmp_path, capsys):
    file = written(tmp_path, PLANS)
    site = console(file)
    page.goto(study_link(site, "trial"))
    assert page.locator(".prose").inner_text() == "<b>May we?</b>"
    assert results(capsys, file, "--store", store)["conditions"]["silent"]["begun"] == 0
    answer(page)
    assert page.locator("h2").inner_text() == "Before step 1"
    for _ in range(3):
        answer(page)
    console(file, port=urlsplit(site.address).port)
    page.reload()
    assert page.locator("h2").inner_text().startswith("Step 2: ")
    assert page.request.post(page.url, form={"page": "4"}).status == 400
    assert "Step 2: " in page.request.post(page.url, form={"page": "3", "answer-0": "1"}).text()
    page.goto(study_link(site, "trial"))
    assert page.locator("button.main").is_hidden()
    page.get_by_text("That was me").click()
    page.get_by_text("Step 2: ").wait_for()
    while not page.locator("#code").count():
        answer(page)
    code = page.locator("#code").inner_text()
    page.reload()
    assert page.locator("#code").inner_text() == code

    [person] = people.names()
    actions = rescue.plan(strategy="active").actions
    events = [moment.event for moment in people.history(person, rescue.scenario)]
    assert [event.action for event in events if event.kind == "watched"] == actions
    assert [event.answer for event in events if event.kind == "knows"] == [True] * len(actions)
    assert [event.surprise for event in events if event.kind == "surprise"] == [0] * len(actions)
    assert [event.kind for event in events[:4]] == ["expected", "surprise", "watched", "knows"]
    found = results(capsys, file, "--store", store, "--csv", tmp_path / "out.csv")
    assert found["conditions"] == {"silent": {"begun": 1, "finished": 1}}
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row["answer"] for row in rows[-2:]] == ["'=1+1", code]

    page.get_by_text("Withdraw, and forget me").click()
    page.get_by_role("button", name="erase my answers").click()
    page.get_by_text("You have withdrawn").wait_for()
    assert person.encode() not in store.read_bytes()


def test_a_policy_study_with_a_reload(page, console, store, capsys):
    page.goto(study_link(console(GRIDS), "critical-states"))
    headings = []
    while not page.locator("#code").count():
        headings.append(page.locator("h2").inner_text())
        if headings[-1] == "Quiz 2 of 6":
            picture = page.locator("img").get_attribute("src")
            page.reload()
            assert page.locator("img").get_attribute("src") == picture
        answer(page)
    assert [heading.split()[0] for heading in headings[2:-1]] == ["Example"] * 5 + ["Quiz"] * 6
    measures = [row["measure"] for row in results(capsys, GRIDS, "--store", store)["results"]]
    assert measures[:3] == ["agree: 1 to 7", "quiz: share right", "trust: 1 to 7 (at the end)"]


def test_the_control_is_drawn_afresh_and_nobody_is_shown_the_quiz():
    def shown(material, person, part):
        return {
            shown_page.shown for shown_page in material.pages(person) if shown_page.part == part
        }

    critical, control = policy_materials(load_study(GRIDS)).values()
    policy = tp.load_policy(EXAMPLES / "grids" / "worlds.yaml")
    assert shown(critical, "a", "example") == {
        example.name for example in tp.explain_policy(policy)
    }
    assert shown(control, "a", "example") != shown(control, "b", "example")
    quiz = shown(critical, "a", "quiz")
    for person in map(str, range(30)):
        assert shown(control, person, "quiz") == quiz
        assert len(shown(control, person, "example") - quiz) == 5


@pytest.mark.parametrize("file", ["grids/worlds.yaml", "floor/policy.yaml"])
def test_a_quiz_picture_is_the_same_whatever_the_answer(file):
    policy = tp.load_policy(EXAMPLES / file)
    [example] = tp.explain_policy(policy, 1, estimate=False)
    other = replace(example, action=example.other_action, pose=example.other_pose, sentence="")
    other = replace(other, action_probabilities=example.action_probabilities[::-1])
    assert state_png(policy, example, False) == state_png(policy, other, False)
    assert state_png(policy, example, True) != state_png(policy, other, True)


def test_groups_stay_even_and_get_intervals(console, store, tmp_path, capsys):
    text = f"""{HEAD}conditions: {{a: {{strategy: optimal}}, b: {{strategy: spoken}}}}
at_end: {{liked: {{ask: Liked.}}, again: {{ask: "Again?", choices: ["yes", "no"]}}}}"""
    file = written(tmp_path, text)
    link = study_link(console(file), "trial")
    for number in range(8):  # each two in a row are in different groups
        address = urlopen(link).url
        form = {"answer-0": number // 2, "answer-1": int(number < 2)}
        for page in range(20 if number < 6 else 2):
            urlopen(address, urlencode(form | {"page": page}).encode()).close()
    found = results(capsys, file, "--store", store)
    assert list(found["conditions"].values()) == [{"begun": 4, "finished": 3}] * 2
    figures = [[row["mean"], row["low"], row["high"]] for row in found["results"]]
    assert figures[:2] == [pytest.approx([2, 1, 4.484], abs=1e-3)] * 2  # t = 4.303
    assert figures[2:4] == [pytest.approx([2 / 3, 0.208, 0.939], abs=1e-3)] * 2
    with pytest.raises(tp.InputError, match="differ from those"):
        console(written(tmp_path, text.replace("spoken", "explicable")))


SHORT = f"""{HEAD}conditions: {{a: {{strategy: optimal}}}}
at_end:
  heat: {{ask: "Does heat harm it?", feature: avoids_heat, choices: [harmed, unharmed]}}
  safe: {{ask: It is safe., ends: [never, always]}}
"""


def take_part(site):
    """Always the first choice."""
    address = urlopen(study_link(site, "trial")).url
    for page in range(20):
        urlopen(address, urlencode({"page": page, "answer-0": 0, "answer-1": 0}).encode()).close()


def means(report):
    return {row["measure"].replace(" (at the end)", ""): row["mean"] for row in report["results"]}


@pytest.mark.parametrize("has_design", [True, False], ids=["now", "a store of version 0.2"])
def test_results_go_by_what_participants_were_given(has_design, console, store, tmp_path, capsys):
    file = written(tmp_path, SHORT)
    take_part(console(file))
    console.stop()
    if not has_design:
        with closing(sqlite3.connect(store)) as database, database:
            database.execute("DELETE FROM answers WHERE part = 'design'")
    before = results(capsys, file, "--store", store)
    assert means(before) == {"heat: share of 'harmed'": 1, "safe: 1 to 7": 1}
    written(tmp_path, SHORT.replace("harmed, unharmed", "unharmed, harmed").replace("safe:", "x:"))
    after = results(capsys, file, "--store", store)
    if has_design:
        assert after["results"] == before["results"]
    else:
        assert means(after) == {"heat: share of 'yes'": 1, "safe: from 1 up": 1}
    assert "has changed since" in after["notes"][0]


def test_a_question_that_was_reworded_is_reported_for_each_wording(
    console, store, tmp_path, capsys
):
    file = written(tmp_path, SHORT)
    take_part(console(file))
    take_part(console(written(tmp_path, SHORT.replace("never, always", "always, never"))))
    report = results(capsys, file, "--store", store)
    assert [(row["participants"], row["asked"]) for row in report["results"]] == [
        (2, "Does heat harm it?"),
        (1, "It is safe. (1: never, 7: always)"),
        (1, "It is safe. (1: always, 7: never)"),
    ]


def test_an_export_replaces_only_an_earlier_export_of_its_store(console, store, tmp_path):
    file = written(tmp_path, SHORT)
    site = console(file)
    export = tmp_path / "answers.csv"
    for participants in (1, 2):
        take_part(site)
        assert main(["study", str(file), "--store", str(store), "--csv", str(export)]) == 0
        assert export.read_text().count("consent") == participants
    console.stop()
    for target, options in [(export, []), (store, ["--store", store]), (file, ["--store", store])]:
        before = target.read_bytes()
        assert main(["study", *map(str, [file, "--csv", target, *options])]) == 2
        assert target.read_bytes() == before


def test_the_taxi_study_has_three_plans_that_can_be_followed():
    materials = RunningStudy(load_study(EXAMPLES / "studies" / "taxi.yaml"))._materials
    assert len({repr(material.outline) for material in materials.values()}) == 3
    pages = materials["optimal"].pages("")
    assert all(re.search(r": (drive [a-z]+|fetch guest [A-H])$", page.heading) for page in pages)
    assert sum(bool(label) for *_, label in materials["optimal"].start.places) == 8
    assert sum(bool(label) for *_, label in pages[-1].map.places) == 4


def test_words_come_before_their_step_and_labels_add_to_the_others(tmp_path):
    text = f"{HEAD}labels: {{room-a: Here}}\nconditions: {{a: {{strategy: spoken}}}}"
    before, step, *_ = RunningStudy(load_study(written(tmp_path, text)))._materials["a"].pages("")
    assert (before.heading, bool(before.said), before.map.done) == ("Before step 1", True, [])
    assert (step.heading, step.said) == ("Step 1: go to room C", ())
    assert {"Here", "room C"} <= {label for *_, label in step.map.places}


def test_the_csv_has_the_words_and_the_step_and_results_come_in_order(
    console, store, tmp_path, capsys
):
    question = "after_each: {heat: {ask: Heat, feature: avoids_heat, choices: [hot, cold]}}"
    conditions = "conditions: {a: {strategy: optimal}, b: {strategy: active}}"
    file = written(tmp_path, f"{HEAD}{conditions}\n{question}\nat_end: {{safe: {{ask: Safe}}}}")
    site = console(file)
    take_part(site)
    take_part(site)
    report = results(capsys, file, "--store", store, "--by-step", "--csv", tmp_path / "out.csv")
    *by_step, last = dict.fromkeys(row["measure"] for row in report["results"])
    assert by_step == [f"heat: share of 'hot' (step {n})" for n in range(1, len(by_step) + 1)]
    assert last.endswith("(at the end)")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [(row["answer"], row["step"]) for row in rows[1:3]] == [("hot", "1"), ("hot", "2")]


def test_the_corridor_study_shows_what_one_post_sees_and_can_be_asked(console, people, rescue):
    file = EXAMPLES / "studies" / "corridor.yaml"
    link = study_link(console(file), "corridor")
    pages = []
    for _ in range(3):
        address = urlopen(link).url
        for number in range(40):
            question = {"page": number, "ask": "yes", "question": "Why not the bed lift?"}
            pages.append(urlopen(address, urlencode(question).encode()).read().decode())
            form = {"page": number} | {f"answer-{index}": 0 for index in range(5)}
            urlopen(address, urlencode(form).encode()).close()
    assert sum("Your completion code" in page for page in pages) > 3
    assert any("You asked" in page and "I leave the bed lift free" in page for page in pages)
    assert not any("upstairs</h2>" in page for page in pages)
    home = tp.load_scenario(EXAMPLES / "care-home")
    assert len(people.names()) == 3  # and so no post of the real site
    for person in people.names():
        seen = [moment.event.action for moment in people.history(person, home)]
        assert all(re.search(r" (n0|kitchen)\b", action) for action in seen if action)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("after_each", "after_eech", r":5: unknown key 'after_eech'. Did you mean 'after_each'"),
        ("avoids_heat", "avoids_meat", r":6: unknown feature .* 'avoids_heat'"),
        ("kind: text", "kind: surprise", r":9: .* Move it to `after_each`"),
        ("kind: text", "choices: [yes, no]", "Put quotes around yes"),
        ("kind: text", "kind: text, points: 3", "takes no `points`"),
        ("strategy: active", "speak: true", "needs a `strategy` or a `plan`"),
    ],
)
def test_mistakes_in_the_file_are_named(tmp_path, old, new, message):
    with pytest.raises(tp.InputError, match=message):
        RunningStudy(load_study(written(tmp_path, PLANS.replace(old, new))))
