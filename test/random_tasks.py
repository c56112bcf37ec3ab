"""Small random scenarios, both as files and as the ground models that `naive` reads."""

import random
from copy import deepcopy
from itertools import product

import yaml
from naive import Action, Naive, State

PLACES = ["a", "b", "c", "d"]
FLAGS = ["(f0)", "(f1)", "(f2)", "(f3)"]
NUMBERS = ["needs_fuel", "burns", "fills_to"]
COSTS = [[1], [1, 2, 3], [0, 1, 1, 2], [0, 0.5, 1.25, 2.1], [2**0.5, 1.0, 3**0.5, 10**0.5 / 2]]


def text(literal):
    return literal[0] if literal[1] else f"(not {literal[0]})"


def numeric(action, **forms):
    return "".join(form.format(action[key]) for key, form in forms.items() if key in action)


class RandomTask:
    def __init__(self, seed, numbers=False):
        self.random = draw = random.Random(seed)
        self.costs = draw.choice(COSTS)
        links = [(a, b) for a, b in product(PLACES, PLACES) if a != b and draw.random() < 0.6]
        go = {
            "parameters": ["?x", "?y"],
            "needs": [[("(at ?x)", True)], [("(link ?x ?y)", True)]],
            "effects": [((), ("(at ?x)", False)), ((), ("(at ?y)", True))],
            "cost": "(length ?x ?y)",
        }
        if draw.random() < 0.4:
            go["needs"].append([self.literal()])
        self.world = {
            "actions": {"go": go} | {f"act{n}": self.action(n) for n in range(draw.randint(4, 6))},
            "fixed": {f"(link {a} {b})" for a, b in links}
            | {f"(site {p})" for p in draw.sample(PLACES, 2)},
            "values": {f"(length {a} {b})": draw.choice(self.costs) for a, b in links},
        }
        self.start = frozenset(["(at a)", *(flag for flag in FLAGS if draw.random() < 0.25)])
        self.goal = [(flag, draw.random() < 0.85) for flag in draw.sample(FLAGS, 2)]
        self.goal += [(f"(at {draw.choice(PLACES)})", True)] * (draw.random() < 0.6)
        topics = draw.sample([*self.world["actions"], "link", "length", "go"], draw.randint(0, 3))
        self.edits = [edit for topic in dict.fromkeys(topics) if (edit := self.edit(topic))]
        self.priors = [draw.choice([0, 0.2, 0.5, 0.5, 0.9, 1]) for _ in self.edits]
        self.settings = {
            "tolerance": draw.choice([1, 1.2, 1.5, 1.5, 1.8]),
            "adoption": draw.choice([0, 0.3, 0.5, 1]),
            "openness": draw.choice([0, 0, 0.2, 1]),
            "noise": draw.choice([0, 0, 0.1]),
            "telling_cost": draw.choice([0, 0.02]),
        }
        for name, values in (
            ("rationality", [0, 2]),
            ("cost_weight", [0, 0.01]),
            ("max_cost_ratio", [1, 1.3]),
        ):
            if draw.random() < 0.3:
                self.settings[name] = draw.choice(values)
        self.settings["sentence_price"] = draw.choice([0, 0.05, 0.2, 0.2])
        self.settings["detour_price"] = draw.choice([0, 1, 1, 10])
        self.fuel = 0
        if numbers:
            self.add_numbers()
        self.settings["proof"] = draw.choice([0, 0, 0.9])

    def add_numbers(self):
        """Fuel that going burns, a counter that nothing reads, and a feature that cannot matter."""
        draw = self.random
        world = self.world
        tank = draw.choice([2, 3, 4.5, 30])
        self.fuel = draw.choice([0, 1, min(tank, 2.5), tank])
        burns = draw.choice([1, 1, 1.5])
        world["actions"]["go"] |= {"needs_fuel": burns, "burns": burns}
        world["actions"]["fill"] = {
            "parameters": ["?x"],
            "needs": [[("(at ?x)", True)], [("(site ?x)", True)]],
            "effects": [],
            "cost": draw.choice([cost for cost in self.costs if cost]),
            "fills_to": tank,
        }
        world["fixed"].add("(link z a)")
        world["values"]["(length z a)"] = 1
        extra = [{"drop_fact": "(link z a)"}, {"action": "fill", "remove": True}]
        extra.append({"action": "go", "drop_precondition": f"(>= (fuel) {burns})"})
        is_gone = {"action": "go", "remove": True} in self.edits
        self.edits = self.edits[:2] + draw.sample(extra[: 3 - is_gone], draw.randint(0, 2))
        self.priors = [draw.choice([0.2, 0.5, 0.9]) for _ in self.edits]

    def literal(self, sign=0.5):
        return self.random.choice(FLAGS), self.random.random() < sign

    def action(self, number):
        draw = self.random
        needs = [[self.literal() for _ in range(draw.choice([1, 1, 1, 2]))]] * (draw.random() < 0.6)
        placed = draw.random() < 0.6
        needs += [[("(at ?x)", True)], [("(site ?x)", True)]] * placed
        effects = [((), (FLAGS[number % 4], number < 4))]
        if (other := self.literal(0.4))[0] != effects[0][1][0] and draw.random() < 0.6:
            effects.append(((self.literal(),) * (draw.random() < 0.4), other))
        cost = draw.choice(self.costs)
        return {"parameters": ["?x"] * placed, "needs": needs, "effects": effects, "cost": cost}

    def edit(self, topic):
        draw = self.random
        world = self.world
        if topic in ("link", "length"):
            if not world["values"]:
                return None
            term = draw.choice(sorted(world["values"]))
            if topic == "link":
                return {"drop_fact": term.replace("length", "link")}
            return {"set_value": (term, draw.choice(self.costs) * 2)}
        action = world["actions"][topic]
        needs = [c[0] for c in action["needs"] if len(c) == 1 and "link" not in c[0][0]]
        effects = [made for _, made in action["effects"]]
        new = self.literal()
        kind, value = draw.choice(
            [
                ("remove", True),
                ("cost", draw.choice(self.costs) * 3),
                ("drop_precondition", draw.choice(needs or [None])),
                ("drop_effect", draw.choice(effects)),
                ("add_precondition", None if [new] in action["needs"] else new),
                ("add_effect", None if new[0] in dict(effects) else new),
            ]
        )
        return None if value is None else {"action": topic, kind: value}

    def ground(self, model):
        world = deepcopy(self.world)
        for edit in (edit for bit, edit in enumerate(self.edits) if not model >> bit & 1):
            action = world["actions"].get(edit.get("action"))
            match list(edit.items())[-1]:
                case "drop_fact", fact:
                    world["fixed"].remove(fact)
                case "set_value", (term, value):
                    world["values"][term] = value
                case "remove", _:
                    del world["actions"][edit["action"]]
                case "cost", cost:
                    action["cost"] = cost
                case "drop_precondition", str():
                    del action["needs_fuel"]
                case "drop_precondition", literal:
                    action["needs"].remove([literal])
                case "add_precondition", literal:
                    action["needs"].append([literal])
                case "drop_effect", literal:
                    action["effects"] = [e for e in action["effects"] if e[1] != literal]
                case "add_effect", literal:
                    action["effects"].append(((), literal))
        return dict(item for name in world["actions"] for item in self.instances(world, name))

    @staticmethod
    def instances(world, name):
        action = world["actions"][name]
        for places in product([*PLACES, "z"], repeat=len(action["parameters"])):

            def fill(fact, places=places):
                for parameter, place in zip(action["parameters"], places, strict=True):
                    fact = fact.replace(parameter, place)
                return fact

            needs = [tuple((fill(f), sign) for f, sign in clause) for clause in action["needs"]]
            fixed = [clause for clause in needs if clause[0][0].startswith(("(link", "(site"))]
            if all(clause[0][0] in world["fixed"] for clause in fixed):
                cost = action["cost"]
                yield (
                    f"({' '.join([name, *places])})",
                    Action(
                        tuple(clause for clause in needs if clause not in fixed),
                        tuple((when, (fill(f), sign)) for when, (f, sign) in action["effects"]),
                        world["values"][fill(cost)] if isinstance(cost, str) else cost,
                        **{it: action[it] for it in NUMBERS if it in action},
                    ),
                )

    def naive(self):
        models = [self.ground(model) for model in range(2 ** len(self.edits))]
        return Naive(models, self.goal, State(self.start, self.fuel), self.settings)

    def write(self, folder):
        actions = "".join(
            f"(:action {name} :parameters ({' '.join(a['parameters'])})\n :precondition (and "
            + " ".join(
                text(c[0]) if len(c) == 1 else f"(or {' '.join(map(text, c))})" for c in a["needs"]
            )
            + numeric(a, needs_fuel=" (>= (fuel) {})", fills_to=" (< (fuel) {})")
            + ")\n :effect (and "
            + numeric(a, burns="(decrease (fuel) {}) (increase (trips) 1) ")
            + numeric(a, fills_to="(assign (fuel) {}) ")
            + " ".join(f"(when {text(c[0])} {text(e)})" if c else text(e) for c, e in a["effects"])
            + f" (increase (total-cost) {a['cost']})))\n"
            for name, a in self.world["actions"].items()
        )
        (folder / "domain.pddl").write_text(
            "(define (domain random) (:requirements :adl :action-costs :numeric-fluents)\n"
            f"(:constants {' '.join(PLACES)})\n"
            f"(:predicates (at ?x) (link ?x ?y) (site ?x) {' '.join(FLAGS)})\n"
            f"(:functions (length ?x ?y) (fuel) (trips) (total-cost))\n{actions})"
        )
        values = [f"(= {term} {value})" for term, value in self.world["values"].items()]
        facts = " ".join(sorted([*self.start, *self.world["fixed"], *values]))
        (folder / "problem.pddl").write_text(
            "(define (problem one) (:domain random) (:objects z)\n"
            f"(:init (= (total-cost) 0) (= (trips) 0) (= (fuel) {self.fuel}) {facts})\n"
            f"(:goal (and {' '.join(map(text, self.goal))})) (:metric minimize (total-cost)))"
        )
        features = {}
        for number, edit in enumerate(self.edits):
            kind, value = list(edit.items())[-1]
            if isinstance(value, tuple):
                value = f"(= {value[0]} {value[1]})" if kind == "set_value" else text(value)
            features[f"k{number}"] = {
                "description": f"Fact {number}.",
                "prior": self.priors[number],
                "unaware": [edit | {kind: value}],
            }
        files = {"domain": "domain.pddl", "problem": "problem.pddl"}
        scenario = files | {"features": features, "settings": self.settings}
        (folder / "scenario.yaml").write_text(yaml.safe_dump(scenario, sort_keys=False))
        return folder / "scenario.yaml"
