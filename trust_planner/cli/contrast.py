"""`trust-planner contrast`: where two policies part ways, and what comes of it."""

import argparse
from dataclasses import replace
from pathlib import Path

from trust_planner.cli import policy_options as options
from trust_planner.cli.options import say
from trust_planner.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="FIRST", help="a policy, as for explain")
    add(
        "second",
        type=Path,
        metavar="SECOND",
        help="another; a bare .onnx file is run on what the first is run on",
    )
    options.add_limits(parser)
    add(
        "--fail-if-worse",
        action="store_true",
        help="exit with 1 if a paired test shows that SECOND is worse than FIRST",
    )
    options.add_keys(parser).add_argument(
        "--set-second",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a key of the second policy alone; the other keys hold for both",
    )
    options.add_outputs(parser)


def run(args: argparse.Namespace) -> int:
    from trust_planner.policies.contrast import contrast_policies
    from trust_planner.policies.load import load_beside, load_policy

    options.check_options(args)
    with options.progress_line() as progress:
        keys = options.keys_of(args)
        keys.update(time_limit=0.5 * args.time_limit, progress=progress)
        first = load_policy(args.source, **keys)
        second = load_beside(args.second, first, **keys | options.settings_of(args.set_second))
        options.check_outputs(args, first, second)
        reading = first.seconds + second.seconds
        left = max(args.time_limit - reading, 1e-9)
        contrast = contrast_policies(first, second, args.budget, left, progress)
    options.write_outputs(args, first, replace(contrast, seconds=contrast.seconds + reading))
    if not args.fail_if_worse:
        return 0
    if not contrast.paired_test:
        raise InputError("--fail-if-worse needs both policies to run in one `environment`.")
    if contrast.paired_test.is_worse:
        say(contrast.paired_test.sentence)
        return 1
    return 0
