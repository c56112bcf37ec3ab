"""Free text, follow-ups, a site's own words, and what a visitor may learn."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from labelled_questions import planned, read_questions, score
from scenario_kit import changed_example
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.language.catalogue import LANGUAGES, catalogue_of
from trust_planner.language.placeholders import placeholders_in

HERE = Path(__file__).parent


def scores_of(name):
    """The kind and the names do not depend on the search for a reason, so that is left out."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("trust_planner.questions.foils._MOST_SETS", 0)
        return [score(question) for question in read_questions(HERE / name)]


@pytest.fixture(scope="module")
def held_out():
    return scores_of("held_out.txt")


def test_nine_in_ten_held_out_questions_are_understood(held_out):
    assert len(held_out) >= 300
    assert sum(each.is_right for each in held_out) >= 0.9 * len(held_out)


@pytest.mark.xfail(strict=True, reason="5 of the 324 do, which is 1.5%")
def test_at_most_one_in_a_hundred_gets_an_answer_to_another_question(held_out):
    assert sum(each.is_confidently_wrong for each in held_out) <= 0.01 * len(held_out)


@pytest.mark.parametrize("name", sorted(path.name for path in HERE.glob("regression/*.txt")))
def test_what_has_been_understood_stays_so(name):
    scores = scores_of(f"regression/{name}")
    assert [each.question.turns for each in scores if not each.is_right] == []


@pytest.mark.parametrize("code", LANGUAGES)
def test_each_language_has_every_answer(code):
    def entries(language):
        catalogue = catalogue_of(language).items()
        return {key: placeholders_in(text) for key, text in catalogue if key.startswith("ask_")}

    assert entries(code) == entries("en")


def test_a_word_that_matches_nothing_is_not_dropped():
    planner, plan = planned("examples/office")
    assert planner.ask(plan, "Did you deliver the letters?").answered
    answer = planner.ask(plan, "Did you deliver the urgent letters?")
    assert (answer.kind, answer.answered, answer.yes) == ("unknown", False, None)
    assert "urgent" in answer.answer
    assert not planner.ask(plan, "and when?").answered


def test_mine_is_what_is_meant_for_the_askers_post():
    planner, plan = planned("examples/hospital")
    assert planner.ask(plan, "when will mine come", at="ward-2").about == ("insulin",)
    assert planner.ask(plan, "when will mine come", at="ward-3").about == ("linen",)
    assert planner.ask(plan, "is it on board?", at="ward-3").about == ("linen",)
    assert not planner.ask(plan, "when will mine come", at="ward-2", visitor=True).answered
    assert not planner.ask(plan, "when will mine come").answered
    assert planner.ask(plan, "the bloods").kind == "will"


def test_a_site_adds_its_own_synonyms(tmp_path):
    own = "synonyms:\n  samples: [test tubes, vials]\n  ride-lift: paternoster\nphrases:\n"
    path = changed_example(tmp_path, "office", "scenario.yaml", ("phrases:\n", own))
    planner = tp.Planner(tp.load_scenario(path))
    plan = planner.plan([], "optimal")
    assert planner.ask(plan, "where are the test tubes").about == ("samples",)
    assert planner.ask(plan, "can you take the paternoster").about == ("ride-lift",)
    path.write_text(path.read_text().replace("  samples: [", "  sample: ["))
    with pytest.raises(tp.InputError, match=r"scenario.yaml.*Did you mean 'samples'"):
        tp.load_scenario(path)


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        (" \n", {}, "is empty"),
        ("why " * 100, {}, "up to 300"),
        ("Where are you?", {"after_step": 99}, "after_step must be"),
        ("Where are you?", {"at": "loby"}, "Did you mean 'lobby'"),
    ],
)
def test_bad_input_is_refused(question, options, message):
    planner, plan = planned("examples/office")
    with pytest.raises(tp.InputError, match=message):
        planner.ask(plan, question, **options)


def test_swapping_hidden_names_changes_no_answer_to_a_visitor(tmp_path):
    """The morphine becomes the oxygen and so on, in the problem alone."""
    planner, plan = planned("examples/care-home")
    swaps = {"morphine": "oxygen", "oxygen": "morphine", "insulin": "pads", "pads": "insulin"}

    def swapped(text):
        return re.sub("|".join(swaps), lambda found: swaps[found[0]], text)

    shutil.copytree(EXAMPLES / "care-home", tmp_path, dirs_exist_ok=True)
    problem = tmp_path / "problem.pddl"
    problem.write_text(swapped(problem.read_text()))
    twin = tp.Planner(tp.load_scenario(tmp_path))
    steps = tuple(replace(step, action=swapped(step.action)) for step in plan.steps)
    twin_plan = replace(plan, steps=steps, start=twin.start)
    labelled = read_questions(HERE / "held_out.txt")
    questions = [each.turns[-1] for each in labelled if each.site == "examples/care-home"]
    forms = ("where is the {}", "did you pick up the {}", "why not the {}", "is the {} in room 12")
    questions += [form.format(name) for form in forms for name in ("morphine", "morfine", "oxygen")]
    differing_for_staff = 0
    for question in questions:
        answer = planner.ask(plan, question, 5, visitor=True, time_limit=600)
        assert answer == twin.ask(twin_plan, question, 5, visitor=True, time_limit=600)
        assert not re.search("morphine|oxygen|medicine|medroom|code", str(answer.to_json()))
        if "morphine" in question and "why" not in question.lower():
            differing_for_staff += planner.ask(plan, question, 5) != twin.ask(
                twin_plan, question, 5
            )
    assert differing_for_staff
    secret, absent = (planner.ask(plan, f"where is the {x}", 5, True) for x in ("morphine", "gold"))
    assert secret == absent


def test_a_floor_may_stand_before_a_places_name(tmp_path):
    named = ("landing: the landing", "landing: the first floor landing")
    planner = tp.Planner(
        tp.load_scenario(changed_example(tmp_path, "office", "scenario.yaml", named))
    )
    plan = planner.plan([], "optimal")
    for place in ("the first floor landing", "the landing on floor 1", "the landing"):
        assert planner.ask(plan, f"Will you go to {place}?").about == ("landing",)
    answer = planner.ask(plan, "Why not the letters first?")
    assert (answer.kind, answer.about) == ("why_order", ("letters",))
