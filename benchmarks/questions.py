"""How well and how fast it answers: python benchmarks/questions.py [understanding|speed]

`speed` gives the hospital's robot a journal of a year, and asks it the hospital's held-out
questions at three moments of an errand. Searches run in this process, and nothing is cached.
"""

import json
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from labelled_questions import read_questions, score
from shared_files import EXAMPLES, ROOT

import trust_planner as tp
from trust_planner.execution.audience import Audience
from trust_planner.execution.journal.errands import ErrandQueue
from trust_planner.execution.journal.file import Journal
from trust_planner.execution.journal.outbox import Outbox
from trust_planner.execution.logbook import Logbook
from trust_planner.execution.questions import QuestionDesk
from trust_planner.execution.situation import Situation
from trust_planner.planning.cheapest_plans import search_foil
from trust_planner.world.world import World

HELD_OUT = ROOT / "test/questions/held_out.txt"
ENTRIES = 2_000_000
"""A step every ten seconds, for eight hours a day."""
YEAR = 365 * 86400


def understanding():
    for path in (HELD_OUT, HELD_OUT.with_name("held_out_nl_de.txt")):
        print_scores([score(question) for question in read_questions(path)])


def print_scores(scores):
    for site in [*dict.fromkeys(each.question.site for each in scores), ""]:
        some = [each for each in scores if site in ("", each.question.site)]
        right = sum(each.is_right for each in some)
        wrong = sum(each.is_confidently_wrong for each in some)
        print(f"{site or 'all':38} {right:3} of {len(some):3} right, {wrong} confidently wrong")


def write_year(journal, actions):
    """The same errand over and over, with a failed step in every tenth."""
    moments = []
    for errand in range(10):
        moments.append(("planned", "", 0, json.dumps({"actions": actions})))
        for number, action in enumerate(actions, 1):
            moments += [(kind, action, number, "{}") for kind in ("started", "done")]
        if errand == 0:
            moments.append(("failed", actions[0], 1, "{}"))
    with journal.transaction():
        journal.run(
            "CREATE TEMP TABLE moments (n INTEGER PRIMARY KEY, kind, action, step, details)"
        )
        for row in enumerate(moments):
            journal.run("INSERT INTO moments VALUES (?, ?, ?, ?, ?)", [row[0], *row[1]])
        journal.run(
            "WITH RECURSIVE numbers(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM numbers LIMIT ?1) "
            "INSERT INTO entries SELECT i + 1, ?2 + i * ?3, 10, kind, '', '', action, 'old', step, "
            "0, details FROM numbers CROSS JOIN moments ON n = i % ?4",
            [ENTRIES, time.time() - YEAR, YEAR / ENTRIES, len(moments)],
        )


def timed(work, *arguments):
    """Processor seconds, which other programs on the computer disturb least."""
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def speed():
    def cold_plan():
        return tp.Planner(tp.load_scenario(EXAMPLES / "hospital")).plan(strategy="spoken")

    actions = cold_plan().actions  # which also loads the compiled code
    cold = statistics.median(timed(cold_plan) for _ in range(3))
    scenario = tp.load_scenario(EXAMPLES / "hospital")
    labelled = [each for each in read_questions(HELD_OUT) if each.site == "examples/hospital"]
    seconds = []
    with tempfile.TemporaryDirectory() as folder, closing(Journal(Path(folder, "j"))) as journal:
        write_year(journal, actions)
        logbook = Logbook(
            base=scenario,
            situation=Situation(World(scenario.start)),
            journal=journal,
            errands=ErrandQueue(journal, scenario),
            outbox=Outbox(journal),
            audience=Audience("default", list),
            # Stand-ins: nothing is sent or published.
            planner=SimpleNamespace(flush=bool),
            reporter=SimpleNamespace(report=bool),
            waiter=None,
        )
        desk = QuestionDesk(
            logbook=logbook,
            find_foil=lambda world, *search: search_foil(world.scenario(scenario), *search),
            voice=bool,
        )
        logbook.plan_begins("now", actions, "The plan")
        for number, action in enumerate(actions, 1):
            logbook.commit(lambda draft, action=action: logbook.step_done(draft, action, [], 10))
            if number in (1, 12, 24):
                seconds += [timed(desk.ask, turn) for each in labelled for turn in each.turns]
    median, slow, slowest = np.percentile(seconds, [50, 99, 100])
    print(f"a cold plan: {cold:.2f} s")
    print(f"{len(seconds)} answers: median {median:.3f} s, 99% {slow:.2f} s, most {slowest:.2f} s")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["understanding", "speed"]:
        {"understanding": understanding, "speed": speed}[name]()
