"""Blocksworld: the belief over ten problems, with and without noise, and Table II."""

import random
from itertools import pairwise

import numpy as np
from common import EXAMPLES, interval, new_figure, publish, published_plans, save, table

import trust_planner as tp
from trust_planner.reports.plan_charts import COLOURS

SERIES = 30
PROBLEMS = 10
NOISES = (0, 0.1, 0.2, 0.3, 0.4)
BLOCKS = ["b1", "b2", "b3", "b4"]
PAPER = [
    "4/.637, 6/.509, 4/.637",
    "6/.388, 7/.375, 6/.437",
    "8/.562, 10/.450, 8/.562",
    "8/.674, 9/.600, 8/.674",
]


def towers(draw):
    order = draw.sample(BLOCKS, len(BLOCKS))
    facts = [f"(on-table {order[0]})"]
    for lower, upper in pairwise(order):
        stacked = [f"(rests-on {upper} {lower})", f"(covered {lower})"]
        facts += stacked if draw.random() < 0.7 else [f"(on-table {upper})"]
    return sorted(facts)


def random_problem(scenario, draw):
    while (start := towers(draw)) == (goal := towers(draw)):
        pass
    goal = [fact for fact in goal if not fact.startswith("(covered")]
    return scenario.with_problem(
        f"(define (problem random) (:objects {' '.join(BLOCKS)} - block)"
        f"(:init {' '.join(start)}) (:goal (and {' '.join(goal)})))"
    )


def weights_on_truth(planners, strategy, noise, draw):
    """A simulated person watches every plan, and sees a share of the steps as random actions."""
    belief = planners[0].scenario.prior
    history = [belief.weights[-1]]
    for planner in planners:
        state = planner.start
        learning = planner.scenario.learning
        for action in planner.plan(belief, strategy).actions:
            expected = planner.expectations(state)
            seen = draw.choice(expected.applicable) if draw.random() < noise else action
            belief = learning.watched(belief, expected.sight(seen))
            state = planner.apply(state, action)
        history.append(belief.weights[-1])
    return history


def run():
    scenario = tp.load_scenario(EXAMPLES / "blocks")
    runs = [("optimal", 0), ("explicable", 0), *(("active", noise) for noise in NOISES)]
    curves = {run: [] for run in runs}
    for series in range(SERIES):
        draw = random.Random(series)
        problems = [random_problem(scenario, draw) for _ in range(PROBLEMS)]
        for strategy, noise in runs:
            planners = [tp.Planner(problem.with_settings(noise=noise)) for problem in problems]
            curves[strategy, noise].append(weights_on_truth(planners, strategy, noise, draw))
    draw_curves(curves)
    rows = [
        [strategy, f"{noise:.0%}", *(interval(np.array(runs)[:, n], 2) for n in (1, 5, 10))]
        for (strategy, noise), runs in curves.items()
    ]
    publish("blocks-belief", table(["plans", "corrupted", "after 1", "after 5", "after 10"], rows))
    cost_table(scenario)


def draw_curves(curves):
    figure = new_figure(6, 3.4)
    axes = figure.subplots()
    for noise in NOISES:
        mean = np.mean(curves["active", noise], axis=0)
        axes.plot(mean, marker=".", color=str(1.8 * noise), label=f"{noise:.0%} corrupted")
    axes.set(xlabel="active plans watched", ylabel="weight on the true model", ylim=(0, 1))
    axes.legend(frameon=False, loc="lower right")
    axes.grid(alpha=0.25)
    save(figure, "blocks-belief")


def cost_table(scenario):
    draw = random.Random(0)
    compared = [published_plans(tp.Planner(random_problem(scenario, draw))) for _ in range(100)]
    rows = [
        [
            n,
            paper,
            ", ".join(f"{p.cost:g}/{p.explicability:.3f}".replace("0.", ".") for p in own.values()),
        ]
        for n, (paper, own) in enumerate(zip(PAPER, compared, strict=False), 1)
    ]
    means = (
        f"{np.mean([own[name].cost for own in compared]):.2f}/"
        + f"{np.mean([own[name].explicability for own in compared]):.3f}"[1:]
        for name in COLOURS
    )
    rows.append(["mean of 100", "", ", ".join(means)])
    publish("blocks-costs", table(["problem", "paper", "ours"], rows))
