"""Time every command, call, service and page, cold and warm, on a small and a large input."""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median
from urllib.request import urlopen

import numpy as np
from floors import write_floor
from node_kit import running_node
from policies import write_offices
from policies_recipe import random_world, world_yaml

import trust_planner as tp
from trust_planner.console.operator import watcher_link
from trust_planner.console.server import serving
from trust_planner.ros.isolation import isolate

# rooms, features, a grid's side, a map's side in pixels, a person's events
SIZES = {"small": (20, 4, 12, 250, 20), "large": (200, 6, 400, 1500, 3000)}
SEED = 27


class Inputs:
    def __init__(self, folder, rooms, features, grid_side, map_side, events):
        self.folder = folder
        self.store = folder / "cli.sqlite"
        self.scenario = write_floor(folder, rooms, features, seed=SEED)
        self.grid = folder / "grid.yaml"
        self.plan = folder / "found.plan"
        self.grid.write_text(world_yaml(random_world(grid_side, grid_side, seed=SEED)))
        self.map = write_offices(folder, map_side, "")
        scenario = tp.load_scenario(self.scenario)
        self.plan.write_text(tp.format_plan(tp.Planner(scenario).plan(), "ipc"))
        with tp.People(self.store) as people:
            for number in range(events):
                people.feedback(
                    "ana", "knows", scenario, feature="has_badge", answer=number % 2 > 0
                )


def seconds(call):
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def cold_and_warm(call, between=lambda: None):
    first = seconds(call)
    return first, median((between(), seconds(call))[1] for _ in range(3))


def commands(inputs):
    """Each is a new process, so all are cold. The faster of two runs."""
    scenario = inputs.scenario
    out = inputs.folder / "out"
    person = ["ana", "--store", inputs.store]
    lines = {
        "--help": ["--help"],
        "plan": ["plan", scenario],
        "plan --max-statements 2": ["plan", scenario, "--max-statements", 2],
        "plan --strategy spoken": ["plan", scenario, "--strategy", "spoken"],
        "why": ["why", scenario, "--about", "ride-lift"],
        "ask": ["ask", scenario, "why not take the lift?"],
        "compare": ["compare", scenario],
        "compare --report": ["compare", scenario, "--report", f"{out}.html"],
        "score": ["score", scenario, inputs.plan],
        "check": ["check", scenario],
        "explain GRID": ["explain", inputs.grid],
        "explain GRID --picture": ["explain", inputs.grid, "--picture", f"{out}.png"],
        "explain MAP": ["explain", inputs.map],
        "explain MAP --report": ["explain", inputs.map, "--report", f"{out}.html"],
        "explain SCENARIO": ["explain", scenario],
        "belief show": ["belief", "show", *person],
        "belief history --picture": ["belief", "history", *person, "--picture", f"{out}.png"],
        "belief export": ["belief", "export", *person],
        "belief watch": ["belief", "watch", *person, "--scenario", scenario, "--plan", inputs.plan],
        "belief feedback": [
            *["belief", "feedback", *person, "--scenario", scenario],
            *["--kind", "told", "--feature", "has_badge"],
        ],
        "fit": ["fit", scenario, "--store", inputs.store],
        "belief forget": ["belief", "forget", *person],
    }
    for name, words in lines.items():
        command = [sys.executable, "-m", "trust_planner", *map(str, words)]
        run = partial(subprocess.run, command, check=True, capture_output=True)
        runs = 1 if name == "belief forget" else 2
        yield f"`{name}`", min(seconds(run) for _ in range(runs)), None


