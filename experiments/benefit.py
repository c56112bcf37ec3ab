"""Does it help? The strategies on random floors, watched by simulated people of several kinds."""

import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import ROOT, interval, publish, table

import trust_planner as tp
from trust_planner.deadline import Deadline
from trust_planner.planning.kernels.prefixes import follow
from trust_planner.planning.scoring.scores import watch

sys.path.insert(0, str(ROOT / "benchmarks"))
from floors import write_floor

PROBLEMS = 200
ROOMS = 16
FEATURES = 6
ASSUMED = "as assumed"
DEAF = "does not listen"
SAID = ", its reasons said"


def plans_of_space(space, cursors, visited=(0,)):
    state = space.arrays.states[visited[-1]]
    if state["fewest"] == 0:
        yield ()
    for action, target, _ in space.arrays.edges[state["first"] : state["end"]].tolist():
        after = cursors.copy()
        follow(space.arrays, visited[-1], action, after)
        if target not in visited and (after["slack"] >= 0).any():
            yield from (
                (action, *rest) for rest in plans_of_space(space, after, (*visited, target))
            )


def best_by_static_explicability(planner, belief):
    """Eq. 4's best plan, by listing the plan space. Ties go to the cheaper."""
    solver = planner.schedule(planner.start).exact
    space = solver.space(planner.start, Deadline())
    names = solver.encoding.actions
    listed = [[names[a] for a in plan] for plan in plans_of_space(space, space.graph.first_cursors)]
    costs = solver.encoding.task.robot_costs
    best = max(
        listed,
        key=lambda plan: (
            round(planner.score(plan, belief).static_explicability, 9),
            -sum(map(costs.get, plan)),
        ),
    )
    return planner.score(best, belief)


def with_words(planner, beliefs):
    """The plans, of which the spoken one and those so named say their reasons."""
    plans = planner.compare(beliefs)
    said = {name + SAID: plans[name] for name in ("optimal", "active")}
    spoken = plans.pop("spoken")
    return plans | said | {"spoken": spoken}


