"""A robot that works a shift in the care home, in this process and on a simulated clock."""

from contextlib import suppress

from shared_files import EXAMPLES

from trust_planner import NoPlanError, load_scenario
from trust_planner.execution.audience import Audience
from trust_planner.execution.errand import ErrandRunner
from trust_planner.execution.errand_request import ErrandRequest
from trust_planner.execution.journal.errands import ErrandQueue
from trust_planner.execution.journal.facts import FactQueue
from trust_planner.execution.journal.file import Journal
from trust_planner.execution.journal.findings import Findings
from trust_planner.execution.journal.opening import restored_situation
from trust_planner.execution.journal.outbox import Outbox
from trust_planner.execution.logbook import Logbook
from trust_planner.execution.mapping_file import load_mapping, mapping_beside
from trust_planner.execution.queue_answers import why_not_first
from trust_planner.execution.roles import StepFailedError
from trust_planner.execution.rules import Rules
from trust_planner.execution.sharing import SharedFacts
from trust_planner.execution.shift import ShiftRunner
from trust_planner.execution.situation import Situation
from trust_planner.scenario.privacy import public_view
from trust_planner.service.requests import Planned
from trust_planner.world.scenario_cache import ScenarioCache
from trust_planner.world.world import World, WorldChange

FILE = str(EXAMPLES / "care-home" / "scenario.yaml")
CARE_HOME = load_scenario(FILE)
MAPPING = load_mapping(mapping_beside(FILE), CARE_HOME)
SCENARIOS = ScenarioCache()
STEP_SECONDS = 10


class IdleError(Exception):
    pass


class ShiftRobot:
    """It also plays the clock and the way to the planner, which gives cheapest plans."""

    has_feedback = False

    def __init__(self, path=None, name="one", watcher="ana", **rules):
        self.now = 0.0
        self.steps = []
        self.said = []
        self.reports = []
        self.fails = lambda action: False
        self._during = {}
        self.journal = Journal(path, lambda: self.now)
        first = Situation(World(CARE_HOME.start), "dock")
        self.errands = ErrandQueue(self.journal, CARE_HOME)
        self.logbook = Logbook(
            base=CARE_HOME,
            situation=restored_situation(self.journal, CARE_HOME, first),
            journal=self.journal,
            errands=self.errands,
            outbox=Outbox(self.journal),
            audience=Audience(watcher, lambda: [watcher]),
            planner=self,
            reporter=self,
            waiter=self,
        )
        self.findings = Findings(self.journal, CARE_HOME, name, SharedFacts(CARE_HOME))
        self.facts = FactQueue(self.journal, CARE_HOME, print, self.findings)
        self.runner = ErrandRunner(self.logbook, self.facts, MAPPING, self, Rules(**rules))

    def deliver(self, errand_id, item, merge=False, priority=0, **arguments):
        request = ErrandRequest(kind="deliver", arguments={"item": item, **arguments})
        self.errands.add(errand_id, request, merge, priority)

    def post(self, add=(), drop=(), news="", lapses_after=0.0):
        self.facts.post(WorldChange(tuple(add), tuple(drop), news=news), lapses_after)

    def during(self, opening, act):
        """Call `act` in the first step whose action begins so."""
        self._during[opening] = act

    def work(self):
        """Until no errand is open."""
        with suppress(IdleError):
            ShiftRunner(self.logbook, self.runner).run()

    def ends(self):
        ended = [report.errands[0] for report in self.reports if report.kind == "ended"]
        return [(errand_id, self.errands.get(errand_id).status) for errand_id in ended]

    def answer(self, errand_id):
        view = public_view(self.logbook.scenario)
        errand = self.errands.get(errand_id)
        return why_not_first(errand, self.errands.unfinished(), view, self.journal.now())

    def holds(self):
        return self.logbook.situation.world.facts(CARE_HOME)

    # The robot

    def perform(self, motion, step, listener):
        self.now += STEP_SECONDS
        for opening in [opening for opening in self._during if step.action.startswith(opening)]:
            self._during.pop(opening)()
        if self.fails(step.action):
            error = StepFailedError("the test says so.")
            listener.on_failure(error)
            raise error
        self.steps.append(step.action)

    def speak(self, text):
        self.said.append(text)
        return True

    def take_control(self, place):
        return True

    def check_control(self):
        pass

    # The clock, those who listen, and the node

    def until(self, condition, seconds, clock=None):
        if not self.errands.unfinished():
            raise IdleError
        if not condition():
            self.now += seconds
        return bool(condition())

    def report(self, progress):
        self.reports.append(progress)

    def is_available(self):
        return True

    def fetch_beliefs(self, people):
        pass

    def flush(self, seconds):
        return True

    def has_plan(self, world):
        with suppress(NoPlanError):
            return bool(self.plan(world, (), "", ""))
        return False

    def plan(self, world, people, replaces, met_at):
        plan = SCENARIOS.planner(world.ref(FILE)).plan([], "optimal", start=world.state)
        return Planned(plan, "care-home", "ana", tuple(people), f"plan at {self.now}")