def python_calls(inputs):
    """Cold is a new planner or source in a process that has its imports. Beliefs are all new."""
    scenario = tp.load_scenario(inputs.scenario)
    draw = np.random.default_rng(SEED)
    actions = tp.read_plan(inputs.plan)
    features = scenario.prior.features

    def belief():
        return tp.Belief.from_chances({name: draw.uniform(0.1, 0.9) for name in features})

    yield "`load_scenario`", *cold_and_warm(lambda: tp.load_scenario(inputs.scenario))
    calls = {
        "plan": lambda planner: planner.plan(belief()),
        "ask": lambda planner: planner.ask(planner.plan(), "what if the lift breaks?"),
        "compare": lambda planner: planner.compare(belief()),
        "score": lambda planner: planner.score(actions, belief()),
    }
    for name, call in calls.items():
        yield f"`Planner.{name}`", *cold_and_warm(partial(call, tp.Planner(scenario)))
    tp.explain_policy(tp.load_policy(inputs.grid), estimate=False)
    source = tp.load_policy(inputs.grid)
    yield "`explain_policy` of the grid", *cold_and_warm(lambda: tp.explain_policy(source))
    with tp.People(inputs.folder / "python.sqlite") as people:
        yield (
            "`People.watch`",
            *cold_and_warm(partial(people.watch, "ana", tp.Planner(scenario), actions)),
        )
        tell = partial(people.feedback, "ana", "told", scenario, feature="has_badge")
        yield "`People.feedback`", *cold_and_warm(tell)


def services(inputs):
    """Over DDS. Between the plans, feedback moves the belief."""
    began = time.perf_counter()
    numbers = iter(range(1000))
    policies = ["--policy", inputs.grid, "--policy", inputs.map]
    with running_node(inputs.folder, inputs.scenario, *policies) as node:
        yield "`serve`, until ready", time.perf_counter() - began, None
        client = node.client
        plans = []

        def answer(call, **fields):
            response = call(**fields)
            assert response.success, response.message
            return response

        def tell():
            event = f"event{(number := next(numbers))}"
            client.feedback(
                id=event, kind="knows", feature="has_badge", answer=("yes", "no")[number % 2]
            )
            client.belief_after(event)

        def observe():
            step = len(plans)
            plans.append(plans[-1])
            client.observe(plan_id=plans[-1].id, step=step)
            client.belief_after(f"{plans[-1].id}/{step}")

        yield "`~/plan_active_explicable`", *cold_and_warm(partial(answer, client.plan), tell)
        yield "`~/feedback` to `~/belief`", *cold_and_warm(tell)
        plans.append(answer(client.plan).plan)
        yield "`~/observed_action` to `~/belief`", *cold_and_warm(observe)
        for title, path in ("grid", inputs.grid), ("map", inputs.map):
            explain = partial(answer, client.explain, policy=path.stem)
            yield f"`~/explain_policy` of the {title}", *cold_and_warm(explain)
        yield "`~/get_belief`", *cold_and_warm(partial(answer, client.get_belief))
        yield (
            "`~/forget_person`",
            *cold_and_warm(partial(answer, client.forget, person="default"), tell),
        )


def pages(inputs):
    """Between the visits, feedback changes the store."""
    scenario = tp.load_scenario(inputs.scenario)
    store = inputs.folder / "pages.sqlite"
    with tp.People(store) as people, serving(store, str(inputs.scenario)) as site:
        plan_id = people.follow("ana", scenario, tp.read_plan(inputs.plan))
        people.observe(plan_id, 1)
        tell = partial(people.feedback, "ana", "told", scenario, feature="has_badge")
        watcher = watcher_link(site, "ana")
        operator = f"{site.address}/operator/{site.links.operator}"
        requests = {
            "the watcher's page": [watcher],
            "a tap on it": [watcher, f"tap=surprise&plan={plan_id}&step=1".encode()],
            "a question on it": [watcher, b"tap=ask&question=where+are+you+going"],
            "the operator's page": [operator],
            "its charts": [f"{operator}/trends?domain={scenario.domain_name}"],
        }
        for name, request in requests.items():
            yield name, *cold_and_warm(partial(read_page, *request), tell)


def read_page(*request):
    with urlopen(*request) as response:
        response.read()


def milliseconds(value):
    return "" if value is None else f"{1000 * value:,.{int(value < 0.01)}f}"


if __name__ == "__main__":
    isolate()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    rows = defaultdict(list)
    for size in SIZES.values():
        with tempfile.TemporaryDirectory() as scratch:
            inputs = Inputs(Path(scratch), *size)
            for door in (commands, python_calls, services, pages):
                for name, *times in door(inputs):
                    rows[name] += map(milliseconds, times)
    print("| ms | small, cold | small, warm | large, cold | large, warm |\n|---|--:|--:|--:|--:|")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")
