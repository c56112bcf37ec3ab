"""Spoken plans for examples/hospital: beside ENHSP, against the exact answer, and at ten times
the size. ENHSP needs Java."""

import argparse
import random
import time
from contextlib import suppress
from importlib.resources import files
from statistics import fmean, median

import numpy as np
from peers import run
from sites import HOSPITAL, hospital, random_belief, random_errand, with_features, with_wings

import trust_planner as tp
from trust_planner.planning import schedule

LEAST_COSTS = {1: 165.32, 2: 353.96, 3: 547.08, 4: 692.98, 5: 773.36}


def enhsp(deliveries, limit):
    """Its seconds for one cheapest plan, and whether it had finished."""
    jar = files("up_enhsp") / "ENHSP" / "enhsp.jar"
    pddl = "-o", "domain.pddl", "-f", f"deliveries-{deliveries}.pddl"
    began = time.perf_counter()
    command = ["java", "-Xmx3g", "-jar", str(jar), *pddl, "-planner", "opt-hrmax"]
    status = run(command, HOSPITAL, limit, memory=-1)
    return time.perf_counter() - began, status == 0


def timed(load, limit, **options):
    """A cold request, from reading the files on."""
    began = time.perf_counter()
    planner = tp.Planner(load())
    plan = planner.plan(
        strategy="spoken", time_limit=limit - time.perf_counter() + began, **options
    )
    return plan, time.perf_counter() - began


def first_words(load):
    """The seconds until a caller who follows the progress has a scored plan."""
    began = time.perf_counter()

    def stop(plan):
        if plan.loss is not None:
            raise InterruptedError

    with suppress(InterruptedError):
        timed(load, 30, on_progress=stop)
    return time.perf_counter() - began


def beside_the_peer(patience):
    print("| deliveries | limit s | quality | cost / least | sentences | seconds | first words s "
          "| ENHSP s | × ENHSP |\n|--:|--:|---|--:|--:|--:|--:|--:|--:|")  # fmt: skip
    for count, least in LEAST_COSTS.items():
        limit = 1 if count <= 3 else 3
        theirs, finished = enhsp(count, patience * limit)
        limit = round(0.48 * theirs, 2) if count == 1 else limit
        plan, seconds = timed(lambda count=count: hospital(count), limit)
        cheapest = tp.Planner(hospital(count)).plan(strategy="optimal", time_limit=limit)
        assert abs(cheapest.cost - least) < 1e-6
        first = first_words(lambda count=count: hospital(count))
        more = "" if finished else "> "
        print(
            f"| {count} | {limit} | {plan.quality} | {plan.cost / least:.3f} "
            f"| {sum(len(step.reason_features) for step in plan.steps)} | {seconds:.2f} "
            f"| {first:.2f} | {more}{theirs:.1f} | {more}{theirs / seconds:.1f} |",
            flush=True,
        )


def true_figures(planner, plan, beliefs):
    """The exact expectedness and loss of a plan with just its own words."""
    solver = planner.schedule(plan.start).exact
    deadline = planner.deadline(60)
    request = planner._request(plan.start, beliefs, "spoken", 0)
    words = [step.reason_features for step in plan.steps]
    return solver.scored(request, plan.actions, deadline, (), words)


def against_the_exact_answer(errands, exact_limit):
    """With all 20 features few errands have one, so each errand has 8 to 13 of them."""
    draw = random.Random(1)
    site = hospital()
    tried = 0
    usual = schedule._FIRST_TRY_SHARE
    errors = {False: [], True: []}
    regrets = {False: [], True: []}
    exact_soon = 0
    while len(errors[True]) < errands:
        scenario = with_features(site, draw.sample(site.prior.features, draw.randint(8, 13)))
        scenario = scenario.changed(**random_errand(site, draw))
        tried = tried + 1
        beliefs = [random_belief(scenario, draw) for _ in range(draw.randint(1, 3))]
        planner = tp.Planner(scenario)
        schedule._FIRST_TRY_SHARE = 1
        try:
            best = planner.plan(beliefs, "spoken", exact_limit)
        except tp.NoPlanError:  # it was put where it cannot leave
            tried -= 1
            continue
        for forced in (False, True) * best.exact:
            schedule._FIRST_TRY_SHARE = 0 if forced else usual
            early = []
            plan = tp.Planner(scenario).plan(
                beliefs, "spoken", 1, on_progress=early.append if forced else None
            )
            plan = [it for it in early if it.quality == "estimated"][-1] if forced else plan
            true = true_figures(planner, plan, beliefs)
            pairs = zip(plan.steps, true.steps, strict=True)
            errors[forced].append(fmean(abs(a.expectedness - b.expectedness) for a, b in pairs))
            regrets[forced].append(true.loss - best.loss)
            exact_soon += plan.exact
    print(f"{errands} of {tried} errands had an exact answer; {exact_soon} within the second.\n")
    print("| one second | error in expectedness: mean | worst | loss above the best: mean | worst "
          "| over 0.1 |\n|---|--:|--:|--:|--:|--:|")  # fmt: skip
    for forced, name in ((False, "as it comes"), (True, "estimation forced")):
        error = np.array(errors[forced])
        regret = np.array(regrets[forced])
        print(
            f"| {name} | {error.mean():.4f} | {error.max():.3f} | {regret.mean():.3f} "
            f"| {regret.max():.2f} | {np.sum(regret > 0.1)} |"
        )


def by_size():
    print("| places | first words s | whole request s | quality |\n|--:|--:|--:|---|")
    for wings in (1, 10):

        def load(wings=wings):
            return with_wings(hospital(), wings)

        plan, seconds = timed(load, 30)
        first = median(first_words(load) for _ in range(3))
        print(f"| {60 * wings} | {first:.2f} | {seconds:.2f} | {plan.quality} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["peer", "accuracy", "size"])
    parser.add_argument("--patience", type=float, default=31, help="ENHSP gets so many limits")
    parser.add_argument("--errands", type=int, default=100)
    args = parser.parse_args()
    tp.Planner(hospital())
    if args.part == "peer":
        beside_the_peer(args.patience)
    elif args.part == "accuracy":
        against_the_exact_answer(args.errands, 4)
    else:
        by_size()
