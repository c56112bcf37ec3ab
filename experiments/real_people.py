"""How well each rule of learning predicts real people, on stimuli that it was not fitted on."""

from functools import cache, lru_cache
from itertools import product

import numpy as np
from common import publish, table
from human_data import gems, tiles, words

import trust_planner as tp
from trust_planner.belief.learning import after_proof, after_watching

NAMES = "tolerance", "rationality", "adoption", "openness", "noise", "proof"
DEFAULTS = [1.1], [1.0], [0.5], [0], [0], [0]
PLANNING = [1.1, 1.25, 1.5, 2.0], [0.5, 1.0, 2.0]
NOISE = [0, 0.05, 0.2, 0.4]
PROOF = [0, 0.5, 0.75, 0.9]
LEARNING = [0.5, 0.75, 1.0], [0, 0.05, 0.1, 0.2], NOISE
RULES = {
    "the default settings, not fitted": DEFAULTS,
    "the paper's update (α = η = 1)": (*PLANNING, [1], [1], NOISE, [0]),
    "Bayes' rule (α = 1, η = 0)": (*PLANNING, [1], [0], NOISE, [0]),
    "ours, without `proof`": (*PLANNING, *LEARNING, [0]),
    "**ours, with `proof`**": (*PLANNING, *LEARNING, PROOF),
    "the same, with ζ and β at their defaults": (*DEFAULTS[:2], *LEARNING, PROOF),
}


class DataSet:
    def __init__(self, stimuli):
        self.stimuli = list(stimuli)
        self.human = np.concatenate([it.human.ravel() for it in self.stimuli])
        self.weights = np.concatenate([it.observers.ravel() for it in self.stimuli])
        self.whose = np.repeat(np.arange(len(self.stimuli)), [it.human.size for it in self.stimuli])
        self.sights = cache(self.sights)
        self._predicted = cache(self._predicted)

    def sights(self, tolerance, rationality):
        @lru_cache(8)
        def planner(scenario):
            return tp.Planner(scenario.with_settings(tolerance=tolerance, rationality=rationality))

        return [stimulus.sights(planner) for stimulus in self.stimuli]

    def predicted(self, settings):
        """Where a model is a goal, none is reluctant, so `proof` changes nothing."""
        return self._predicted(*settings[:-1], settings[-1] * (len(self.stimuli[0].scenarios) == 1))

    def _predicted(self, tolerance, rationality, *rates):
        answers = []
        for stimulus, sights in zip(self.stimuli, self.sights(tolerance, rationality), strict=True):
            count = stimulus.questions.shape[1]
            beliefs = [np.full(count, 1 / count)]
            for likelihood, reluctance, applicable in sights:
                belief = after_proof(beliefs[-1], reluctance, rates[-1])
                beliefs.append(after_watching(belief, likelihood, applicable, rates))
            answers += [stimulus.questions @ beliefs[step] for step in stimulus.after_steps]
        return np.concatenate(answers)

    def correlations(self, predictions, without=-1):
        """Of each row with people, weighted by the number of observers."""
        weights = self.weights * (self.whose != without)
        weights = weights / weights.sum()
        x = predictions - (predictions @ weights)[:, None]
        y = self.human - self.human @ weights
        return (x @ (weights * y)) / np.sqrt((x**2 @ weights) * (y**2 @ weights) + 1e-18)

    def cell(self, predicted):
        error = np.sqrt(np.average((predicted - self.human) ** 2, weights=self.weights))
        return f"{self.correlations(predicted[None])[0]:.3f} / {error:.3f}"


def left_out(sets, grid):
    """Each stimulus by the settings that suit the others best, and the best for all of them."""
    settings = list(product(*grid))
    predictions = [np.array([own.predicted(it) for it in settings]) for own in sets]
    scores = [own.correlations(rows) for own, rows in zip(sets, predictions, strict=True)]
    cells = []
    for own, rows, score in zip(sets, predictions, scores, strict=True):
        others = sum(scores) - score
        chosen = [np.argmax(others + own.correlations(rows, n)) for n in range(len(own.stimuli))]
        cells.append(own.cell(rows[np.array(chosen)[own.whose], np.arange(len(own.whose))]))
    return cells, settings[np.argmax(sum(scores))]


def simple_rule(own):
    """One share for the colours that were stepped on, and one for the rest."""
    one_colour_each = [1, 2, 4]  # the models in which just one colour is dangerous
    stepped = np.concatenate(
        [stimulus.reluctances()[one_colour_each] > 0 for stimulus in own.stimuli]
    )
    alike = (stepped[:, None] == stepped) & (own.whose[:, None] != own.whose)
    return own.cell(alike @ (own.weights * own.human) / (alike @ own.weights))


def run():
    sets = [DataSet(read()) for read in (tiles, gems, words)]
    rows = []
    for name, grid in RULES.items():
        cells, best = left_out(sets, grid)
        rows.append([name, *cells])
    apart = [left_out([own], (*PLANNING, *LEARNING, PROOF))[0][0] for own in sets]
    rows.append(["ours with `proof`, and settings for each set", *apart])
    rows.append(['"a colour that it stepped on is safe"', simple_rule(sets[0]), "", ""])
    chosen = ", ".join(
        f"`{name}: {value:g}`" for name, value in list(zip(NAMES, best, strict=True))[2:]
    )
    header = ["correlation / root mean square error", "tiles", "gems", "words"]
    publish(
        "people",
        f"{table(header, rows)}\n\nWith ζ and β at their defaults, the best settings are {chosen}.",
    )
