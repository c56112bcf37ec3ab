"""Plans by legs, on seeded random sites, against an enumerator."""

import math
import os

import pytest
from naive import TooManyPlansError
from naive_legs import Watcher, by_legs
from random_sites import RandomSite

import trust_planner as tp
from trust_planner.planning import schedule, solver

BATCHES = int(os.environ.get("TRUST_PLANNER_RANDOM_BATCHES", 1))
COUNT = 50


def watchers_of(site, scenario, has_person):
    watchers = [Watcher(list(scenario.prior.weights), None)] if has_person else []
    for post in site.posts.values():
        prior = tp.Belief.from_chances(scenario.prior.knows | post["priors"])
        private = frozenset(() if post["staff"] else site.private)
        watchers.append(Watcher(list(prior.weights), frozenset(post["sees"]), private))
    return watchers


@pytest.fixture(params=["place graph", "any task"])
def leg_tables(request, monkeypatch):
    if request.param == "any task":
        for module in (schedule, solver):
            monkeypatch.setattr(module, "is_place_graph", lambda _: False)


@pytest.mark.usefixtures("leg_tables")
@pytest.mark.parametrize("numbers", [False, True])
@pytest.mark.parametrize("batch", range(BATCHES))
def test_the_route_the_words_and_every_figure_match(batch, numbers, tmp_path):
    compared = 0
    spoken = 0
    for seed in range(batch * COUNT, (batch + 1) * COUNT):
        site = RandomSite(seed, numbers)
        scenario = tp.load_scenario(site.write(tmp_path))
        has_person = not site.posts or seed % 3 == 0
        try:
            errand = site.naive()
            if errand.least == math.inf:
                continue
            wanted, is_tied = by_legs(errand, site.is_move, watchers_of(site, scenario, has_person))
        except TooManyPlansError:
            continue
        if is_tied:  # either wording is right, and the later legs depend on it
            continue
        plan = tp.Planner(scenario).plan(scenario.prior if has_person else None, "spoken")
        features = scenario.prior.features
        words = tuple(tuple(map(features.index, step.reason_features)) for step in plan.steps)
        assert (plan.quality, tuple(plan.actions), words) == ("exact", *wanted[1:3]), seed
        assert plan.loss == pytest.approx(wanted.loss, abs=1e-8), seed
        expectedness = [step.expectedness for step in plan.steps]
        assert expectedness == pytest.approx(wanted.expectedness, abs=1e-8), seed
        for belief, watcher in zip(plan.beliefs_after, wanted.watchers, strict=True):
            assert list(belief.weights) == pytest.approx(watcher.belief, abs=1e-8), seed
        compared += 1
        spoken += any(words)
    assert compared > COUNT / 3
    assert spoken
