"""Does it help? The strategies on random floors, watched by simulated people of several kinds."""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import ROOT, interval, publish, table

import trust_planner as tp
from trust_planner.deadline import Deadline
from trust_planner.planning.kernels.prefixes import follow

sys.path.insert(0, str(ROOT / "benchmarks"))
from floors import write_floor

PROBLEMS, ROOMS, FEATURES = 200, 16, 6
ASSUMED = "as assumed"


def plans_of_space(space, members, visited=(0,)):
    state = space.arrays.states[visited[-1]]
    if state["fewest"] == 0:
        yield ()
    for action, target, _ in space.arrays.edges[state["first"] : state["end"]].tolist():
        after = members.copy()
        follow(space.arrays, visited[-1], action, after)
        if target not in visited and (after["slack"] >= 0).any():
            yield from (
                (action, *rest) for rest in plans_of_space(space, after, (*visited, target))
            )


def best_by_static_explicability(planner, belief):
    """Eq. 4's best plan, by listing the plan space. Ties go to the cheaper."""
    solver = planner.solvers(planner.start).exact
    space, names = solver.space(planner.start, Deadline()), solver.encoding.actions
    listed = [[names[a] for a in plan] for plan in plans_of_space(space, space.graph.first_members)]
    costs = solver.encoding.task.robot_costs
    best = max(
        listed,
        key=lambda plan: (
            round(planner.score(plan, belief).static_explicability, 9),
            -sum(map(costs.get, plan)),
        ),
    )
    return planner.score(best, belief)


def choose_plans(scenario, belief):
    planner = tp.Planner(scenario)
    return planner.compare(belief) | {
        "active, 2 statements": planner.plan(belief, max_statements=2),
        "active, η = 1": tp.Planner(scenario.with_settings(openness=1)).plan(belief),
        "best static": best_by_static_explicability(planner, belief),
    }


def random_belief(scenario, draw):
    return tp.Belief.from_chances(
        {name: draw.uniform(0.05, 0.95) for name in scenario.prior.features}
    )


def people(scenario, belief, draw):
    """Each is the model of the method, with settings and a first belief of their own."""
    kinds = {
        ASSUMED: {},
        "α = 0.1": {"adoption": 0.1},
        "α = 0.9": {"adoption": 0.9},
        "β = 0.25": {"rationality": 0.25},
        "β = 4": {"rationality": 4},
        "η = 1": {"openness": 1},
    }
    found = {
        name: (tp.Planner(scenario.with_settings(**own)), belief) for name, own in kinds.items()
    }
    return found | {"another prior": (found[ASSUMED][0], random_belief(scenario, draw))}


def measure(folder):
    """For each (measure, person, plan), its value on every problem that has a plan."""
    results, seed, solved = defaultdict(list), 0, 0
    while solved < PROBLEMS:
        seed += 1
        scenario = tp.load_scenario(write_floor(folder, ROOMS, FEATURES, seed=seed))
        draw, slip = np.random.default_rng(seed), scenario.settings.slip
        belief = random_belief(scenario, draw)
        try:
            plans = choose_plans(scenario, belief)
        except tp.NoPlanError:
            continue
        assert all(plan.exact for plan in plans.values())
        solved += 1
        results["first", "", ""].append(np.mean(list(belief.knows.values())))
        for person, (watcher, first) in people(scenario, belief, draw).items():
            for name, plan in plans.items():
                seen = watcher.score(plan.actions, first.told(plan.statement_features, slip))
                corrected = seen.belief_after.told(plan.correction_features, slip)
                for key, value in {
                    "extra cost": 100 * (plan.cost / plans["optimal"].cost - 1),
                    "explicability": seen.explicability,
                    "expectedness": np.mean([step.expectedness for step in seen.steps]),
                    "surprises": sum(step.expectedness < 0.5 for step in seen.steps),
                    "knows": np.mean(list(seen.knows.values())),
                    "corrected": np.mean(list(corrected.knows.values())),
                }.items():
                    results[key, person, name].append(value)
    return {key: np.array(values) for key, values in results.items()}


def run():
    with tempfile.TemporaryDirectory() as folder:
        results = measure(Path(folder))
    persons = list(dict.fromkeys(person for _, person, _ in results if person))
    names = list(dict.fromkeys(name for _, _, name in results if name))
    columns = {
        "extra cost": ("extra cost, %", 1),
        "explicability": ("explicability", 3),
        "expectedness": ("expectedness", 3),
        "surprises": ("surprising steps", 2),
        "knows": ("knows", 3),
        "corrected": ("knows, with corrections", 3),
    }
    rows = [
        [name, *(interval(results[key, ASSUMED, name], d) for key, (_, d) in columns.items())]
        for name in names
    ]
    text = table(["plan", *(title for title, _ in columns.values())], rows)
    publish(
        "benefit", f"{text}\n\nBefore any plan, *knows* is {interval(results['first', '', ''])}."
    )

    def gain(person, name):
        return results["expectedness", person, name] - results["expectedness", person, "optimal"]

    rows = [[person, *(interval(gain(person, n), 3, "+") for n in names[1:])] for person in persons]
    publish("benefit-people", table(["simulated person", *names[1:]], rows).replace(" -0", " −0"))
    rows = []
    for name in (name for name in names if name != "active"):
        lead = gain(ASSUMED, "active") - gain(ASSUMED, name)
        counts = [(lead > 1e-9).sum(), (abs(lead) <= 1e-9).sum(), (lead < -1e-9).sum()]
        rows.append([name, *counts])
    publish("benefit-wins", table(["against", "active is more expected", "the same", "less"], rows))