def choose_plans(planner, belief):
    return with_words(planner, belief) | {
        "active, 2 statements": planner.plan(belief, max_statements=2),
        "active, η = 1": tp.Planner(planner.scenario.with_settings(openness=1)).plan(belief),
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
    assumed = found[ASSUMED][0]
    return found | {"another prior": (assumed, random_belief(scenario, draw)), DEAF: found[ASSUMED]}


def groups(scenario, belief, draw):
    def everything(chance):
        return tp.Belief.from_chances(dict.fromkeys(scenario.prior.features, chance))

    novice = everything(0.1)
    expert = everything(0.95)
    return {
        "three at random": [belief, random_belief(scenario, draw), random_belief(scenario, draw)],
        "an expert and two novices": [expert, novice, novice],
        "a novice and two experts": [novice, expert, expert],
    }


def watched(name, plan, least_cost, watcher, beliefs, listens=True):
    """What comes of a plan for people who have these beliefs, and learn as `watcher` has it."""
    learning = watcher.scenario.learning
    settings = watcher.settings
    silent = [replace(step, reason_features=()) for step in plan.steps]
    steps = plan.steps if name.startswith("spoken") or name.endswith(SAID) else silent
    words = [*plan.statement_features, *(it for step in steps for it in step.reason_features)]
    first = tuple(learning.told(it, plan.statement_features * listens) for it in beliefs)
    expectations = list(map(watcher.expectations, watcher.scenario.walk(plan.actions)[:-1]))
    seen = list(watch(steps if listens else silent, expectations, first, learning))
    expectedness = np.array([it.step.expectedness for it in seen])
    last = seen[-1].after
    corrected = [learning.told(it, plan.correction_features * listens) for it in last]
    surprise = (1 - expectedness).sum()
    detour = plan.cost / least_cost - 1
    sentences = len(words) + len(plan.correction_features)
    return {
        "extra cost": 100 * detour,
        "explicability": np.mean([it.step.explicability for it in seen]),
        "surprise": surprise,
        "surprises": (expectedness < 0.5).sum(),
        "sentences": sentences,
        "loss": surprise + settings.sentence_price * sentences + settings.detour_price * detour,
        "knows": np.mean([list(it.knows.values()) for it in last]),
        "corrected": np.mean([list(it.knows.values()) for it in corrected]),
    }


def measure(folder):
    """For each (measure, audience, plan), its value on every problem that has a plan."""
    results = defaultdict(list)
    seed = 0
    solved = 0

    def record(audience, plans, *watching):
        assert all(plan.exact for plan in plans.values())
        for name, plan in plans.items():
            for key, value in watched(name, plan, plans["optimal"].cost, *watching).items():
                results[key, audience, name].append(value)

    while solved < PROBLEMS:
        seed += 1
        scenario = tp.load_scenario(write_floor(folder, ROOMS, FEATURES, seed=seed))
        draw = np.random.default_rng(seed)
        planner = tp.Planner(scenario)
        belief = random_belief(scenario, draw)
        try:
            plans = choose_plans(planner, belief)
        except tp.NoPlanError:
            continue
        solved += 1
        results["first", "", ""].append(np.mean(list(belief.knows.values())))
        for person, (watcher, first) in (kinds := people(scenario, belief, draw)).items():
            record(person, plans, watcher, [first], person != DEAF)
        for group, beliefs in (mixed := groups(scenario, belief, draw)).items():
            for_one = {"spoken, for the first alone": planner.plan(beliefs[0], "spoken")}
            record(group, with_words(planner, beliefs) | for_one, planner, beliefs)
    return {key: np.array(values) for key, values in results.items()}, list(kinds), list(mixed)


def run():
    with tempfile.TemporaryDirectory() as folder:
        results, persons, mixed = measure(Path(folder))

    def plans_for(audience):
        return [name for key, own, name in results if (key, own) == ("loss", audience)]

    columns = {
        "extra cost": ("extra cost, %", 1),
        "explicability": ("explicability", 3),
        "surprise": ("surprise", 2),
        "surprises": ("steps under 0.5", 2),
        "sentences": ("sentences", 1),
        "loss": ("loss", 2),
        "knows": ("knows", 3),
        "corrected": ("knows, with corrections", 3),
    }
    names = plans_for(ASSUMED)
    rows = [
        [name, *(interval(results[key, ASSUMED, name], d) for key, (_, d) in columns.items())]
        for name in names
    ]
    text = table(["plan", *(title for title, _ in columns.values())], rows)
    publish(
        "benefit", f"{text}\n\nBefore any plan, *knows* is {interval(results['first', '', ''])}."
    )

    def gain(person, name, key="surprise"):
        return results[key, person, "optimal"] - results[key, person, name]

    rows = [[name, *(interval(gain(it, name), 2) for it in persons)] for name in names[1:]]
    publish("benefit-people", table(["plan", *persons], rows).replace(" -0", " −0"))

    def means(group, name):
        keys = ("surprise", "sentences", "loss")
        return ", ".join(f"{results[key, group, name].mean():.2f}" for key in keys)

    rows = [[name, *(means(group, name) for group in mixed)] for name in plans_for(mixed[0])]
    publish("benefit-groups", table(["plan", *mixed], rows))

    def wins(audience, name, key):
        lead = gain(audience, "spoken", key) - gain(audience, name, key)
        return f"{(lead > 1e-9).sum()}, {(abs(lead) <= 1e-9).sum()}, {(lead < -1e-9).sum()}"

    rivals = [(name, key) for name in ("active", "active" + SAID) for key in ("surprise", "loss")]
    rows = [[it, *(wins(it, *rival) for rival in rivals)] for it in (*persons, *mixed)]
    publish("benefit-wins", table(["watching", *(f"{n}: {key}" for n, key in rivals)], rows))
