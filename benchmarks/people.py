"""Feedback over DDS at a steady rate, and the node's start on a full store beside an empty one.

python benchmarks/people.py
"""

import random
import statistics
import tempfile
import time
from pathlib import Path

from node_kit import running_node

import trust_planner as tp
from trust_planner.people.events import Event, sort_key_of
from trust_planner.people.store import Store
from trust_planner.ros.isolation import isolate
from trust_planner.ros.waiting import wait_for
from trust_planner.shipped import shipped

RESCUE = shipped() / "rescue"
PEOPLE = [f"person-{number}" for number in range(20)]


def feedback_at(node, rate, seconds):
    """All four kinds. Those about a step are late, so each one replays what came after it."""
    client = node.client
    chance = random.Random(rate)
    sent = {}
    plan = client.plan().plan
    for step in range(1, len(plan.steps) + 1):
        client.observe(plan_id=plan.id, step=step, people=PEOPLE)
    client.belief_after(f"{plan.id}/{len(plan.steps)}", PEOPLE[-1])
    client.beliefs.clear()
    began = time.time()
    for number in range(rate * seconds):
        time.sleep(max(0.0, began + number / rate - time.time()))
        step = chance.randint(1, len(plan.steps))
        sent[event := f"{rate}-{number}"] = time.time()
        client.feedback(
            id=event,
            person=chance.choice(PEOPLE),
            kind=chance.choice(["knows", "told", "expected", "surprise"]),
            feature="avoids_heat",
            answer=chance.choice(["yes", "no"]),
            plan_id=plan.id,
            step=step,
            action=plan.steps[step - 1].action,
            surprise=chance.random(),
        )
    sending = time.time() - began
    wait_for(lambda: sum(len(it.event_ids) for it in list(client.beliefs)) >= len(sent), 60)
    delays = sorted(
        it.stamp.sec + it.stamp.nanosec / 1e9 - sent[event]
        for it in client.beliefs
        for event in it.event_ids
    )
    with Store(node.store, read_only=True) as store, store.reading():
        stored = {event.id for person in PEOPLE for event in store.log.events(person, "rescue")}
    print(
        f"{len(sent):,} messages at {len(sent) / sending:.0f} a second: "
        f"{len(sent.keys() - stored)} lost, {len(delays):,} announced, after a median of "
        f"{delays[len(delays) // 2] * 1000:.0f} ms and at most {delays[-1] * 1000:.0f} ms"
    )


def fill(path, people, events):
    context = tp.load_scenario(RESCUE).learning
    chance = random.Random(0)
    with Store(path) as store, store.transaction():
        for number in range(events):
            event = Event(
                person=f"person-{number % people}",
                id=str(number),
                kind="knows",
                stamp=number,
                sort_key=sort_key_of(number, str(number)),
                context=context,
                feature=chance.choice(context.prior.features),
                answer=chance.random() < 0.5,
            )
            store.log.add(event)


def start_seconds(folder):
    """From the command to the first plan for a person."""
    began = time.perf_counter()
    with running_node(folder, RESCUE) as node:
        assert node.client.plan(person="person-7").success
        return time.perf_counter() - began


def main():
    isolate()
    for rate in (500, 1000):
        with tempfile.TemporaryDirectory() as scratch, running_node(scratch, RESCUE) as node:
            feedback_at(node, rate, 10)
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryDirectory() as full:
        fill(path := Path(full, "people.sqlite"), 1_000, 100_000)
        times = [(start_seconds(empty), start_seconds(full)) for _ in range(5)]
        bare, loaded = (statistics.median(column) for column in zip(*times, strict=True))
        print(
            f"start: {bare:.2f} s empty, {loaded:.2f} s with 1,000 people and 100,000 events "
            f"({path.stat().st_size >> 20} MiB): ratio {loaded / bare:.2f}"
        )


if __name__ == "__main__":
    main()
