"""Every language has every sentence, and a scenario can put its own in their place."""

import re

import pytest
from scenario_kit import office_with_posts
from shared_files import EXAMPLES, ROOT

import trust_planner as tp
from trust_planner.language.catalogue import LANGUAGES, catalogue_of
from trust_planner.language.language import Language
from trust_planner.language.placeholders import placeholders_in
from trust_planner.scenario.privacy import public_view


def office(folder, lines):
    return tp.load_scenario(office_with_posts(folder, ("phrases:\n", f"{lines}\nphrases:\n")))


@pytest.mark.parametrize("code", LANGUAGES)
def test_a_catalogue_has_the_english_keys_and_no_other_placeholders(code):
    english = catalogue_of("en")
    catalogue = catalogue_of(code)
    assert catalogue.keys() == english.keys()
    for key, text in catalogue.items():
        assert placeholders_in(text) <= placeholders_in(english[key]), key


def test_every_key_that_the_source_asks_for_exists():
    sources = [*ROOT.glob("trust_planner/**/*.py"), *ROOT.glob("trust_planner/**/*.html")]
    if not sources:
        pytest.skip("the package is installed, and its source is not here")
    call = re.compile(
        r"""(?:language\.(?:sentence|phrase)|events\.say|_entry)\(\s*["'](\w+)["'][,)]"""
    )
    keys = {key for path in sources for key in call.findall(path.read_text())}
    assert len(keys) > 20
    assert keys - catalogue_of("en").keys() == set()


def test_a_dutch_site_says_nothing_in_english():
    scenario = tp.load_scenario(EXAMPLES / "care-home" / "scenario-nl.yaml")
    errand = scenario.changed(goal="(delivered lunch)")
    reasons = [step.reason for step in tp.Planner(errand).plan(scenario.prior, "spoken").steps]
    assert any(reason.startswith("Ik ga naar de keuken") for reason in reasons)
    assert not re.search(r"\b(I|the|going)\b", " ".join(reasons))


def test_a_scenario_overrides_one_entry(tmp_path):
    scenario = office(tmp_path, "language: DE-at\nsentences: {Going_To: 'Auf nach {stop}!'}")
    assert scenario.language.sentence("going_to", stop="Graz") == "Auf nach Graz!"
    assert scenario.language.sentence("stop") == "Ich muss anhalten."
    assert scenario.key != office(tmp_path, "language: de").key


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("language: fr", "unknown language 'fr'. There are de, en, nl"),
        ("cost_unit: feet", "Write metres or seconds"),
        ("sentences: {going_too: x}", "Did you mean 'going_to'"),
        ("sentences: {going_to: 'To {stob}'}", "has no placeholder 'stob'"),
        ("sentences: {locale: xx_YY}", "unknown locale"),
    ],
)
def test_a_mistake_is_named_with_its_line(lines, message, tmp_path):
    with pytest.raises(tp.InputError, match=rf"scenario.yaml:\d+: .*{message}"):
        office(tmp_path, lines)


@pytest.mark.parametrize(
    ("language", "listed", "cost"),
    [
        (Language("en", "seconds"), "a, b and c", "2 minutes"),
        (Language("nl", "metres"), "a, b en c", "125 meter"),
        (Language("de"), "a, b und c", "124,6"),
    ],
)
def test_lists_and_costs_are_in_the_language(language, listed, cost):
    assert language.listed(["a", "b", "c"]) == listed
    assert language.cost(124.6) == cost


def test_phrases_that_leave_the_article_to_the_action_get_exactly_one(tmp_path):
    (tmp_path / "scenario.yaml").write_text(
        f"domain: {EXAMPLES}/care-home/domain.pddl\nproblem: {EXAMPLES}/care-home/problem.pddl\n"
        "moves: [drive]\nphrases: {drive: 'drive to the {to}', load: 'load the {i}'}\n"
    )
    scenario = tp.load_scenario(tmp_path)
    assert scenario.phrase_of("kitchen") == "the kitchen"
    assert scenario.say("(load tea kitchen)") == "load the tea"
    assert public_view(scenario).scenario.say("(load tea kitchen)") == "load an item"
