"""Kills the executor and the node at random, fills their disks, and counts what goes wrong.

test/execution/test_shift.py does the like without ROS, and so in seconds.
"""

import argparse
import random
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import yaml
from full_disk import full_disk

from trust_planner.ros.isolation import isolate

PLACES = ["room-a", "room-b", "room-c", "room-d", "entrance"]


def write_mapping(folder):
    """Each move is a call that must not be made twice, and names its step."""
    fields = {"person": "(move {from} {to})"}
    move = {"service": {"name": "move", "type": "trust_planner/ForgetPerson", "fields": fields}}
    path = folder / "mapping.yaml"
    path.write_text(yaml.safe_dump({"actions": {"move": move, "collect": {"wait": 0}}}))
    return path


def run_shift(kills, seed, folder):
    """Return the ids that were confirmed, and the moves that the robot was told to make."""
    from trust_planner import srv
    from trust_planner.errors import TrustPlannerError
    from trust_planner.ros.executor.client import ErrandClient
    from trust_planner.ros.processes import running
    from trust_planner.ros.runtime import node_runtime
    from trust_planner.simulation.demo_spec import NodeCommand, commands_of, scenario_file

    rescue = str(scenario_file("rescue"))
    parameters = {
        "take_errands": True,
        "state_file": str(folder / "journal.sqlite"),
        "mapping": str(write_mapping(folder)),
        "person": "ana",
    }
    commands = commands_of(
        [
            NodeCommand("node", ["serve", rescue, "--store", str(folder / "people.sqlite")], {}),
            NodeCommand("executor", ["execute", rescue], parameters),
        ]
    )
    chance = random.Random(seed)
    confirmed = []
    moves = []

    def move(request, response):
        moves.append(request.person)
        response.success = True
        return response

    def order():
        errand_id = f"{chance.getrandbits(48):x}"
        with suppress(TrustPlannerError):
            client.add(errand_id, f"(robot-in {chance.choice(PLACES)})")
            confirmed.append(errand_id)

    with node_runtime("robot", []) as runtime, ExitStack() as stack:
        runtime.node.create_service(srv.ForgetPerson, "move", move)
        client = ErrandClient(runtime, patience=6)
        processes = stack.enter_context(running(commands, folder))
        for _ in range(kills):
            count = len(moves)
            limit = time.monotonic() + 120
            while len(moves) == count and time.monotonic() < limit:  # until it is at work again
                order()
                runtime.until(lambda count=count: len(moves) > count, 1.0)
            for _ in range(3):
                order()
            victim = chance.choice(["executor", "executor", "executor", "node"])
            with ExitStack() as trouble:
                if chance.random() < 0.5:
                    trouble.enter_context(full_disk(processes[victim].pid))
                    order()
                time.sleep(chance.uniform(0, 0.2))
                processes[victim].kill()
            processes[victim].wait()
            processes |= stack.enter_context(running({victim: commands[victim]}, folder))
        while not confirmed or client.ending(confirmed[-1]).status != "done":
            order()
        time.sleep(10)  # for the outbox, which is sent again after some seconds
    return confirmed, moves


def report(confirmed, moves, folder):
    from trust_planner import People
    from trust_planner.execution.journal.entries import read_entries

    def entries(kind):
        return read_entries(folder / "journal.sqlite", kinds=[kind])

    endings = Counter(entry.details["errands"][0] for entry in entries("ended"))
    done = [entry.action for entry in entries("done")]
    cut_off = [entry for entry in entries("failed") if "cut off" in entry.text]
    with People(folder / "people.sqlite") as people:
        events = people.export("ana")["domains"]["rescue"]["events"]
    watched = [event["action"] for event in events if event["kind"] == "watched"]
    print(f"{len(confirmed)} errands confirmed, {len(done)} steps done, {len(cut_off)} cut off")
    print(f"errands lost: {sum(endings[errand] == 0 for errand in confirmed)}")
    print(f"errands ended twice: {sum(count > 1 for count in endings.values())}")
    unaccounted = Counter(moves) - Counter(done) - Counter(entry.action for entry in cut_off)
    print(f"calls that the journal does not account for: {unaccounted.total()}")
    print(f"steps lost on the way to the store: {(Counter(done) - Counter(watched)).total()}")
    print(f"steps stored twice: {(Counter(watched) - Counter(done)).total()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    isolate()
    with tempfile.TemporaryDirectory() as name:
        report(*run_shift(args.kills, args.seed, Path(name)), Path(name))
