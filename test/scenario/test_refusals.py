"""Input that is contradictory, unsafe to print, or too much for its limits."""

import pytest
from scenario_kit import changed_example, input_scenario, scenario_of
from shared_files import EXAMPLES, INPUTS

import trust_planner as tp
from trust_planner.cli.main import main


def test_an_object_of_two_types_is_refused():
    with pytest.raises(tp.InputError, match=r"problem.pddl:2: 'tug' is declared as both cart and"):
        input_scenario("object-two-types")


@pytest.mark.parametrize(
    ("domain", "objects", "cause"),
    [
        ("(:constants tug - cart)", "tug - spot", "'tug' is declared as both"),
        ("(:predicates (on ?a) (on ?a ?b))", "", "'on' is declared twice"),
        ("(:functions (far ?a - cart) (far ?a - spot))", "", "'far' is declared twice"),
    ],
)
def test_other_declarations_may_not_contradict_each_other(domain, objects, cause, tmp_path):
    with pytest.raises(tp.InputError, match=cause):
        scenario_of(tmp_path, f"(:types cart spot) {domain}", f"(:objects {objects}) (:goal (and))")


def test_saying_the_same_twice_is_no_contradiction(tmp_path):
    domain = "(:types tug - cart) (:constants ted - tug) (:predicates (on ?a) (on ?b))"
    scenario = scenario_of(tmp_path, domain, "(:objects ted - cart ted - tug) (:goal (and))")
    assert tp.Planner(scenario).plan().actions == []


def test_what_is_handed_out_cannot_be_changed():
    scenario = tp.load_scenario(EXAMPLES / "rescue")
    assert isinstance(scenario.apply(scenario.start, "(move entrance room-c)"), frozenset)
    likelihood = tp.Planner(scenario).expectations(scenario.start).likelihood
    for array in (scenario.prior.weights, likelihood):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("scenario.yaml", "phrases:", 'phrases:\n  elsewhere: "a\\e[2Jb"'),
        ("scenario.yaml", "description: I do not", 'description: "I\\rdo not" #'),
        ("scenario.yaml", "  has_badge:", '  "has\\x9b2J":'),
        ("problem.pddl", "(:objects", "(:objects a\x1b[2J"),
    ],
)
def test_control_characters_are_refused_unprinted(file, old, new, tmp_path, capsys):
    assert main(["plan", str(changed_example(tmp_path, "office", file, (old, new)))]) == 2
    error = capsys.readouterr().err
    assert f"{file}:" in error
    assert "control character" in error
    assert error.strip().isprintable()


def test_an_objects_phrase_may_have_braces(tmp_path):
    change = "lab: the lab", 'lab: the lab {east}\n  of-another-problem: "{b}"'
    scenario = tp.load_scenario(changed_example(tmp_path, "office", "scenario.yaml", change))
    assert scenario.say("(drive store lab)") == "drive to the lab {east}"


def test_the_time_limit_holds_while_quantifiers_are_ground(capsys):
    files = [str(INPUTS / "nested-quantifiers" / f"{name}.pddl") for name in ("domain", "problem")]
    assert main(["plan", *files, "--time-limit", "0.05"]) == 1
    assert "time limit" in capsys.readouterr().err
    with pytest.raises(tp.InputError, match=r"'forall' or 'exists' takes .* past the limit"):
        tp.Planner(input_scenario("nested-quantifiers")).plan(time_limit=600)


@pytest.mark.parametrize("between", ["\n", " "])
def test_the_time_limit_holds_while_a_file_is_read(between, tmp_path, capsys):
    """The mistake at the file's end is never reached."""
    (tmp_path / "big.pddl").write_text("(define (problem big) (:init" + f"(at a){between}" * 10**6)
    words = ["plan", str(EXAMPLES / "rescue/domain.pddl"), str(tmp_path / "big.pddl")]
    assert main([*words, "--time-limit", "0.05"]) == 1
    assert "time limit" in capsys.readouterr().err
