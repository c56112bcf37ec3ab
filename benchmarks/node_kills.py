"""Kill the node with SIGKILL at random moments in a stream of events, and check what survives.

python benchmarks/node_kills.py [KILLS]
"""

import random
import sqlite3
import sys
import tempfile
import time
from contextlib import closing

from node_ends import have_ended
from node_kit import running_node

from trust_planner.people.export import history
from trust_planner.people.store import Store
from trust_planner.ros.isolation import isolate
from trust_planner.shipped import shipped

PEOPLE = ["ana", "ben", "cleo"]
FEATURES = ["avoids_heat", "crosses_short_passages"]


def kill_repeatedly(folder, kills):
    """Return how many events were announced. An assertion fails if one is lost."""
    chance = random.Random(4)
    announced = set()
    plan = None
    step = 0
    for _ in range(kills):
        with running_node(folder, shipped() / "rescue") as node:
            client = node.client
            workers = node.workers()
            if plan:  # a plan under way goes on from whichever step was stored
                for number in range(1, len(plan.steps) + 1):
                    client.observe(plan_id=plan.id, step=number, people=PEOPLE)
                assert client.plan(from_plan=plan.id, after_step=len(plan.steps)).success
            plan = client.plan(person="ana").plan
            step = 0
            end = time.monotonic() + chance.uniform(0.05, 0.5)
            while time.monotonic() < end:
                answer = chance.choice(["yes", "no"])
                feature = chance.choice(FEATURES)
                client.feedback(
                    person=chance.choice(PEOPLE), kind="knows", feature=feature, answer=answer
                )
                if chance.random() < 0.02 and step < len(plan.steps):
                    client.observe(plan_id=plan.id, step=(step := step + 1), people=PEOPLE)
                time.sleep(0.001)
            node.process.kill()
            assert have_ended(workers)
            announced |= {(it.person, event) for it in client.beliefs for event in it.event_ids}
        check_store(node.store, announced)
    return len(announced)


def check_store(path, announced):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    with Store(path, read_only=True) as store, store.reading():
        stored = set()
        for person in store.log.people():
            moments = history(store, person, "rescue")
            latest = store.log.latest(person, "rescue")
            assert (latest.events, latest.mind.knows) == (len(moments), moments[-1].after)
            stored |= {(person, moment.event.id) for moment in moments}
    assert announced <= stored


if __name__ == "__main__":
    isolate()
    count = int(sys.argv[1]) if sys.argv[1:] else 50
    with tempfile.TemporaryDirectory() as scratch:
        events = kill_repeatedly(scratch, count)
    print(f"{count} kills: all {events:,} announced events are stored, and the store is whole.")
