"""`trust-planner explain`: the few critical states of a policy."""

import argparse
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trust_planner.cli.options import add_person_options, belief_of
from trust_planner.errors import InputError
from trust_planner.planning.choices import STRATEGIES

if TYPE_CHECKING:
    from trust_planner.belief.belief import Belief
    from trust_planner.policies.explanation import Explanation
    from trust_planner.policies.load import Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        type=Path,
        metavar="SOURCE",
        help="grid worlds, a Nav2 map, a network, a "
        "Gymnasium environment or a scenario as .yaml; a table or a log as .npz; or an .onnx file",
    )
    add("--budget", type=int, default=5, metavar="N", help="examples to show (default 5)")
    add(
        "--select",
        choices=("criticality", "value"),
        default="criticality",
        help="rank clusters by summed criticality (default), or by gain in estimated value",
    )
    add("--symmetry", action="store_true", help="merge a grid state's rotations and mirror images")
    add(
        "--pick",
        choices=("nearest", "random"),
        default="nearest",
        help="show the state nearest its cluster's mean (default), or one at random",
    )
    add("--seed", type=int, default=0, metavar="N", help="for --pick random (default 0)")
    add(
        "--check-against",
        type=Path,
        metavar="SOURCE",
        help="rank clusters by what the policy loses against this trusted Q",
    )
    add("--no-estimate", action="store_true", help="skip the estimated values, to save time")
    add("--time-limit", type=float, default=30.0, metavar="SECONDS", help="default 30")
    add_person_options(parser)

    add = parser.add_argument_group(
        "keys of the source, in place of those in its file"
    ).add_argument
    add(
        "--goal",
        dest="goals",
        type=float,
        nargs=2,
        action="append",
        metavar=("X", "Y"),
        help="a goal on a map, in metres; may be repeated",
    )
    add("--strategy", choices=STRATEGIES, help="the robot's, in a scenario; default: active")
    add("--keepout", type=Path, metavar="MASK.yaml", help="a keep-out mask for a map")
    add("--observations", type=Path, metavar="LOG.npz", help="observations to run a network on")
    add("--environment", metavar="ID", help="a Gymnasium environment to run a network in")
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any other key, such as robot_radius=0.3; for a scenario, a setting",
    )

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print one JSON object")
    add("--picture", type=Path, metavar="FILE.png", help="draw the examples")
    add("--pictures", type=Path, metavar="FOLDER", help="draw each example in a file of its own")
    add("--report", type=Path, metavar="FILE.html", help="write a page with every picture")


def run(args: argparse.Namespace) -> int:
    from trust_planner.policies.check import source_to_draw
    from trust_planner.policies.explain import explain_policy
    from trust_planner.policies.load import load_policy
    from trust_planner.reports.policy_text import policy_text

    for path, suffixes in ((args.picture, (".png",)), (args.report, (".html", ".htm"))):
        if path and path.suffix.lower() not in suffixes:
            raise InputError(f"{path}: the name must end in {suffixes[0]}.")
    if not args.time_limit > 0:
        raise InputError("--time-limit must be above 0 seconds.")
    with _progress_line() as progress:
        limits: dict[str, Any] = {"time_limit": args.time_limit, "progress": progress}
        source = load_policy(args.source, **limits, **_keys(args))
        trusted = args.check_against and load_policy(args.check_against, **limits)
        explanation = explain_policy(
            source,
            budget=args.budget,
            select=args.select,
            symmetry=args.symmetry,
            pick=args.pick,
            seed=args.seed,
            check_against=trusted,
            belief=_belief(args, source),
            time_limit=max(args.time_limit - source.seconds, 1e-9),
            progress=progress,
            estimate=not args.no_estimate,
        )
    explanation = replace(explanation, seconds=explanation.seconds + source.seconds)
    if args.picture or args.pictures or args.report:
        with _progress_line() as progress:
            _draw(args, source_to_draw(source, trusted), explanation, progress)
    # Last, so that a closed pipe costs no file.
    print(json.dumps(explanation.to_json(), indent=2) if args.json else policy_text(explanation))
    return 0


def _belief(args: argparse.Namespace, source: "Source") -> "Belief | None":
    if hasattr(source, "scenario"):
        return belief_of(args, source.scenario)
    if args.person is not None or args.store:
        raise InputError("--person and --store go with a scenario, which this source is not.")
    return None


def _keys(args: argparse.Namespace) -> dict[str, Any]:
    import yaml

    names = ("goals", "strategy", "keepout", "observations", "environment")
    keys = {name: getattr(args, name) for name in names if getattr(args, name)}
    for setting in args.set:
        name, equals, text = setting.partition("=")
        if not equals or name.strip() in ("path", "progress", "time_limit"):
            raise InputError(f"--set {setting}: write NAME=VALUE, with a key of the source.")
        try:
            keys[name.strip()] = float(text)
        except ValueError:
            try:
                keys[name.strip()] = yaml.safe_load(text)
            except (yaml.YAMLError, ValueError, RecursionError):
                raise InputError(f"--set {setting}: the value is not valid YAML.") from None
    return keys


@contextmanager
def _progress_line() -> Iterator[Callable[[str], None]]:
    """One line on standard error, only on a terminal, and only once the job has taken a while."""
    from tqdm import tqdm

    with tqdm(
        bar_format="{desc} [{elapsed}]", disable=None, leave=False, delay=1, miniters=1
    ) as line:

        def show(stage: str) -> None:
            line.set_description_str(stage, refresh=False)
            line.update()

        yield show


def _draw(
    args: argparse.Namespace,
    source: "Source",
    explanation: "Explanation",
    progress: Callable[[str], None],
) -> None:
    from trust_planner.reports.page import write_output
    from trust_planner.reports.policy_pictures import example_png, explanation_png
    from trust_planner.reports.policy_report import policy_report

    if args.picture:
        progress("drawing the picture")
        write_output(args.picture, explanation_png(source, explanation))
    for number, example in enumerate(explanation if args.pictures else (), 1):
        progress(f"drawing example {number}")
        write_output(args.pictures / f"example-{number:02}.png", example_png(source, example))
    if args.report:
        write_output(args.report, policy_report(source, explanation, progress))
