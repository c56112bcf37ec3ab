"""Eight clients send mixed requests, a tenth of them bad, with feedback throughout.

python benchmarks/node_soak.py [REQUESTS]
"""

import itertools
import random
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
from node_kit import running_node

from trust_planner.ros.client import connect
from trust_planner.ros.isolation import isolate
from trust_planner.ros.waiting import wait_for

CLIENTS = 8
FEEDBACK_PER_SECOND = 50
LONGEST_SECONDS = 1200
PEOPLE = [f"person-{number}" for number in range(20)]
BAD = [
    {"scenario": "nowhere"},
    {"problem": "(define (problem"},
    {"strategy": "quickest"},
    {"goal": "(saved nothing)"},
    {"from_plan": "nil"},
    {"time_limit": -1.0},
    {"drop_facts": ["(lies-in a room-a)"]},
]


def ask_once(client, chance):
    """Whether one random request got the answer that it should."""
    person = chance.choice(PEOPLE)
    draw = chance.random()
    if draw < 0.1:
        response = client.plan(**chance.choice(BAD))
        return not response.success and bool(response.message)
    if draw < 0.3:
        return client.get_belief(person=person).success
    if draw < 0.4:
        return client.explain(budget=chance.randint(1, 5)).success
    changes = [f"(= (effort room-a room-b) {chance.randint(1, 6)})"] if draw < 0.5 else []
    scenario = "porter" if draw > 0.9 else "rescue"
    strategy = chance.choice(["active", "explicable", "optimal"])
    response = client.plan(scenario=scenario, person=person, strategy=strategy, add_facts=changes)
    if response.success and chance.random() < 0.1:
        for step in range(1, len(response.plan.steps) + 1):
            client.observe(plan_id=response.plan.id, step=step, people=["onlooker"])
    return response.success


def soak(node, requests):
    """Return the figures of a run: wrong answers, lost feedback, and memory early and late."""
    numbers = itertools.count(1)
    done = threading.Event()
    early = {}
    began = time.monotonic()

    def memory():
        return {"all": node.memory(), "node": psutil.Process(node.process.pid).memory_info().rss}

    def ask(client, seed):
        chance = random.Random(seed)
        wrong = 0
        while (number := next(numbers)) <= requests:
            assert time.monotonic() - began < LONGEST_SECONDS
            wrong += not ask_once(client, chance)
            if number == requests // 10:
                early.update(memory())
        return wrong

    def speak():
        chance = random.Random(0)
        sent = 0
        while not done.wait(1 / FEEDBACK_PER_SECOND):
            person = chance.choice(PEOPLE)
            answer = chance.choice(["yes", "no"])
            node.client.feedback(person=person, kind="knows", feature="avoids_heat", answer=answer)
            sent += 1
        return sent

    def stored():
        return sum(node.client.get_belief(person=person).belief.events for person in PEOPLE)

    with ExitStack() as stack, ThreadPoolExecutor(CLIENTS + 1) as threads:
        clients = [stack.enter_context(connect(node.client.name)) for _ in range(CLIENTS)]
        for client in clients:
            client.wait_until_ready()
        speaker = threads.submit(speak)
        try:
            wrong = sum(threads.map(ask, clients, range(CLIENTS)))
        finally:
            done.set()
    sent = speaker.result()
    seconds = time.monotonic() - began
    wait_for(lambda: stored() == sent, 10)
    late = memory()
    return {
        "requests": requests,
        "seconds": round(seconds, 1),
        "wrong answers": wrong,
        "feedback sent": sent,
        "feedback lost": sent - stored(),
        **{f"MiB of {key}": f"{early[key] >> 20} after a tenth, {late[key] >> 20}" for key in late},
        "memory ratio": round(late["all"] / early["all"], 3),
    }


if __name__ == "__main__":
    isolate()
    with tempfile.TemporaryDirectory() as scratch, running_node(scratch) as running:
        for name, value in soak(running, int(sys.argv[1]) if sys.argv[1:] else 10_000).items():
            print(f"{name}: {value}")
