"""`trust-planner demo`: the node in a process of its own, and a client that carries out a plan."""

import argparse
import signal
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trust_planner.errors import InputError, NoPlanError, TrustPlannerError, suggest
from trust_planner.planning.choices import STRATEGIES
from trust_planner.ros.installed import require_ros
from trust_planner.ros.isolation import isolate
from trust_planner.ros.process import node_process
from trust_planner.shipped import shipped

if TYPE_CHECKING:
    from trust_planner.ros.client import Client

PERSON = "simulated-person"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", default="rescue", metavar="NAME", help="an example or a scenario file"
    )
    parser.add_argument("--strategy", choices=STRATEGIES, default="active")


def run(args: argparse.Namespace) -> int:
    scenario = _scenario_file(args.name)
    require_ros()
    isolate()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the node is stopped too
    from trust_planner.ros.client import connect

    print("Starting the node on loopback. Its first start compiles code.", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="trust_planner-demo-") as folder:
        log, store = Path(folder, "node.log"), Path(folder, "people.sqlite")
        with node_process([scenario, "--store", store], log) as node, connect() as client:
            try:
                client.wait_until_ready(has_ended=lambda: node.poll() is not None)
            except TrustPlannerError as error:
                raise TrustPlannerError(f"{error}\n{log.read_text().strip()}") from None
            _carry_out(client, args.strategy)
    return 0


def _scenario_file(name: str) -> Path:
    examples = {path.parent.name: path for path in shipped().glob("*/scenario.yaml")}
    if name not in examples and not Path(name).exists():
        raise InputError(f"'{name}' is no example and no file. {suggest(name, examples)}")
    return examples.get(name, Path(name))


def _carry_out(client: "Client", strategy: str) -> None:
    response = client.plan(person=PERSON, strategy=strategy)
    if not response.success:
        raise NoPlanError(response.message)
    plan, belief = response.plan, client.get_belief(person=PERSON).belief
    print(f"The {strategy} plan costs {plan.cost:g}, at explicability {plan.explicability:.3f}.")
    print("The robot reports each step. The columns are the chance that a person knows a feature.")
    width = max((len(step.action) for step in plan.steps), default=0) + 5
    print(f"\n{'':{width}}", *(f"{name:16}" for name in belief.features), sep="  ")
    _show("at first", width, belief)
    for number, step in enumerate(plan.steps, 1):
        client.observe(plan_id=plan.id, step=number)
        _show(f"{number:2}. {step.action}", width, client.belief_after(f"{plan.id}/{number}"))
        if step.reason:
            print(f'    "{step.reason}"')
    for feature, correction in zip(plan.correction_features, plan.corrections, strict=True):
        print(f'    "{correction}"')
        client.feedback(id=feature, kind="told", person=PERSON, feature=feature)
        _show("once told", width, client.belief_after(feature))


def _show(label: str, width: int, belief: Any) -> None:
    cells = (
        f"{chance:4.2f} {'#' * round(10 * chance):.<10}".ljust(max(16, len(name)))
        for name, chance in zip(belief.features, belief.knows, strict=True)
    )
    print(f"{label:{width}}", *cells, sep="  ", flush=True)
