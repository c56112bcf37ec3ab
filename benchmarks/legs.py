"""Spoken plans by legs: a day of them beside our cheapest plan, and a cold one beside ENHSP.

Each site gets a chain of random single deliveries. The robot starts each where the last ended, and
its posts keep what they learn. Times are the processor's, but those beside ENHSP. It needs Java.
"""

import argparse
import random
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import median

from floors import write_floor
from hospital import enhsp
from sites import HOSPITAL, hospital_with_posts, random_belief, with_wings

import trust_planner as tp
from trust_planner.planning.legs.planner import LegPlanner
from trust_planner.scenario.pddl.syntax import conjuncts
from trust_planner.scenario.places import likely_moves, places_of_moves
from trust_planner.scenario.site import Post, Site

LEG_QUALITIES = Counter()


def count_legs():
    whole_plan = LegPlanner._whole_plan

    def counting(planner, cheapest):
        LEG_QUALITIES.update(leg.quality for leg in planner._legs)
        return whole_plan(planner, cheapest)

    LegPlanner._whole_plan = counting


def with_posts(scenario, count):
    """Each sees one place."""
    moves = scenario.site.moves or tuple(likely_moves(scenario.domain))
    places = sorted(places_of_moves(scenario.domain, scenario.problem, moves))
    chosen = random.Random(0).sample(places, min(count, len(places)))
    return replace(
        scenario, site=Site(moves, {f"post-{place}": Post((place,)) for place in chosen})
    )


def goals_of(scenario):
    items = [fact[1] for fact in scenario.problem.facts if fact[0] == "for"]
    goals = (
        [f"(delivered {item})" for item in items] if "battery" in scenario.domain.functions else []
    )
    return sorted(goals or map(str, conjuncts(scenario.problem.goal)))


def timed(scenario, *arguments, **options):
    began = time.process_time()
    planner = tp.Planner(scenario)
    plan = planner.plan(*arguments, **options)
    return planner, plan, time.process_time() - began


def day(name, load, errands):
    site = load()
    goals = goals_of(site)
    moved = {fact for fact in site.start if fact.startswith(("(at ", "(robot-at ", "(robot-in "))}
    where = moved
    draw = random.Random(1)
    beliefs = None
    spoken = []
    cheapest = []
    newcomer = []
    LEG_QUALITIES.clear()
    for _ in range(errands):
        facts = [*where]
        if "battery" in site.domain.functions:
            facts.append(f"(= (battery) {draw.randint(40, 100)})")
        errand = {"goal": draw.choice(goals), "add_facts": facts, "drop_facts": moved}
        planner, plan, seconds = timed(site.changed(**errand), None, "spoken", posts=beliefs)
        spoken.append(seconds)
        cheapest.append(timed(site.changed(**errand), [], "optimal")[2])
        beliefs = dict(zip(plan.watchers, plan.beliefs_after, strict=True))
        states = planner.scenario.walk(plan.actions)
        newcomer.append(words_for_a_newcomer(planner, plan, states, beliefs, draw))
        where = {
            fact for fact in states[-1] if fact.split()[0] in {old.split()[0] for old in moved}
        }
    cells = [
        name,
        len(site.site.posts),
        f"{LEG_QUALITIES['exact']} of {LEG_QUALITIES.total()}",
        f"{spoken[0]:.2f}",
        f"{median(spoken):.3f}",
        f"{max(spoken):.2f}",
        f"{median(spoken) / median(cheapest):.2f}",
        f"{median(newcomer) / spoken[0]:.3f}",
    ]
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def words_for_a_newcomer(planner, plan, states, posts, draw):
    """Someone is met before a random move, and the rest of the errand is planned again."""
    scenario = planner.scenario
    moves = [index for index, action in enumerate(plan.actions) if scenario.site.is_move(action)]
    index = draw.choice(moves)
    counted = LEG_QUALITIES.copy()
    belief = random_belief(scenario, draw)
    began = time.process_time()
    place = plan.steps[index].arguments[0]
    planner.plan(belief, "spoken", start=states[index], posts=posts, met_at=place)
    seconds = time.process_time() - began
    LEG_QUALITIES.clear()
    LEG_QUALITIES.update(counted)
    return seconds


def cold_beside_enhsp(repeats=3):
    ours = []
    theirs = []
    for _ in range(repeats):
        theirs.append(enhsp(1, 60)[0])
        began = time.perf_counter()
        plan = tp.Planner(hospital_with_posts()).plan(strategy="spoken")
        ours.append(time.perf_counter() - began)
    print(
        f"\nOne delivery in the hospital, from reading the files: {median(ours):.2f} s "
        f"({plan.quality}). ENHSP: {median(theirs):.2f} s, or {median(theirs) / median(ours):.1f} "
        "times as long."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--errands", type=int, default=40)
    args = parser.parse_args()
    tp.Planner(hospital_with_posts())
    count_legs()
    with tempfile.TemporaryDirectory() as folder:
        floor = write_floor(Path(folder), 100, 8, seed=7, real=True)
        sites = [
            ("hospital", hospital_with_posts),
            ("hospital", lambda: with_posts(hospital_with_posts(), 5)),
            ("hospital", lambda: with_posts(hospital_with_posts(), 50)),
            ("care home", lambda: tp.load_scenario(HOSPITAL.with_name("care-home"))),
            ("hospital, 5 wings", lambda: with_wings(hospital_with_posts(), 5)),
            ("100 offices", lambda: with_posts(tp.load_scenario(floor), 15)),
        ]
        print(
            "| site | posts | exact legs | cold s | median s | worst s | median / cheapest plan "
            "| newcomer / cold |\n|---|--:|--:|--:|--:|--:|--:|--:|"
        )
        for name, load in sites:
            day(name, load, args.errands)
    cold_beside_enhsp()
