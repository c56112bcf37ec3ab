"""A day of spoken plans by legs in the hospital, beside the cheapest plan for nobody."""

import argparse
import random
import time
from dataclasses import replace
from statistics import fmean, median

from sites import hospital, random_errand

import trust_planner as tp
from trust_planner.scenario.site import Post, Site


def with_posts(scenario, count, draw):
    places = sorted(name for name, kinds in scenario.problem.objects.items() if "place" in kinds)
    posts = {f"post-{place}": Post((place,)) for place in draw.sample(places, count)}
    return replace(scenario, site=Site(("drive", "ride-lift"), posts))


def timed(scenario, *arguments, **options):
    """In processor time, from grounding on."""
    began = time.process_time()
    plan = tp.Planner(scenario).plan(*arguments, **options)
    return plan, time.process_time() - began


def day(post_count, errands):
    """The posts keep what each errand teaches them."""
    site = with_posts(hospital(), post_count, random.Random(0))
    draw = random.Random(1)
    beliefs = None
    plans = []
    spoken_seconds = []
    cheapest_seconds = []
    while len(plans) < errands:
        errand = random_errand(site, draw)
        try:
            _, seconds = timed(site.changed(**errand), [], "optimal")
        except tp.NoPlanError:
            continue
        cheapest_seconds.append(seconds)
        plan, seconds = timed(site.changed(**errand), None, "spoken", posts=beliefs)
        beliefs = dict(zip(plan.watchers, plan.beliefs_after, strict=True))
        plans.append(plan)
        spoken_seconds.append(seconds)
    sentences = [sum(len(step.reason_features) for step in plan.steps) for plan in plans]
    cells = [
        post_count,
        f"{sum(plan.exact for plan in plans)} of {errands}",
        f"{spoken_seconds[0]:.2f}",
        f"{median(spoken_seconds):.2f}",
        f"{median(cheapest_seconds):.2f}",
        f"{fmean(sentences[:10]):.1f}",
        f"{fmean(sentences[10:]):.1f}",
    ]
    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--errands", type=int, default=30)
    args = parser.parse_args()
    tp.Planner(hospital())
    print("| posts | exact | first s | median s | cheapest plan s | sentences: first ten | later |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    for count in (5, 50):
        day(count, args.errands)
