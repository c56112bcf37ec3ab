"""Small random sites: places with posts, closed ways, and errands of several stops."""

from itertools import combinations

import yaml
from random_tasks import PLACES, RandomTask


class RandomSite(RandomTask):
    """Each flag is set at one place, so that most plans have legs. `go` and `ride` are moves."""

    def __init__(self, seed, numbers=False):
        super().__init__(seed)
        draw = self.random
        pairs = [pair for pair in combinations(PLACES, 2) if draw.random() < 0.75]
        links = [link for pair in pairs for link in (pair, pair[::-1])]
        go = self.world["actions"]["go"] | {
            "needs": [[("(at ?x)", True)], [("(link ?x ?y)", True)]]
        }
        sites = draw.sample(PLACES[1:], 2)
        ride = go | {
            "needs": [[("(at ?x)", True)], [("(site ?x)", True)], [("(site ?y)", True)]],
            "effects": list(go["effects"]),
            "cost": draw.choice(self.costs) + 1,
        }
        self.world = {
            "actions": {"go": go, "ride": ride},
            "fixed": {f"(link {start} {end})" for start, end in links}
            | {f"(site {place})" for place in sites},
            "values": {f"(length {start} {end})": draw.choice(self.costs) for start, end in links},
        }
        self.start = frozenset(["(at a)"])
        self.goal = [(f"(at {draw.choice(PLACES)})", True)]
        for number, place in enumerate(draw.sample(PLACES, 2)):
            self.goal.append((f"(f{number})", True))
            self.world["actions"][f"work{number}"] = {
                "parameters": [],
                "needs": [[(f"(at {place})", True)]],
                "effects": [((), (f"(f{number})", True))],
                "cost": 1,
            }
        self.edits = self._edits(links)
        self.priors = [draw.choice([0.1, 0.3, 0.5, 0.9]) for _ in self.edits]
        if numbers:
            self.add_numbers()
        self.settings["sentences_at_once"] = draw.choice([1, 2])
        self.settings["sentence_price"] = draw.choice([0.02, 0.2])
        self.posts = {f"post{number}": self._post() for number in range(draw.randint(0, 3))}
        self.private = [bit for bit in range(len(self.edits)) if draw.random() < 0.3]

    def _edits(self, links):
        draw = self.random
        edits = [{"action": "ride", "remove": True}, {"action": "work0", "cost": 5}]
        for start, end in draw.sample(links, min(4, len(links))):
            longer = {"set_value": (f"(length {start} {end})", 4 * draw.choice(self.costs))}
            edits.append(draw.choice([{"drop_fact": f"(link {start} {end})"}, longer]))
        return draw.sample(edits, min(3, len(edits)))

    def _post(self):
        draw = self.random
        priors = {"k0": draw.choice([0, 0.95])} if self.edits and draw.random() < 0.5 else {}
        return {
            "sees": draw.sample(PLACES, draw.randint(1, 2)),
            "priors": priors,
            "staff": draw.random() < 0.3,
        }

    @staticmethod
    def is_move(action):
        return action.startswith(("(go ", "(ride "))

    def write(self, folder):
        path = super().write(folder)
        site = {"moves": ["go", "ride"], "posts": self.posts}
        site["private"] = [f"k{bit}" for bit in self.private]
        path.write_text(path.read_text() + yaml.safe_dump(site))
        return path
