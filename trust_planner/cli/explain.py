"""`trust-planner explain`: the few critical states of a policy."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trust_planner.cli import policy_options as options
from trust_planner.cli.options import add_person_options, belief_of, say
from trust_planner.errors import InputError

if TYPE_CHECKING:
    from trust_planner.belief.belief import Belief
    from trust_planner.policies.load import Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        type=Path,
        metavar="SOURCE",
        help="grid worlds, a Nav2 map, a network, a "
        "Gymnasium environment or a scenario as .yaml; a table or a log as .npz; "
        "an .onnx file; or a ROS 2 bag",
    )
    options.add_limits(parser)
    add(
        "--max-failure-rate",
        type=float,
        metavar="R",
        help="exit with 1 unless the runs show that the failure rate is below R, such as 0.01",
    )
    add(
        "--select",
        choices=("trust", "criticality", "value"),
        help="trust: where it went wrong and where most is at stake (default); or rank clusters by "
        "summed criticality (default on grids and maps), or by gain in estimated value",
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
    add_person_options(parser)

    options.add_keys(parser)
    options.add_outputs(parser)


def run(args: argparse.Namespace) -> int:
    from trust_planner.policies.check import source_to_draw
    from trust_planner.policies.explain import explain_policy
    from trust_planner.policies.load import load_policy, load_trusted

    options.check_options(args)
    with options.progress_line() as progress:
        limits: dict[str, Any] = {"time_limit": args.time_limit, "progress": progress}
        source = load_policy(args.source, **limits, **options.keys_of(args))
        trusted = args.check_against and load_trusted(args.check_against, source, **limits)
        options.check_outputs(args, source, trusted)
        reading = source.seconds + (trusted.seconds if trusted else 0)
        explanation = explain_policy(
            source,
            budget=args.budget,
            select=args.select,
            symmetry=args.symmetry,
            pick=args.pick,
            seed=args.seed,
            check_against=trusted,
            belief=_belief(args, source),
            time_limit=max(args.time_limit - reading, 1e-9),
            progress=progress,
            estimate=not args.no_estimate,
            max_failure_rate=args.max_failure_rate,
        )
    explanation = replace(explanation, seconds=explanation.seconds + reading)
    options.write_outputs(args, source_to_draw(source, trusted), explanation)
    if explanation.gate and not explanation.gate.passed:
        say(explanation.gate.sentence)
        return 1
    return 0


def _belief(args: argparse.Namespace, source: "Source") -> "Belief | None":
    if hasattr(source, "scenario"):
        return belief_of(args, source.scenario)
    if args.person is not None or args.store:
        raise InputError("--person and --store go with a scenario, which this source is not.")
    return None
