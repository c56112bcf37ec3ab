"""The keyboard node: a real person's answers, typed in a terminal."""

import sys
import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from trust_planner.errors import InputError
from trust_planner.planning.planner import warm_up
from trust_planner.ros.demo.feedback import Audience
from trust_planner.ros.runtime import living, parameter, read_parameters
from trust_planner.scenario.load import load_scenario
from trust_planner.simulation.interview import Interview


@dataclass(frozen=True)
class KeyboardOptions:
    person: str = parameter("default", "The id of whoever types.")


def run(scenario_file: str, ros_arguments: Sequence[str]) -> None:
    warm_up()
    with living("keyboard", ros_arguments) as life:
        person = read_parameters(life.node, KeyboardOptions).person
        interview, audience = Interview(load_scenario(scenario_file), person), Audience(life)
        lines: deque[str] = deque()
        threading.Thread(target=_read, args=[lines], daemon=True).start()
        print(interview.introduction(), flush=True)
        while life.until(lambda: lines or audience.progress):
            if not lines:
                if text := interview.show(audience.progress.popleft()):
                    print(text, flush=True)
            elif (line := lines.popleft().strip()).lower() == "q":
                return
            elif not line:
                audience.resume()
            else:
                print(_answer(line, interview, audience), flush=True)


def _answer(line: str, interview: Interview, audience: Audience) -> str:
    try:
        stored = audience.send(interview.feedback(line))
    except InputError as error:
        return str(error)
    return "Recorded." if stored else "NOT recorded: see the log of the node trust_planner."


def _read(lines: deque[str]) -> None:
    # Unbuffered, since Python aborts at exit if a thread still holds a buffer's lock.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
        for line in keys:
            lines.append(line.decode(errors="replace"))
    lines.append("q")
