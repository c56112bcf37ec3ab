"""The method by its definitions, listing every plan. It shares no code with the package."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import combinations

SPARE = 1e-9


class TooManyPlansError(Exception):
    pass


@dataclass(frozen=True)
class Action:
    """Literals are (fact, sign). A precondition is a tuple of them, of which one must hold."""

    preconditions: tuple
    effects: tuple  # (condition's literals, literal)
    cost: float


def holds(literals, state):
    return all((fact in state) == sign for fact, sign in literals)


class Model:
    def __init__(self, actions, goal, tolerance, rationality):
        self.actions, self.goal = actions, goal
        self.tolerance, self.rationality = tolerance, rationality
        self.useful = self._useful()
        self.steps, self.least = cache(self._steps), cache(self._least)
        self.candidates = cache(self._candidates)

    def _useful(self):
        wanted, useful = set(self.goal), set()
        while True:
            before = len(wanted), len(useful)
            for name, action in self.actions.items():
                for condition, (fact, sign) in action.effects:
                    if (fact, sign) in wanted:
                        useful.add(name)
                        wanted |= {(f, s) for f, _ in condition for s in (True, False)}
                    if name in useful and (fact, not sign) in wanted:
                        wanted |= {(f, not s) for f, s in condition}
                if name in useful:
                    wanted |= {literal for clause in action.preconditions for literal in clause}
            if before == (len(wanted), len(useful)):
                return useful

    def _steps(self, state):
        steps = {}
        for name, action in self.actions.items():
            if all(any(holds([one], state) for one in clause) for clause in action.preconditions):
                made = [literal for condition, literal in action.effects if holds(condition, state)]
                after = state - {f for f, sign in made if not sign} | {
                    f for f, sign in made if sign
                }
                if after != state:
                    steps[name] = after
        return steps

    def _least(self, state):
        """h, and the fewest steps of a cheapest plan."""
        waiting, done = [(0, 0, 0, state)], set()
        while waiting:
            waiting.sort(key=lambda item: item[:2], reverse=True)
            _, length, cost, here = waiting.pop()
            if holds(self.goal, here):
                return cost, length
            if here not in done:
                done.add(here)
                for name, after in self.steps(here).items():
                    more = cost + self.actions[name].cost
                    waiting.append((round(more, 10), length + 1, more, after))
        return math.inf, 0

    def _candidates(self, start):
        """Each candidate plan with its chance."""
        least, weights = self.least(start)[0], {}

        def extend(state, plan, cost):
            if len(weights) > 3000 or len(plan) > 40:
                raise TooManyPlansError
            if holds(self.goal, state):
                weights[plan] = math.exp(-self.rationality * (cost - least))
                return
            for name, after in self.steps(state).items():
                price, (here, steps), (there, fewer) = (
                    self.actions[name].cost,
                    self.least(state),
                    self.least(after),
                )
                fidgets = price == 0 and abs(there - here) < SPARE and fewer >= steps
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
        self.start, self.settings = start, settings
        costs = [action.cost for action in actions_by_model[-1].values() if action.cost > 0]
        rationality = settings.get("rationality", 1 / min(costs, default=1))
        self.models = [
            Model(own, goal, settings["tolerance"], rationality) for own in actions_by_model
        ]
        self.robot = self.models[-1]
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
            if len(set(states)) == len(states) and self.cost(plan) <= most * (1 + SPARE)
            if self.least or "max_cost_ratio" not in self.settings or not self.cost(plan)
        )

    def score(self, plan, belief, adoption=None):
        alpha = self.settings["adoption"] if adoption is None else adoption
        eta, noise, n = self.settings["openness"], self.settings["noise"], len(belief)
        first, before, after = belief, [], []
        for state, name in zip(self.states(plan), plan, strict=False):
            chances = [model.likelihood(state, name) for model in self.models]
            evidence = [(1 - noise) * c + noise / len(self.robot.steps(state)) for c in chances]
            fit = [((1 - eta) * b + eta / n) * e for b, e in zip(belief, evidence, strict=True)]
            fit = fit if any(fit) else evidence if any(evidence) else belief
            before.append(math.fsum(map(math.prod, zip(belief, chances, strict=True))))
            belief = [
                (1 - alpha) * b + alpha * f / sum(fit) for b, f in zip(belief, fit, strict=True)
            ]
            after.append(math.fsum(map(math.prod, zip(belief, chances, strict=True))))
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
        options, features = [], range(len(belief).bit_length() - 1)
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
