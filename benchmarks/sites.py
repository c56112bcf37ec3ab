"""Hospitals of any size in the domain of examples/hospital, and random errands in them."""

import random
import re
from dataclasses import replace
from pathlib import Path

import trust_planner as tp
from trust_planner.scenario.site import Site

HOSPITAL = Path(__file__).resolve().parents[1] / "examples" / "hospital"
ITEMS = ("insulin", "bloods", "linen", "meal", "kit")


def hospital(deliveries=1):
    """Without its moves, and so for a watcher who follows the whole errand."""
    return replace(hospital_with_posts(deliveries), site=Site())


def hospital_with_posts(deliveries=1):
    return tp.load_scenario(HOSPITAL, HOSPITAL / f"deliveries-{deliveries}.pddl")


def with_wings(scenario, wings, seed=0):
    """The hospital with further wings like its own, each joined to the last on the ground floor."""
    text = (HOSPITAL / "deliveries-1.pddl").read_text()
    draw = random.Random(seed)
    places = [name for name, kind in scenario.problem.objects.items() if "place" in kind]
    fixed = sorted(it for it in scenario.fixed_facts if not it.startswith("(for "))
    place = re.compile(rf"(?<= )({'|'.join(places)})(?=[ )])")
    names = []
    facts = []
    for wing in range(1, wings):
        names += [f"{name}-{wing}" for name in places]
        facts += [place.sub(rf"\1-{wing}", it) for it in fixed if place.search(it)]
        ends = (f"sw1-{wing}", f"se1-{wing - 1}".removesuffix("-0"))
        metres = draw.uniform(20, 40)
        for a, b in (ends, ends[::-1]):
            facts.append(f"(hall {a} {b}) (= (metres {a} {b}) {metres:.2f})")
    text = text.replace("(:objects", f"(:objects {' '.join(names)}")
    return scenario.with_problem(text.replace("(:init", f"(:init {' '.join(facts)}"))


def with_features(scenario, names):
    """Everyone knows the others."""
    features = tuple(it for it in scenario.features if it.name in names)
    prior = tp.Belief.from_chances({it.name: it.prior for it in features})
    return replace(scenario, features=features, prior=prior)


def halls(scenario):
    return sorted(fact[1:] for fact in scenario.problem.facts if fact[0] == "hall")


def random_errand(scenario, draw, deliveries=1):
    """A request's goal, and the facts that put the robot somewhere with some charge."""
    corridors = sorted({a for a, _ in halls(scenario) if re.fullmatch(r"[nsew]{1,2}\d", a)})
    barred = {it[1] for it in scenario.problem.facts if len(it) == 2}
    start = draw.choice([it for it in corridors if it not in barred])
    goal = " ".join(f"(delivered {item})" for item in draw.sample(ITEMS, deliveries))
    return {
        "goal": f"(and {goal})",
        "add_facts": [f"(at {start})", f"(= (battery) {draw.randint(35, 100)})"],
        "drop_facts": ["(at dock)"],
    }


def random_belief(scenario, draw):
    return tp.Belief.from_chances({it: draw.uniform(0.05, 0.95) for it in scenario.prior.features})
