"""The errand that the pages show, when the robot's world or its people change."""

from contextlib import closing
from dataclasses import replace

import pytest
from shared_files import EXAMPLES

from trust_planner.console.errand import errand_in, world_of
from trust_planner.console.site import Site
from trust_planner.people.ledger import Ledger
from trust_planner.people.store import Store
from trust_planner.world.scenario_cache import ScenarioCache
from trust_planner.world.world import World, WorldChange

FILE = str(EXAMPLES / "rescue" / "scenario.yaml")
DOOR = ("(corridor room-c room-a)",)


@pytest.fixture
def ledger(tmp_path):
    with Store(tmp_path / "people.sqlite") as store:
        yield Ledger(store)


def route_in(*changes):
    cache = ScenarioCache()
    rescue = cache.scenario(World(frozenset()).ref(FILE))
    world = World(rescue.start)
    for change in changes:
        world = world.changed(rescue, change)
    route = cache.route(world.ref(FILE), world.state, ["(move entrance room-c)"])
    return replace(route, is_errand=True)


def shown(ledger):
    with closing(Site(ledger.store.path)) as site, site.reading() as store:
        errand = errand_in(site, store)
        return errand.plan, site.scenario(world_of(site, errand)).features


def test_news_that_has_ended_since_the_last_plan_is_not_shown(ledger):
    shut = WorldChange(drop_facts=DOOR, news="It is shut.", news_name="news:door")
    plan_id = ledger.open_plan("ana", route_in(shut))
    assert shown(ledger)[1][-1].description == "It is shut."
    ledger.announce_world(replace(route_in(shut, WorldChange(DOOR)), transitions=()))
    plan, features = shown(ledger)
    assert plan.id == plan_id
    assert not any(feature.is_news for feature in features)


def test_another_clients_plan_does_not_replace_the_errand(ledger):
    plan_id = ledger.open_plan("ana", route_in())
    ledger.open_plan("ben", replace(route_in(), is_errand=False))
    assert shown(ledger)[0].id == plan_id


def test_the_errand_stays_when_its_person_is_forgotten(ledger, tmp_path):
    plan_id = ledger.open_plan("zelda", route_in())
    ledger.store.forget("zelda")
    plan, _ = shown(ledger)
    assert (plan.id, plan.people) == (plan_id, ())
    assert not any(b"zelda" in file.read_bytes() for file in tmp_path.iterdir())
