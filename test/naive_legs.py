"""The spoken plan by legs, by its definitions: it tries every route and every wording."""

import math
from itertools import combinations, groupby
from statistics import fmean
from typing import NamedTuple

from naive import SPARE, Model, Naive, holds


class Watcher(NamedTuple):
    belief: list
    sees: frozenset | None
    """None for a person, who sees every step."""
    must_not_hear: frozenset = frozenset()

    def is_watching(self, action):
        return self.sees is None or not self.sees.isdisjoint(action.strip("()").split()[1:])


class Choice(NamedTuple):
    loss: float
    route: tuple
    words: tuple
    expectedness: tuple
    watchers: list

    def order(self, cost):
        counts = [len(step_words) for step_words in self.words]
        return round(cost, 9), self.route, sum(counts), counts


class Assuming:
    """A model that takes on the robot's moves wherever it knows no way."""

    def __init__(self, model, robot):
        self.actions = model.actions
        self.candidates = model.candidates
        self.model = model
        moves = robot.actions | model.actions
        self.union = Model(moves, model.goal, model.tolerance, model.rationality)

    def likelihood(self, state, action):
        if self.model.least(state)[0] < math.inf:
            return self.model.likelihood(state, action)
        return self.union.likelihood(state, action) if action in self.actions else 0


class NaiveLeg(Naive):
    def __init__(self, errand, is_move, stop, start):
        self.settings = errand.settings
        self.at_once = errand.at_once
        self.start = start
        goal = [(fact, True) for fact in stop]
        models = [
            Model(
                {name: action for name, action in model.actions.items() if is_move(name)},
                goal,
                model.tolerance,
                model.rationality,
            )
            for model in errand.models
        ]
        self.robot = models[-1]
        self.models = [Assuming(model, self.robot) for model in models]

    def routes(self):
        for route in {route for model in self.models for route in model.candidates(self.start)}:
            states = self.states(route)
            if not (states and holds(self.robot.goal, states[-1])):
                continue
            pairs = combinations(states, 2)
            if not any(one.facts == later.facts and one.fuel >= later.fuel for one, later in pairs):
                yield route

    def choices(self, route, watchers, state=None):
        """Each wording of the route, with its loss but for the detour."""
        if not route:
            yield Choice(0, (), (), (), watchers)
            return
        state = state or self.start
        action = route[0]
        for words, expectedness in self._wordings(state, action, watchers).items():
            after = [self._after(watcher, words, state, action) for watcher in watchers]
            loss = 1 - expectedness + self.settings["sentence_price"] * len(words)
            for rest in self.choices(route[1:], after, self.robot.steps(state)[action]):
                yield Choice(
                    loss + rest.loss,
                    route,
                    (words, *rest.words),
                    (expectedness, *rest.expectedness),
                    rest.watchers,
                )

    def _wordings(self, state, action, watchers):
        watching = [watcher for watcher in watchers if watcher.is_watching(action)]
        beliefs = [watcher.belief for watcher in watching]
        if not beliefs:
            return {(): 1}
        bits = [
            bit
            for bit in range(len(self.models).bit_length() - 1)
            if not any(bit in watcher.must_not_hear for watcher in watching)
        ]
        expected = {
            words: fmean(
                self.expectedness(self.told(belief, words), state, action) for belief in beliefs
            )
            for size in range(self.at_once + 1)
            for words in combinations(bits, size)
        }

        def is_needed(words):
            shorter = combinations(words, len(words) - 1) if words else ()
            return all(expected[words] - expected[rest] >= 0.05 - SPARE for rest in shorter)

        return {words: value for words, value in expected.items() if is_needed(words)}

    def _after(self, watcher, words, state, action):
        if not watcher.is_watching(action):
            return watcher
        belief = self.watched(self.told(watcher.belief, words), state, action)
        return watcher._replace(belief=belief)


def by_legs(errand, is_move, watchers):
    """The whole plan as one `Choice`, and whether a leg had several equally good wordings."""
    candidates = errand.robot.candidates(errand.start)
    cheapest = min(plan for plan in candidates if errand.cost(plan) <= errand.least * (1 + SPARE))
    states = errand.states(cheapest)
    whole = Choice(0, (), (), (), watchers)
    is_tied = False
    first = 0
    for is_leg, run in groupby(cheapest, is_move):
        planned = tuple(run)
        end = first + len(planned)
        stop = states[end].facts - states[first].facts if is_leg else ()
        part = Choice(0, planned, ((),) * len(planned), (1,) * len(planned), whole.watchers)
        if stop:
            leg = NaiveLeg(errand, is_move, stop, errand.states(whole.route)[-1])
            part, *equals = _best_choices(errand, leg, whole, planned, cheapest[end:])
            is_tied |= bool(equals)
        whole = Choice(
            whole.loss + part.loss,
            whole.route + part.route,
            whole.words + part.words,
            whole.expectedness + part.expectedness,
            part.watchers,
        )
        first = end
    return whole, is_tied


def _best_choices(errand, leg, so_far, planned, rest):
    def is_allowed(route):
        plan = so_far.route + route + rest
        states = errand.states(plan)
        ratio = errand.settings.get("max_cost_ratio")
        is_affordable = ratio is None or errand.cost(plan) <= ratio * errand.least * (1 + SPARE)
        return states and holds(errand.robot.goal, states[-1]) and is_affordable

    choices = []
    for route in [route for route in leg.routes() if is_allowed(route)] or [planned]:
        extra_cost = errand.cost(route) - errand.cost(planned)
        detour = errand.settings["detour_price"] * extra_cost / errand.least if errand.least else 0
        for choice in leg.choices(route, so_far.watchers):
            choices.append(choice._replace(loss=choice.loss + detour))
    least = min(choice.loss for choice in choices)
    best = [choice for choice in choices if choice.loss <= least + SPARE]
    first = min(choice.order(errand.cost(choice.route)) for choice in best)
    return [choice for choice in best if choice.order(errand.cost(choice.route)) == first]
