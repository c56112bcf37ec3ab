"""The operator's page on a large store, and a plan request beside 50 open pages.

python benchmarks/console.py

The open pages are simulated: they ask as often as the console lets so many. Every plan request
changes the store, so that each page has to be made again each time.
"""

import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import urlopen

from node_kit import running_node
from people import RESCUE

import trust_planner as tp
from trust_planner.console.pages import POLLS_A_SECOND
from trust_planner.people.events import sort_key_of
from trust_planner.people.store import Store
from trust_planner.ros.isolation import isolate

PAGES = 50
ROUNDS = 20
SECONDS = 1.0


def fill(path, people, events, scenario=RESCUE):
    """Simulated people, who see the steps of one plan over and over for 90 days."""
    planner = tp.Planner(tp.load_scenario(scenario))
    with tp.People(path) as first:
        first.watch("person-0", planner, planner.plan(time_limit=5))
        seen = [it.event for it in first.history("person-0", planner.scenario)]
    gap = 90 * 86400 * 10**9 // events
    now = time.time_ns()
    with Store(path) as store, store.transaction():
        for number in range(events - len(seen)):
            stamp = now - gap * (events - number)
            person = f"person-{number % people}"
            own = {"id": str(number), "stamp": stamp, "sort_key": sort_key_of(stamp, "")}
            store.log.add(replace(seen[number // people % len(seen)], person=person, **own))


@contextmanager
def console(store, *words):
    """Its links, the operator's first."""
    command = [sys.executable, "-m", "trust_planner", "console", RESCUE, "--store", store]
    people = [f"--person=person-{number}" for number in range(PAGES)]
    with subprocess.Popen([*command, "--port=0", *people, *words], stdout=subprocess.PIPE) as own:
        try:
            yield [own.stdout.readline().decode().split()[-1] for _ in range(1 + PAGES)]
        finally:
            own.terminate()


def seconds_to_open(link):
    began = time.perf_counter()
    urlopen(link).read()
    return time.perf_counter() - began


def keep_open(links, are_open, answered):
    def poll(number, link):
        connection = HTTPConnection(urlsplit(link).netloc)
        tag = ""
        time.sleep(number / POLLS_A_SECOND)
        while True:
            time.sleep(PAGES / POLLS_A_SECOND)
            if are_open.is_set():
                connection.request("GET", urlsplit(link).path, headers={"If-None-Match": tag})
                (response := connection.getresponse()).read()
                tag = response.headers["ETag"]
                with answered.get_lock():
                    answered.value += 1

    os.nice(19)  # they stand for other devices, whose work is not done on the robot
    for page in enumerate(links):
        threading.Thread(target=poll, args=page).start()


def plan_times(client, is_new):
    times = []
    end = time.monotonic() + SECONDS
    while time.monotonic() < end:
        if is_new:
            seen = client.plan(person="person-0").plan.id
            client.feedback(kind="surprise", plan_id=seen, step=1, surprise=0.49)
        time.sleep(0.02)
        began = time.perf_counter()
        assert client.plan(person="person-0").success
        times.append(time.perf_counter() - began)
    return times


def beside_pages(client, links):
    context = multiprocessing.get_context("spawn")
    are_open = context.Event()
    answered = context.Value("i")
    seconds_to_open(links[0])
    (pages := context.Process(target=keep_open, args=(links, are_open, answered))).start()
    try:
        time.sleep(5)
        for is_new in (False, True):
            times = {False: [], True: []}
            for number in range(2 * ROUNDS):
                (are_open.set if number % 2 else are_open.clear)()
                times[are_open.is_set()] += plan_times(client, is_new)
            alone, beside = (1000 * statistics.median(own) for own in times.values())
            print(
                f"plan request, {'new' if is_new else 'same'} belief: median {alone:.2f} ms alone, "
                f"{beside:.2f} ms beside {PAGES} pages: ratio {beside / alone:.2f}"
            )
        print(f"the pages got {answered.value / (2 * ROUNDS * SECONDS):.0f} answers a second")
    finally:
        pages.kill()


def main():
    isolate()
    with tempfile.TemporaryDirectory() as scratch:
        fill(store := Path(scratch, "people.sqlite"), 1_000, 100_000)
        with console(store, "--no-ros") as (operator, *_):
            first, *later = (seconds_to_open(operator) for _ in range(6))
            charts = seconds_to_open(f"{operator}/trends?domain=rescue")
            print(
                f"operator's page, 1,000 people and 100,000 events: {first:.2f} s at first, then "
                f"{statistics.median(later):.2f} s; its charts follow in {charts:.2f} s"
            )
        with running_node(scratch, RESCUE) as node, console(store) as (_, *links):
            node.client.plan(person="person-0")
            beside_pages(node.client, links)


if __name__ == "__main__":
    main()
