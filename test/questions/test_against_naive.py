"""On seeded random tasks, answers to free text agree with an enumerator that shares no code."""

import math
import os
from collections import Counter
from contextlib import suppress

import pytest
from naive import TooManyPlansError
from naive_foils import least_cost, reason, verdict_of
from random_sites import RandomSite
from random_tasks import PLACES, RandomTask

import trust_planner as tp

BATCHES = int(os.environ.get("TRUST_PLANNER_RANDOM_BATCHES", 4))


class Trial:
    """A robot that has done some steps of its cheapest plan."""

    def __init__(self, task, seed, folder):
        self.seed = seed
        self.features = len(task.edits)
        self.naive = task.naive()
        if not 0 < self.naive.least < math.inf:
            raise TooManyPlansError
        self.planner = tp.Planner(tp.load_scenario(task.write(folder)))
        self.plan = self.planner.plan([], "optimal", time_limit=600)
        self.done = seed % min(3, len(self.plan.actions))
        self.rest = self.plan.actions[self.done :]
        self.state = self.naive.start
        for action in self.plan.actions[: self.done]:
            self.state = self.naive.robot.steps(self.state)[action]

    def ask(self, question, kind):
        answer = self.planner.ask(self.plan, question, self.done, time_limit=600)
        assert (answer.kind, answer.answered) == (kind, True), (self.seed, question)
        return answer

    def cost(self, actions):
        return sum(self.naive.robot.actions[action].cost for action in actions)

    def extra(self, actions=None, **change):
        least = least_cost(self.naive.robot, self.state, **change)
        return least - self.cost(self.rest if actions is None else actions)

    def check_foil(self, answer, extra, seen, **change):
        assert answer.verdict == verdict_of(extra), self.seed
        assert answer.extra_cost == (None if extra == math.inf else pytest.approx(extra, abs=1e-8))
        features = reason(self.naive, self.features, self.state, **change) if extra > 1e-9 else ()
        assert answer.features == features, self.seed
        seen.update([answer.verdict, "reason" if features else "none"])


def going_to(place):
    return lambda action: action.startswith(("(go ", "(ride ")) and action.endswith(f" {place})")


def named(name):
    return lambda action: action[1:-1].split()[0] == name


@pytest.mark.parametrize("numbers", [False, True])
def test_foils_what_ifs_abilities_and_the_past(numbers, tmp_path):
    seen = Counter()
    for seed in range(24 * BATCHES):
        with suppress(TooManyPlansError):
            trial = Trial(RandomTask(seed, numbers), seed, tmp_path)
            name = PLACES[seed // 3 % 4] if seed % 5 else f"act{seed % 4}"
            matches = going_to(name) if name in PLACES else named(name)
            answer = trial.ask(f"Why not {name}?", "why_not")
            if not trial.done:
                by_name = trial.planner.why_not(trial.plan, name, time_limit=600)
                assert (by_name.verdict, by_name.features) == (answer.verdict, answer.features)
            if any(map(matches, trial.rest)):
                assert answer.verdict == "does", seed
            else:
                trial.check_foil(answer, trial.extra(needed=matches), seen, needed=matches)
            extra = trial.extra(banned=matches)
            answer = trial.ask(f"What if {name} is blocked?", "what_if")
            assert answer.yes == (extra < math.inf), seed
            assert answer.extra_cost == (pytest.approx(extra, abs=1e-8) if answer.yes else None)
            seen[f"what if {answer.yes}"] += 1
            verb = "go to" if name in PLACES else "do"
            answer = trial.ask(f"Can you {verb} {name}?", "can")
            assert answer.yes == (trial.extra(needed=matches, goal=False) < math.inf), seed
            seen[f"can {answer.yes}"] += 1
            was_done = any(map(matches, trial.plan.actions[: trial.done]))
            assert trial.ask(f"Did you {verb} {name}?", "did").yes == was_done, seed
            is_ahead = any(map(matches, trial.rest))
            assert trial.ask(f"Will you {verb} {name}?", "will").yes == is_ahead, seed
    assert len(seen) == 9, seen


def test_legs_and_other_orders(tmp_path):
    seen = Counter()
    for seed in range(20 * BATCHES):
        with suppress(TooManyPlansError):
            site = RandomSite(seed)
            site.private = []
            trial = Trial(site, seed, tmp_path)
            check_leg(trial, PLACES[seed // 3 % 4], seen)
            works = [action[1:-1] for action in trial.rest if action.startswith("(work")]
            if len(works) == 2:
                change = {"needed": named(works[1]), "postponed": named(works[0])}
                answer = trial.ask(f"Why not {works[1]} before {works[0]}?", "why_order")
                trial.check_foil(answer, trial.extra(**change), seen, **change)
                seen["order"] += 1
    assert {"leg", "order", "reason", "dearer", "as_good", "cannot"} <= seen.keys(), seen


def check_leg(trial, place, seen):
    if not RandomSite.is_move(trial.rest[0]):
        return
    ends = [index for index, action in enumerate(trial.rest) if not RandomSite.is_move(action)]
    leg = trial.rest[: ends[0] if ends else None]
    answer = trial.ask(f"Why not through {place}?", "why_not")
    if any(map(going_to(place), leg)):
        assert answer.verdict == "does", trial.seed
        return

    def outside(action):
        return not RandomSite.is_move(action)

    change = {"needed": going_to(place), "goal": [(f"(at {leg[-1][-2]})", True)]}
    extra = trial.extra(leg, banned=outside, **change)
    trial.check_foil(answer, extra, seen, outside=outside, **change)
    seen["leg"] += 1
