"""The taxi: Table III, the belief in heavy traffic (Fig. 3c), and how often the ordering holds."""

import random
from itertools import product

import numpy as np
from common import EXAMPLES, new_figure, publish, published_plans, save, table

import trust_planner as tp
from trust_planner.reports.plan_charts import COLOURS

SIDE = 7
MAPS = 200
SHIFT = 44
NEAR = "cdef"
FAR = "abgh"
FARE = 5
BLOCK_PRICE = 2.5
PAPER = {
    "optimal": "G C B F, 5.2, .123",
    "explicable": "G B A H, −2.4, .161",
    "active": "G C D E, 4.2, .143",
}


def random_problem(seed):
    """A grid of streets. The taxi starts in the middle, and far guests wait at the town's edge."""
    draw = random.Random(seed)
    middle = SIDE // 2
    corners = list(product(range(SIDE), repeat=2))
    near = [c for c in corners if 1 <= abs(c[0] - middle) + abs(c[1] - middle) <= 2]
    far = [c for c in corners if {0, SIDE - 1} & set(c)]
    homes = dict(zip(NEAR + FAR, draw.sample(near, 4) + draw.sample(far, 4), strict=True))
    lines = [f"(taxi-at x{middle}y{middle}) (= (block-price) {BLOCK_PRICE}) (served none)"]
    lines += ["(after none one) (after one two) (after two three) (after three four)"]
    for guest, (x, y) in sorted(homes.items()):
        fare = FARE * (1 + (guest in FAR))
        lines.append(f"(waits {guest}) (lives-at {guest} x{x}y{y}) (= (fare {guest}) {fare})")
    for x, y in corners:
        others = [c for c in corners if abs(c[0] - x) + abs(c[1] - y) == 1]
        lines.append(" ".join(f"(street x{x}y{y} x{a}y{b})" for a, b in others))
    rows = "\n    ".join(" ".join(f"x{x}y{y}" for y in range(SIDE)) for x in range(SIDE))
    facts = "\n    ".join(lines)
    return (
        f"(define (problem town) (:domain taxi)\n  (:objects\n    {rows} - corner\n"
        "    a b c d e f g h - guest  none one two three four - count)\n"
        f"  (:init\n    {facts})\n  (:goal (served four))\n  (:metric minimize (total-cost)))\n"
    )


def guests(plan):
    return [step.arguments[0] for step in plan.steps if step.name == "fetch"]


def claims(plans):
    """The parts of the paper's ordering."""
    optimal, explicable, active = plans.values()
    far = [sum(guest in FAR for guest in guests(plan)) for plan in plans.values()]
    return {
        "the explicable plan takes the most far fares, and earns least": (
            far[1] > max(far[0], far[2]) and explicable.cost > active.cost
        ),
        "the optimal plan is the least explicable": (
            optimal.explicability < min(active.explicability, explicable.explicability) - 1e-9
        ),
        "the active plan's earnings are nearer the optimal plan's than the explicable's": (
            active.cost - optimal.cost < explicable.cost - active.cost
        ),
        "the explicable plan is the most explicable": (
            explicable.explicability > active.explicability + 1e-9
        ),
    }


def run():
    scenario = tp.load_scenario(EXAMPLES / "taxi")
    plans = published_plans(tp.Planner(scenario))
    rows = [
        [
            name,
            PAPER[name],
            f"{' '.join(guests(plan)).upper()}, {SHIFT - plan.cost:g}, "
            + f"{plan.explicability:.3f}"[1:],
        ]
        for name, plan in plans.items()
    ]
    publish("taxi", table(["strategy", "paper", "ours"], rows).replace(", -", ", −"))
    draw_town(scenario, plans)
    compared = [
        published_plans(tp.Planner(scenario.with_problem(random_problem(n)))) for n in range(MAPS)
    ]
    towns = [claims(plans) for plans in compared]
    rows = [[claim, sum(town[claim] for town in towns)] for claim in towns[0]]
    whole = [plans for plans, town in zip(compared, towns, strict=True) if all(town.values())]
    dearer = [plans for plans in whole if plans["active"].cost > plans["optimal"].cost]
    rows += [["all four", len(whole)], ["all four, and the active plan earns less", len(dearer)]]
    publish("taxi-towns", table(["claim", f"towns of {MAPS}"], rows))


def point(corner):
    return np.array([int(part) for part in corner[1:].split("y")], float)


def draw_town(scenario, plans):
    figure = new_figure(10, 4)
    town, belief = figure.subplots(1, 2, width_ratios=[1, 1.4])
    for shift, (name, plan) in zip((-0.09, 0, 0.09), plans.items(), strict=True):
        drives = [step.arguments for step in plan.steps if step.name == "drive"]
        route = np.array([point(drives[0][0]), *(point(to) for _, to in drives)]) + shift
        town.plot(*route.T, color=COLOURS[name], linewidth=2.5)
        chances = [plan.belief_before.knows, *(step.knows for step in plan.steps)]
        heavy = [knows["heavy_traffic"] for knows in chances]
        belief.plot(heavy, marker=".", color=COLOURS[name], label=f"{name} plan")
    places = {fact[1]: fact[2] for fact in scenario.problem.facts if fact[0] == "lives-at"}
    for label, corner in [*sorted(places.items()), ("start", drives[0][0])]:
        box = {"boxstyle": "round", "facecolor": "gold" if label in set(FAR) else "white"}
        town.text(*point(corner), label.capitalize(), ha="center", va="center", bbox=box)
    town.set(xlim=(-0.5, SIDE - 0.5), ylim=(-0.5, SIDE - 0.5), aspect="equal")
    town.set(title="gold guests pay double")
    belief.set(xlabel="steps watched", ylabel="belief in heavy traffic", ylim=(-0.03, 1.03))
    belief.set(title="a simulated person")
    belief.legend(frameon=False)
    for axes in (town, belief):
        axes.grid(alpha=0.3)
    save(figure, "taxi")
