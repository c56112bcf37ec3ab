"""A day of random errands in examples/hospital through the node, with three simulated watchers and
doors that shut. A cold request is one of those errands, as a new node's first."""

import argparse
import random
import tempfile
import time

import numpy as np
from node_kit import running_node
from sites import HOSPITAL, halls, hospital, hospital_with_posts, random_errand

from trust_planner.ros.isolation import isolate

PEOPLE = ["a", "b", "c"]
COLD_REQUESTS = 5
SITE = hospital_with_posts().site


def day(count):
    site = hospital()
    draw = random.Random(2)
    shut = []
    for number in range(count):
        if number % 10 == 0:
            shut = [f"(shut {a} {b})" for a, b in draw.sample(halls(site), 2)]
        errand = random_errand(site, draw, draw.choice([1, 1, 1, 2]))
        yield errand | {"add_facts": errand["add_facts"] + shut}


def request(client, errand, limits):
    began = time.perf_counter()
    answer = client.plan(strategy="spoken", people=PEOPLE, **errand, **limits)
    return time.perf_counter() - began, answer


def last_lesson(plan):
    """The id of its last move. On a site with moves, no other step changes a belief."""
    steps = enumerate(plan.steps, 1)
    number = max(number for number, step in steps if SITE.is_move(step.action))
    return f"{plan.id}/{number}"


def run(errands, name, **limits):
    times = []
    possible = []
    cold = []
    unscored = 0
    with tempfile.TemporaryDirectory() as folder, running_node(folder, HOSPITAL) as node:
        for errand in errands:
            seconds, answer = request(node.client, errand, limits)
            if answer.success:
                unscored += answer.plan.quality == "unscored"
                times.append(seconds)
                possible.append(errand)
                for step in range(1, len(answer.plan.steps) + 1):
                    node.client.observe(plan_id=answer.plan.id, step=step)
                node.client.belief_after(last_lesson(answer.plan), PEOPLE[-1])
        memory = node.memory()
    for errand in possible[:COLD_REQUESTS]:
        with tempfile.TemporaryDirectory() as folder, running_node(folder, HOSPITAL) as node:
            cold.append(request(node.client, errand, limits)[0])
    median, slow = np.percentile(times, [50, 99])
    print(
        f"| {name} | {len(times)} | {unscored} | {median:.2f} | {slow:.2f} | {np.median(cold):.2f} "
        f"| {median / np.median(cold):.2f} | {memory / 2**20:,.0f} |",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--errands", type=int, default=200)
    errands = list(day(parser.parse_args().errands))
    isolate()
    print(
        "| request | with a plan | unscored | p50 s | p99 s | cold s | p50 / cold | MB at the end |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    run(errands, "the first scored plan", soft_limit=0.01)
    run(errands, "a limit of 1 s", time_limit=1.0)
