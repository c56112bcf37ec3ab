"""What the commands about policies share: the source's keys, and the outputs."""

import argparse
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trust_planner.cli.options import say
from trust_planner.errors import InputError
from trust_planner.planning.choices import STRATEGIES
from trust_planner.reports.output import check_output, write_output

if TYPE_CHECKING:
    from trust_planner.policies.explanation import Explanation
    from trust_planner.policies.load import Source


def add_limits(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--budget", type=int, default=5, metavar="N", help="examples to show (default 5)")
    add("--time-limit", type=float, default=30.0, metavar="SECONDS", help="default 30")


def add_keys(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("keys of the source, in place of those in its file")
    add = group.add_argument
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
    add("--observations", type=Path, metavar="LOG", help="an .npz log or a bag to run a network on")
    add("--environment", metavar="ID", help="a Gymnasium environment to run a network in")
    add("--episodes", type=int, metavar="N", help="default: as many as there is time for")
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any other key, such as robot_radius=0.3; for a scenario, a setting",
    )
    return group


def add_outputs(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print one JSON object")
    add("--picture", type=Path, metavar="FILE.png", help="draw the examples")
    add("--pictures", type=Path, metavar="FOLDER", help="draw each example in a file of its own")
    add("--clips", type=Path, metavar="FOLDER", help="a GIF of each example, from an environment")
    add("--report", type=Path, metavar="FILE.html", help="write a page with every picture and clip")


def check_options(args: argparse.Namespace) -> None:
    for path, suffixes in ((args.picture, (".png",)), (args.report, (".html", ".htm"))):
        if path and path.suffix.lower() not in suffixes:
            raise InputError(f"{path}: the name must end in {suffixes[0]}.")
    if not args.time_limit > 0:
        raise InputError("--time-limit must be above 0 seconds.")


def check_outputs(args: argparse.Namespace, *sources: "Source | None") -> None:
    """Before the search: no picture may replace a file of a source, such as a map's image."""
    inputs = [file for source in sources if source is not None for file in source.files]
    paths = [args.picture, args.report]
    for folder in filter(None, (args.pictures, args.clips)):
        paths += folder.glob("example-*")
    for path in paths:
        check_output(path, inputs)


def write_outputs(args: argparse.Namespace, source: "Source", explanation: "Explanation") -> None:
    from trust_planner.reports.policy_text import policy_text

    try:
        if args.picture or args.pictures or args.clips or args.report:
            with progress_line() as progress:
                _draw(args, source, explanation, progress)
    finally:
        # Last, so that a closed pipe costs no file; and always, so that a file costs no result.
        print(
            json.dumps(explanation.to_json(), indent=2) if args.json else policy_text(explanation)
        )


def keys_of(args: argparse.Namespace) -> dict[str, Any]:
    names = ("goals", "strategy", "keepout", "observations", "environment", "episodes")
    keys = {name: getattr(args, name) for name in names if getattr(args, name) is not None}
    return keys | settings_of(args.set)


def settings_of(settings: list[str]) -> dict[str, Any]:
    import yaml

    keys: dict[str, Any] = {}
    for setting in settings:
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
def progress_line() -> Iterator[Callable[[str], None]]:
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
    from trust_planner.reports.policy_clips import drawing_obstacle, example_gif
    from trust_planner.reports.policy_pictures import example_png, explanation_png
    from trust_planner.reports.policy_report import policy_report

    if args.picture:
        progress("drawing the picture")
        write_output(args.picture, explanation_png(source, explanation))
    for number, example in enumerate(explanation, 1):
        if args.pictures:
            progress(f"drawing example {number}")
            write_output(args.pictures / f"example-{number:02}.png", example_png(source, example))
        if args.clips:
            progress(f"drawing clip {number}")
            if gif := example_gif(source, example):
                write_output(args.clips / f"example-{number:02}.gif", gif)
            else:
                say(f"example {number} has no clip, as no environment draws it.")
    if args.report:
        write_output(args.report, policy_report(source, explanation, progress))
    if obstacle := drawing_obstacle(source):
        say(obstacle)
