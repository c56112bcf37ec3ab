"""PDDL as people publish it."""

import pytest
from scenario_kit import cheapest, scenario_of
from shared_files import SHARED, needs_shared

import trust_planner as tp

GO = """(:action go :parameters (?a ?b) :precondition (and (at ?a) (way ?a ?b))
          :effect (and (not (at ?a)) (at ?b)))"""
PREDICATES = "(:predicates (at ?x) (way ?x ?y))"
WALK = "(:objects a b c) (:init (at a) (way a b) (way b c)) (:goal (at c))"
PUBLISHED = sorted(path.name for path in SHARED.glob("pddl/*"))
LARGE = {"assembly", "barman", "cavediving", "childsnack", "parking", "snake", "termes"}


@pytest.mark.parametrize(
    "domain",
    [
        f"(:predicates (at ?x) (way ?x ?x)) {GO}",
        f"{PREDICATES} {GO.replace('(at ?', '(at?')}",
        f"{GO} (:functions ) {PREDICATES} (:requirements :fluents :timed-initial-literals)",
        f"(:types a) {PREDICATES} {GO}",
        f"{PREDICATES} {GO}".upper().replace("\n", "\r\n"),
        f"; caf\u00e9 (\n{PREDICATES} ; )\n{GO}",
    ],
)
def test_ordinary_oddities_change_nothing(domain, tmp_path):
    assert cheapest(scenario_of(tmp_path, domain, WALK)) == ["(go a b)", "(go b c)"]


def test_either_admits_both_types_and_no_third(tmp_path):
    domain = """(:types cup plate knife) (:predicates (clean ?x))
        (:action wash :parameters (?x - (either cup plate)) :effect (clean ?x))"""
    problem = "(:objects c - cup p - plate k - knife) (:init) (:goal (and (clean c) (clean p)))"
    scenario = scenario_of(tmp_path, domain, problem)
    assert cheapest(scenario) == ["(wash c)", "(wash p)"]
    with pytest.raises(tp.NoPlanError):
        cheapest(scenario.changed(goal="(clean k)"))


def test_derived_predicates_recurse_and_negate(tmp_path):
    domain = """(:predicates (source ?x) (wire ?x ?y) (closed ?x ?y) (live ?x) (safe ?x))
        (:derived (live ?x) (or (source ?x) (exists (?y) (and (closed ?y ?x) (live ?y)))))
        (:derived (safe ?x) (not (live ?x)))
        (:action close :parameters (?x ?y) :precondition (wire ?x ?y) :effect (closed ?x ?y))
        (:action open :parameters (?x ?y) :precondition (wire ?x ?y)
          :effect (not (closed ?x ?y)))"""
    problem = """(:objects a b c d) (:goal (and (live c) (safe d)))
        (:init (source a) (wire a b) (wire b c) (wire a d) (closed a d))"""
    plan = cheapest(scenario_of(tmp_path, domain, problem))
    assert plan == ["(close a b)", "(close b c)", "(open a d)"]


def test_quantifiers_and_equality(tmp_path):
    domain = """(:predicates (lit ?x) (fused ?x))
        (:action light-others :parameters (?x) :precondition (exists (?y) (fused ?y))
          :effect (forall (?y) (when (not (= ?x ?y)) (lit ?y))))"""
    problem = """(:objects a b c) (:init (fused b))
        (:goal (and (forall (?x) (imply (not (fused ?x)) (lit ?x))) (not (lit b))))"""
    assert cheapest(scenario_of(tmp_path, domain, problem)) == ["(light-others b)"]


def test_averting_a_harmful_effect_is_not_needless(tmp_path):
    domain = """(:predicates (there) (full) (open))
        (:action drive :effect (and (there) (when (open) (not (full)))))
        (:action shut :effect (not (open)))"""
    problem = "(:init (full) (open)) (:goal (and (there) (full)))"
    assert cheapest(scenario_of(tmp_path, domain, problem)) == ["(shut)", "(drive)"]


def test_an_action_whose_cost_has_no_value_cannot_be_used(tmp_path):
    domain = f"{PREDICATES} (:functions (far ?x ?y)) " + GO.replace(
        "(at ?b)", "(at ?b) (increase (total-cost) (* 2 (far ?a ?b)))"
    )
    problem = WALK.replace("(at a)", "(at a) (way a c) (= (far a b) 1) (= (far b c) 1.5)")
    assert tp.Planner(scenario_of(tmp_path, domain, problem)).plan().cost == 5


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(way ?a ?b))", "(> (fuel)))", r"domain.pddl:2: '>' takes 2, not 1"),
        ("(at ?b))", "(decrease (fuel) (* #t 2)))", "continuous effects are not supported"),
        ("(at ?b))", "(decrease (fule) 1))", r"domain.pddl:3: unknown function 'fule'"),
        (
            "(way ?a ?b))",
            "(wey ?a ?b))",
            r"domain.pddl:2: unknown predicate 'wey'. Did you mean 'way'",
        ),
        ("(way ?a ?b))", "(way ?a))", "'way' takes 2, not 1"),
        ("(at ?b))", "(at ?c))", r"unknown parameter '\?c'"),
        ("(at ?b))", "(at ?b)", "is never closed"),
        ("(at ?b))", "(at ?b)))", "closes nothing"),
        (":effect", ":efect", "Did you mean ':effect'"),
        ("(?a ?b)", "(?a ?b - plaec)", "unknown type 'plaec'"),
        ("(at ?b))", "(and " * 200 + ")" * 201, "deeper than the limit"),
    ],
)
def test_a_mistake_is_named_with_its_place(old, new, message, tmp_path):
    with pytest.raises(tp.InputError, match=message):
        scenario_of(tmp_path, f"{PREDICATES} (:functions (fuel)) {GO.replace(old, new)}", WALK)


def test_too_many_ground_actions_are_refused_before_they_are_made(tmp_path):
    domain = "(:predicates (p ?x)) (:action a :parameters (?a ?b ?c ?d ?e ?f) :effect (p ?a))"
    objects = " ".join(f"o{n}" for n in range(100))
    with pytest.raises(tp.InputError, match="limit of 500,000 ground actions"):
        cheapest(scenario_of(tmp_path, domain, f"(:objects {objects}) (:init) (:goal (p o1))"))


@needs_shared
@pytest.mark.parametrize("name", PUBLISHED or ["none"])
def test_published_domains_load_and_plan(name):
    domain = SHARED / "pddl" / name / "domain.pddl"
    problems = sorted(set(domain.parent.glob("*.pddl")) - {domain})
    first, *_ = [tp.load_scenario(domain, problem) for problem in problems]
    if name.split("-")[0] in LARGE:
        assert tp.Planner(first).schedule(first.start).exact.encoding.moves
    else:
        assert cheapest(first)
