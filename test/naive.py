"""The method by its definitions, listing every plan. It shares no code with the package."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

SPARE = 1e-9


class TooManyPlansError(Exception):
    pass


@dataclass(frozen=True)
class Action:
    """Literals are (fact, sign). A precondition is a tuple of them, of which one must hold."""

    preconditions: tuple
    effects: tuple  # (condition's literals, literal)
    cost: float
    needs_fuel: float = -math.inf
    burns: float = 0
    fills_to: float | None = None


class State(NamedTuple):
    facts: frozenset
    fuel: float = 0


def holds(literals, state):
    return all((fact in state.facts) == sign for fact, sign in literals)


class Model:
    def __init__(self, actions, goal, tolerance, rationality):
        self.actions = actions
        self.goal = goal
        self.tolerance = tolerance
        self.rationality = rationality
        self.useful = self._useful()
        self.steps = cache(self._steps)
        self.least = cache(self._least)
        self.candidates = cache(self._candidates)

    def _useful(self):
        wanted = set(self.goal)
        useful = set()
        while True:
            before = len(wanted), len(useful)
            for name, action in self.actions.items():
                for condition, (fact, sign) in action.effects:
                    if (fact, sign) in wanted:
                        useful.add(name)
                        wanted |= {(f, s) for f, _ in condition for s in (True, False)}
                    if name in useful and (fact, not sign) in wanted:
                        wanted |= {(f, not s) for f, s in condition}
                if action.fills_to and "fuel" in wanted:
                    useful.add(name)
                if name in useful:
                    wanted |= {literal for clause in action.preconditions for literal in clause}
                    wanted |= {"fuel"} if action.needs_fuel > -math.inf else set()
            if before == (len(wanted), len(useful)):
                return useful

    def _steps(self, state):
        steps = {}
        for name, action in self.actions.items():
            if all(any(holds([one], state) for one in clause) for clause in action.preconditions):
                made = [literal for condition, literal in action.effects if holds(condition, state)]
                facts = state.facts - {f for f, sign in made if not sign}
                fuel = action.fills_to or state.fuel - action.burns
                after = State(facts | {f for f, sign in made if sign}, fuel)
                if after != state and state.fuel >= action.needs_fuel:
                    steps[name] = after
        return steps

    def _least(self, state):
        """h, and the fewest steps of a cheapest plan."""
        waiting = [(0, 0, 0, state)]
        done = set()
        while waiting:
            waiting.sort(key=lambda item: item[:2], reverse=True)
            _, length, cost, here = waiting.pop()
            if holds(self.goal, here):
                return cost, length
            if len(done) > 300:  # where the fuel can fall for ever
                raise TooManyPlansError
            if here not in done:
                done.add(here)
                for name, after in self.steps(here).items():
                    more = cost + self.actions[name].cost
                    waiting.append((round(more, 10), length + 1, more, after))
        return math.inf, 0

    def _candidates(self, start):
        """Each candidate plan with its chance."""
        least = self.least(start)[0]
        weights = {}

        def extend(state, plan, cost):
            if len(weights) > 3000 or len(plan) > 40:
                raise TooManyPlansError
            if holds(self.goal, state):
                weights[plan] = math.exp(-self.rationality * (cost - least))
                return
            for name, after in self.steps(state).items():
                price = self.actions[name].cost
                (here, steps) = self.least(state)
                (there, fewer) = self.least(after)
                fidgets = price == 0 and abs(there - here) < SPARE and fewer >= steps
                fidgets |= price > 0 and after.facts == state.facts and there > here - SPARE
                affordable = cost + price + there <= self.tolerance * least * (1 + SPARE)
                if name in self.useful and affordable and not fidgets:
                    extend(after, (*plan, name), cost + price)

        if least < math.inf:
            extend(start, (), 0)
        return {plan: weight / sum(weights.values()) for plan, weight in weights.items()}

    def likelihood(self, state, action):
        return sum(p for plan, p in self.candidates(state).items() if plan[:1] == (action,))


class Naive:
    def __init__(self, actions_by_model, goal, start, settings):
        self.start = start
        self.settings = settings
        costs = [action.cost for action in actions_by_model[-1].values() if action.cost > 0]
        rationality = settings.get("rationality", 1 / min(costs, default=1))
        self.models = [
            Model(own, goal, settings["tolerance"], rationality) for own in actions_by_model
        ]
        self.robot = self.models[-1]
        self.at_once = settings.get("sentences_at_once", 2)
        self.least = self.robot.least(start)[0]
        self.weight = settings.get("cost_weight", 0.5 / self.least if self.least else 0)

    def cost(self, plan):
        return sum(self.robot.actions[name].cost for name in plan)

    def states(self, plan):
        states = [self.start]
        for name in plan:
            if name not in self.robot.steps(states[-1]) or holds(self.robot.goal, states[-1]):
                return None
            states.append(self.robot.steps(states[-1])[name])
        return states

    def space(self):
        most = (
            self.settings.get("max_cost_ratio", math.inf) * self.least if self.least else math.inf
        )
        return sorted(
            plan
            for plan in {plan for model in self.models for plan in model.candidates(self.start)}
            if (states := self.states(plan)) and holds(self.robot.goal, states[-1])
            if not any(a.facts == b.facts and a.fuel >= b.fuel for a, b in combinations(states, 2))
            if self.cost(plan) <= most * (1 + SPARE)
            if self.least or "max_cost_ratio" not in self.settings or not self.cost(plan)
        )

    def expectedness(self, belief, state, name):
        chances = [model.likelihood(state, name) for model in self.models]
        return math.fsum(map(math.prod, zip(belief, chances, strict=True)))

    def watched(self, belief, state, name, adoption=None):
        alpha = self.settings["adoption"] if adoption is None else adoption
        eta = self.settings["openness"]
        noise = self.settings["noise"]
        n = len(belief)
        if adoption is None:
            costs = [m.actions[name].cost if name in m.actions else math.inf for m in self.models]
            against = [
                (1 - min(costs) / cost if cost else 0) * (1 - model.likelihood(state, name))
                for cost, model in zip(costs, self.models, strict=True)
            ]
            belief = [
                b * (1 - self.settings["proof"] * x) for b, x in zip(belief, against, strict=True)
            ]
            belief = [b / sum(belief) for b in belief]
        chances = [model.likelihood(state, name) for model in self.models]
        evidence = [(1 - noise) * c + noise / len(self.robot.steps(state)) for c in chances]
        fit = [((1 - eta) * b + eta / n) * e for b, e in zip(belief, evidence, strict=True)]
        fit = fit if any(fit) else evidence if any(evidence) else belief
        return [(1 - alpha) * b + alpha * f / sum(fit) for b, f in zip(belief, fit, strict=True)]

    def score(self, plan, belief, adoption=None):
        first = belief
        before = []
        after = []
        for state, name in zip(self.states(plan), plan, strict=False):
            before.append(self.expectedness(belief, state, name))
            belief = self.watched(belief, state, name, adoption)
            after.append(self.expectedness(belief, state, name))
        explicability = sum(after) / len(after) if after else 1
        whole = [model.candidates(self.start).get(plan, 0) for model in self.models]
        return {
            "cost": self.cost(plan),
            "explicability": explicability,
            "objective": explicability - self.weight * self.cost(plan),
            "static_explicability": sum(map(math.prod, zip(first, whole, strict=True))),
            "step_explicability": after,
            "step_expectedness": before,
            "belief": belief,
        }

    def told(self, belief, bits, slip=0.05):
        for bit in bits:
            belief = [
                b + (1 - slip) * belief[m ^ 1 << bit] if m >> bit & 1 else slip * b
                for m, b in enumerate(belief)
            ]
        return belief

    def best(self, strategy, belief, max_statements=0):
        """The value, the features told and the plan."""
        options = []
        features = range(len(belief).bit_length() - 1)
        tellings = [told for n in range(max_statements + 1) for told in combinations(features, n)]
        plans = self.space()
        if strategy == "optimal":
            plans = [next(plan for plan in plans if self.cost(plan) <= self.least * (1 + SPARE))]
        for order, told in enumerate(tellings):
            for plan in plans:
                scores = self.score(
                    plan, self.told(belief, told), 0 if strategy == "explicable" else None
                )
                value = scores["objective"] - self.settings["telling_cost"] * len(told)
                options.append((value, order, round(self.cost(plan), 9), plan))
        top = max(options)[0]
        order, _, plan = min(option[1:] for option in options if option[0] >= top - SPARE)
        return top, tellings[order], plan

    def wordings(self, plan, first, most):
        """Every way to put words before the steps: its surprise and sentences, and the words."""
        bits = range(len(first[0]).bit_length() - 1)

        def chance(belief, bit):
            return sum(b for model, b in enumerate(belief) if model >> bit & 1)

        def misled(bit, beliefs):
            pairs = zip(first, beliefs, strict=True)
            return any(chance(b, bit) < min(0.5, chance(a, bit) - 0.01) - SPARE for a, b in pairs)

        def extend(beliefs, words, surprise):
            said = [bit for own in words for bit in own]
            if len(words) == len(plan):
                yield surprise, len(said) + sum(misled(bit, beliefs) for bit in bits), words
                return
            step = (states[len(words)], plan[len(words)])
            unsaid = set(bits) - set(said)
            sizes = range(min(len(unsaid), most - len(said), self.at_once) + 1)
            expected = {
                own: fmean(self.expectedness(self.told(b, own), *step) for b in beliefs)
                for size in sizes
                for own in combinations(sorted(unsaid), size)
            }
            for own, value in expected.items():
                fewer = combinations(own, len(own) - 1) if own else ()
                if all(value - expected[rest] >= 0.05 - SPARE for rest in fewer):
                    after = [self.watched(self.told(b, own), *step) for b in beliefs]
                    yield from extend(after, (*words, own), surprise + 1 - value)

        states = self.states(plan)
        return extend(first, (), 0)

    def spoken(self, beliefs, max_statements=0, plans=None):
        """The least loss, and each plan and words that has it and wins the ties."""
        options = []
        for plan in plans or self.space():
            detour = self.cost(plan) / self.least - 1 if self.least else 0
            for surprise, sentences, words in self.wordings(plan, beliefs, max_statements or 99):
                loss = surprise + self.settings["sentence_price"] * sentences
                loss += self.settings["detour_price"] * detour
                counts = [len(own) for own in words]
                options.append(
                    (loss, (round(self.cost(plan), 9), plan, sum(counts), counts), words)
                )
        least = min(options)[0]
        tied = [option[1:] for option in options if option[0] <= least + SPARE]
        return least, [(order[1], words) for order, words in tied if order == min(tied)[0]]
