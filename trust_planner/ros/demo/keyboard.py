"""The keyboard node: a real person's answers, typed in a terminal."""

import sys
import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from trust_planner.errors import TrustPlannerError
from trust_planner.planning.warm_up import warm_up
from trust_planner.ros.demo.watcher import WatcherConnection
from trust_planner.ros.parameters import parameter, read_parameters
from trust_planner.ros.runtime import node_runtime
from trust_planner.scenario.load import load_scenario
from trust_planner.simulation.keyboard import KeyboardSession


@dataclass(frozen=True)
class KeyboardOptions:
    person: str = parameter("default", "The id of whoever types.")


def run(scenario_file: str, ros_arguments: Sequence[str]) -> None:
    warm_up()
    with node_runtime("keyboard", ros_arguments) as runtime:
        person = read_parameters(runtime.node, KeyboardOptions).person
        session = KeyboardSession(load_scenario(scenario_file), person)
        watcher = WatcherConnection(runtime)
        lines: deque[str] = deque()
        threading.Thread(target=_read, args=[lines], daemon=True).start()
        print(session.introduction(), flush=True)
        while runtime.until(lambda: lines or watcher.progress):
            if not lines:
                if text := session.show(watcher.progress.popleft()):
                    print(text, flush=True)
                continue
            line = lines.popleft().strip()
            if line.lower() == "q":
                return
            if line:
                print(_answer(line, session, watcher), flush=True)
            else:
                watcher.resume()


def _answer(line: str, session: KeyboardSession, watcher: WatcherConnection) -> str:
    try:
        if fields := session.why_not(line):
            return watcher.why_not(fields)
        if session.is_question(line):
            return watcher.ask(line, session.name)
        stored = watcher.send(session.feedback(line))
    except TrustPlannerError as error:
        return str(error)
    return "Recorded." if stored else "NOT recorded: see the log of the node trust_planner."


def _read(lines: deque[str]) -> None:
    # Unbuffered, since Python aborts at exit if a thread still holds a buffer's lock.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
        for line in keys:
            lines.append(line.decode(errors="replace"))
    lines.append("q")
