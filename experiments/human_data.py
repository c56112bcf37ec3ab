"""Published judgements of real people as stimuli, with the planner's likelihoods for each step.

The data is other people's, and is read from beside the checkout. Its SOURCE.md files give credit.
"""

import csv
import json
import os
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import ROOT

import trust_planner as tp

PEOPLE = Path(os.environ.get("TRUST_PLANNER_SHARED", ROOT.parent / "shared")) / "people"
MOVES = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}

GEMS = """(define (domain gems) (:requirements :adl) (:types cell item)
(:predicates (at ?c - cell) (next ?a ?b - cell) (locked ?c - cell) (lies ?i - item ?c - cell)
  (has ?i - item) (key ?i - item))
(:action go :parameters (?a ?b - cell) :precondition (and (at ?a) (next ?a ?b) (not (locked ?b)))
  :effect (and (not (at ?a)) (at ?b)))
(:action pickup :parameters (?i - item ?c - cell) :precondition (and (at ?c) (lies ?i ?c))
  :effect (and (not (lies ?i ?c)) (has ?i)))
(:action unlock :parameters (?k - item ?a ?b - cell)
  :precondition (and (key ?k) (has ?k) (at ?a) (next ?a ?b) (locked ?b))
  :effect (and (not (has ?k)) (not (locked ?b)))))"""


@dataclass
class Stimulus:
    """One run of an agent. A model is a model of the scenario, or else a goal."""

    scenarios: list
    actions: list
    after_steps: list
    human: np.ndarray  # by judgement and question
    observers: np.ndarray  # the same
    questions: np.ndarray  # by question and model: whether the answer is yes there

    def reluctances(self):
        """By model: its reluctances, summed over the steps, whatever it expected."""
        scenario = self.scenarios[0]
        planner = tp.Planner(scenario)
        total = np.zeros(2 ** len(scenario.features))
        for state, action in zip(
            scenario.walk(self.actions, to_goal=False), self.actions, strict=False
        ):
            expected = planner.expectations(state)
            if reluctance := expected.reluctances[expected.applicable.index(action)]:
                total += reluctance.over(expected.features)
        return total

    def sights(self, planners):
        """For each step: L and how far it counts against each model, and the number of actions."""
        steps = []
        states = self.scenarios[0].walk(self.actions, to_goal=False)
        for state, action in zip(states, self.actions[: self.after_steps[-1]], strict=False):
            each = [planners(scenario).expectations(state) for scenario in self.scenarios]
            own = np.concatenate([it.of(action).over(it.features) for it in each])
            _, applicable, reluctance = each[0].sight(action)
            steps.append(
                (own, reluctance.over(each[0].features) if reluctance else 0 * own, applicable)
            )
        return steps


def tiles():
    """Ho and others: which colours are dangerous, after one route over coloured tiles."""
    folder = PEOPLE / "ho-colour-tiles"
    scenario = tp.load_scenario(folder / "scenario")
    counts = defaultdict(lambda: np.zeros((2, 3)))
    with (folder / "judgements.csv").open() as file:
        for row in csv.DictReader(file):
            colour = scenario.prior.features.index(row["colour"])
            counts[row["moves"]][:, colour] += int(row["n_dangerous"]), int(row["n"])
    questions = np.arange(8) >> np.arange(3)[:, None] & 1
    ways = {k[0].upper(): k for k in MOVES}
    for moves, (dangerous, observers) in counts.items():
        here = (0, 2)
        actions = []
        for move in moves:
            there = _beside(here, ways[move])
            if f"(next {_cell(here, '')} {_cell(there, '')})" in scenario.fixed_facts:
                actions.append(f"(go {_cell(here, '')} {_cell(there, '')})")
                here = there
        share = (dangerous / observers)[None]
        yield Stimulus([scenario], actions, [len(actions)], share, observers[None], questions)


def gems():
    """Zhi-Xuan and others: which gem the agent is after, among doors and keys."""
    for given in _goal_guesses("doors-keys-gems"):
        rows = ((x + 1, y + 1) for x in range(given["width"]) for y in range(given["height"]))
        cells = [cell for cell in rows if list(cell) not in given["walls"]]
        here = tuple(given["start"])
        actions = []
        pairs = ((a, _beside(a, way)) for a in cells for way in MOVES)
        facts = [f"(next {_cell(a)} {_cell(b)})" for a, b in pairs if b in cells]
        facts += [f"(locked {_cell(door)})" for door in given["doors"]]
        facts += [f"(lies {item} {_cell(at)})" for item, at in given["items"].items()]
        facts += [f"(key {item})" for item in given["items"] if item.startswith("key")]
        problem = (
            f"(define (problem one) (:objects {' '.join(map(_cell, cells))} - cell "
            f"{' '.join(given['items'])} - item) (:init (at {_cell(here)}) {' '.join(facts)}) "
            "(:goal (has gem1)))"
        )
        for name, *words in (action[1:-1].split() for action in given["actions"]):
            if name in MOVES:
                actions.append(f"(go {_cell(here)} {_cell(here := _beside(here, name))})")
            else:
                door = f" {_cell(_beside(here, words[1]))}" if name == "unlock" else ""
                actions.append(f"({name} {words[0]} {_cell(here)}{door})")
        with tempfile.TemporaryDirectory() as name:
            files = Path(name, "domain.pddl"), Path(name, "problem.pddl")
            for path, text in zip(files, (GEMS, problem), strict=True):
                path.write_text(text)
            scenario = tp.load_scenario(*files)
        yield _of_goals(scenario, [f"(has {gem})" for gem in given["goals"]], actions, given)


def words():
    """Zhi-Xuan and others: which word the agent is stacking from lettered blocks."""
    folder = PEOPLE / "plinf-goals" / "block-words"
    for given in _goal_guesses("block-words"):
        scenario = tp.load_scenario(folder / "domain.pddl", folder / f"{given['name']}.pddl")
        goals = [
            f"(and (clear {word[0]}) (ontable {word[-1]}) "
            f"{' '.join(f'(on {a} {b})' for a, b in pairwise(word))})"
            for word in given["goals"]
        ]
        yield _of_goals(scenario, goals, given["actions"], given)


def _goal_guesses(name):
    stimuli = json.loads((PEOPLE / "plinf-goals" / f"{name}.json").read_text())
    return [given | {"name": key} for key, given in stimuli.items()]


def _of_goals(scenario, goals, actions, given):
    human = np.array(given["human"])
    scenarios = [scenario.changed(goal=goal) for goal in goals]
    after_steps = given["after_steps"]
    return Stimulus(scenarios, actions, after_steps, human, np.ones_like(human), np.eye(len(goals)))


def _beside(cell, way):
    return cell[0] + MOVES[way][0], cell[1] + MOVES[way][1]


def _cell(cell, between="-"):
    return f"c{cell[0]}{between}{cell[1]}"
