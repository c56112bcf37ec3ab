"""Whether `fit` recovers what simulated people were given, and how many answers that takes."""

import random
import tempfile
from pathlib import Path

import numpy as np
from common import EXAMPLES, publish, table

import trust_planner as tp

PRIORS = {"avoids_wet_floors": 0.7, "has_badge": 0.4, "rides_lifts": 0.1, "single_tray": 0.2}
SETTINGS = {"adoption": 0.8, "slip": 0.1}
SIZES = (10, 40, 160)
REPEATS = 8


def simulate(store, scenario, count, seed):
    """Each person watches one plan. They are asked about two features first, what they expect at
    each step, and about the other two at the end."""
    draw = random.Random(seed)
    planner = tp.Planner(scenario)
    rules = scenario.with_settings(**SETTINGS).learning
    plans = [*planner.compare().values()]

    def ask(person, belief, features):
        for feature in features:
            answer = (draw.random() < belief.knows[feature]) != (draw.random() < rules.slip)
            people.feedback(person, "knows", scenario, feature=feature, answer=answer)
            belief = belief.answered(feature, answer, rules.slip)
        return belief

    with tp.People(store) as people:
        for person in (f"simulated-{number}" for number in range(count)):
            asked = draw.sample(list(PRIORS), len(PRIORS))
            plan = draw.choice(plans)
            belief = ask(person, tp.Belief.from_chances(PRIORS), asked[:2])
            plan_id = people.follow(person, planner, plan)
            steps = zip(scenario.walk(plan.actions), plan.actions, strict=False)
            for step, (state, action) in enumerate(steps, 1):
                expected = planner.expectations(state)
                chances = belief.mean(expected.table) * (1 - rules.slip)
                (guess,) = draw.choices(expected.actions, chances + rules.slip / len(chances))
                people.feedback(person, "expected", plan_id=plan_id, step=step, action=guess)
                people.observe(plan_id, step)
                belief = rules.expected(belief, expected.of(guess), len(chances))
                belief = rules.watched(belief, expected.sight(action))
            ask(person, belief, asked[2:])


def run():
    scenario = tp.load_scenario(EXAMPLES / "office")
    rows = []
    for count in SIZES:
        fits = []
        for seed in range(REPEATS):
            with tempfile.TemporaryDirectory() as folder:
                simulate(store := Path(folder, "people.sqlite"), scenario, count, seed)
                fits.append(tp.fit_scenario(scenario, store))
        priors = np.mean([abs(it.priors[name] - PRIORS[name]) for it in fits for name in PRIORS])
        settings = [np.mean([abs(it.settings[k] - x) for it in fits]) for k, x in SETTINGS.items()]
        truth = PRIORS | SETTINGS
        spans = [it for fit in fits for it in (fit.prior_intervals | fit.setting_intervals).items()]
        held = np.mean([low <= truth[name] <= high for name, (low, high) in spans if name in truth])
        answers = np.mean([it.answers for it in fits])
        fitted = sum(it.fitted for it in fits)
        errors = (f"{it:.3f}" for it in (priors, *settings))
        rows.append([count, f"{answers:,.0f}", f"{fitted} of {REPEATS}", *errors, f"{held:.0%}"])
    header = ["people", "answers", "fitted", "error in a prior", "in `adoption`", "in `slip`"]
    publish("recovery", table([*header, "intervals that hold the truth"], rows))
