"""`kills.py FOLDER SEED COUNT` works a shift through so many kills, and prints what it saw as JSON.

Each life is a forked process with the real journal, planner and store. It dies by SIGKILL at a
random statement of SQL, and its disk is full for random stretches. A pipe, which no full disk
stops, tells this process what the robot really did and what the executor confirmed.
"""

import json
import os
import random
import signal
import sys
import traceback
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from full_disk import set_disk_full
from shared_files import EXAMPLES

from trust_planner import NoPlanError, Planner, load_scenario
from trust_planner.execution.audience import Audience
from trust_planner.execution.errand import ErrandRunner
from trust_planner.execution.journal.errands import ErrandQueue
from trust_planner.execution.journal.facts import FactQueue
from trust_planner.execution.journal.opening import open_journal, restored_situation
from trust_planner.execution.journal.outbox import Outbox
from trust_planner.execution.logbook import Logbook
from trust_planner.execution.mapping import Call, Mapping, Motion, Wait
from trust_planner.execution.rules import Rules
from trust_planner.execution.shift import ShiftRunner
from trust_planner.execution.situation import Situation
from trust_planner.people.database import StoreError
from trust_planner.people.ledger import Ledger
from trust_planner.people.pending import PendingMessage
from trust_planner.people.store import Store
from trust_planner.service.requests import Planned
from trust_planner.world.route import PlannedRoute
from trust_planner.world.scenario_cache import ScenarioCache
from trust_planner.world.world import World, WorldChange

FILE = str(EXAMPLES / "rescue" / "scenario.yaml")
RESCUE = load_scenario(FILE)
ROOMS = ["room-a", "room-b", "room-c", "room-d", "entrance"]
MAPPING = Mapping(
    {
        "move": Motion(Wait(0), ("from", "to")),
        "collect": Motion(Call("service", "collect", "", {}, ""), ("v", "r")),
    }
)
SCENARIOS = ScenarioCache()


class Life:
    """One run of the executor. It also plays the robot, the clients and the way to the node."""

    has_feedback = False

    def __init__(self, folder, pipe, number, seed, is_last):
        self.random = random.Random(f"{seed}/{number}")
        self.folder = folder
        self.pipe = pipe
        self.number = number
        self.is_last = is_last
        self.statements_left = 10**9 if is_last else self.random.randrange(1, 400)
        self.is_disk_full = False
        self.requests = 0

    def live(self):
        self.ledger = Ledger(Store(self.folder / "people.sqlite"))
        with open_journal(self.folder / "journal.sqlite", RESCUE, lambda: 0.0, 0.0) as journal:
            situation = restored_situation(journal, RESCUE, Situation(World(RESCUE.start)))
            self.errands = ErrandQueue(journal, RESCUE)
            self.facts = FactQueue(journal, RESCUE, print)
            self.outbox = Outbox(journal)
            self.logbook = Logbook(
                base=RESCUE,
                situation=situation,
                journal=journal,
                errands=self.errands,
                outbox=self.outbox,
                audience=Audience("ana", lambda: ["ana"]),
                planner=self,
                reporter=self,
                waiter=self,
            )
            journal._database.set_trace_callback(self.on_statement)
            runner = ErrandRunner(self.logbook, self.facts, MAPPING, self, Rules(speak=False))
            ShiftRunner(self.logbook, runner).run()

    def tell(self, *event):
        os.write(self.pipe, f"{json.dumps(event)}\n".encode())

    def on_statement(self, _):
        self.statements_left -= 1
        if not self.statements_left:
            os.kill(os.getpid(), signal.SIGKILL)
        if not self.is_last and self.random.random() < (0.1 if self.is_disk_full else 0.01):
            self.is_disk_full = not self.is_disk_full
            set_disk_full(0, self.is_disk_full)

    def be_a_client(self):
        """Post a fact that can be told from all others, and order a rescue."""
        if self.is_last or len(self.errands.unfinished()) > 2:
            return
        self.requests += 1
        name = f"{self.number}.{self.requests}"
        effort = f"(= (effort room-a room-a) {self.number * 1000 + self.requests})"
        victim = self.random.choice("abcd")
        goal = f"(robot-in {self.random.choice(ROOMS)})"
        try:
            self.tell("asked", name)
            self.facts.post(WorldChange((effort,)), lapses_after=1e8)
            self.tell("fact", effort)
            if f"(saved {victim})" in self.logbook.situation.world.state:
                lies_there = (f"(lies-in {victim} room-{victim})",)
                self.facts.post(WorldChange(lies_there, (f"(saved {victim})",)))
            self.errands.add(name, f"(and {goal} (saved {victim}))", self.random.random() < 0.2)
            self.tell("confirmed", name)
        except StoreError:
            self.tell("refused", name)

    # The robot

    def perform(self, motion, step, listener):
        situation = self.logbook.situation
        errands = [errand.id for errand in self.errands.active()]
        self.tell(
            "performed", f"{situation.plan_id}/{situation.steps_done + 1}", step.action, errands
        )
        self.be_a_client()

    def take_control(self, place):
        return True

    def check_control(self):
        pass

    # Those who listen, and the clock

    def report(self, progress):
        step = f"{progress.plan_id}/{progress.step}"
        self.tell("reported", progress.kind, step, progress.text, list(progress.errands))

    def until(self, condition, seconds, clock=None):
        self.flush(0)
        if self.is_last and not (self.outbox or self.errands.unfinished()):
            os._exit(0)
        self.be_a_client()
        return bool(condition())

    # The node

    def is_available(self):
        return True

    def fetch_beliefs(self, people):
        pass

    def has_plan(self, world):
        with suppress(NoPlanError):
            return bool(SCENARIOS.planner(world.ref(FILE)).plan([], "optimal", start=world.state))
        return False

    def plan(self, world, people, replaces, met_at):
        ref = world.ref(FILE)
        plan = SCENARIOS.planner(ref).plan([], "optimal", start=world.state)
        route = replace(SCENARIOS.route(ref, world.state, plan.actions), is_errand=True)
        plan_id = f"unknown-{self.number}-{self.random.random()}"
        with suppress(StoreError):
            plan_id = self.ledger.open_plan("ana", route)
        return Planned(plan, "rescue", "ana", tuple(people), plan_id)

    def flush(self, seconds):
        with suppress(StoreError):
            for number, report in self.outbox.waiting().items():
                world = PlannedRoute("rescue", report.world.ref(FILE), report.world.state, ())
                messages = [PendingMessage.of(event, SCENARIOS) for event in report.events]
                outcome = self.ledger.record([replace(one, world=world) for one in messages])
                assert not outcome.refusals, outcome.refusals
                self.outbox.remove(number)
        self.outbox.tidy()
        return not self.outbox


def live_in_a_fork(folder, number, seed, is_last):
    """Return its events, and how it ended."""
    reading, writing = os.pipe()
    pid = os.fork()
    if not pid:
        life = Life(folder, writing, number, seed, is_last)
        try:
            life.live()
        finally:
            life.tell("crashed", traceback.format_exc())
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading) as lines:
        events = [json.loads(line) for line in lines]
    return [*events, ["exit", os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])]]


if __name__ == "__main__":
    count = int(sys.argv[3])
    Planner(RESCUE).plan()  # so that no life has to load the compiled code
    lives = [
        live_in_a_fork(Path(sys.argv[1]), number, sys.argv[2], is_last=number == count)
        for number in range(count + 1)
    ]
    print(json.dumps([event for life in lives for event in life]))
