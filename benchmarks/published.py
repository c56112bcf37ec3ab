"""Plan on published domains that nothing was tuned to: as they are, and with random features."""

import argparse
import random
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

import yaml

import trust_planner as tp
from trust_planner.scenario.pddl.syntax import Literal


def with_random_features(scenario, folder):
    """Eight models: a precondition on a changing fact overlooked, and two costs misjudged."""
    draw = random.Random(0)
    actions = scenario.domain.actions
    needs = [
        {"action": name, "drop_precondition": str(need)}
        for name, action in actions.items()
        for need in action.preconditions
        if isinstance(need, Literal) and need.atom[0] in scenario.models.changing
    ]
    edits = draw.sample(needs, min(1, len(needs)))
    edits += [
        {"action": name, "cost": 3} for name in draw.sample(list(actions), min(2, len(actions)))
    ]
    features = {f"f{n}": {"description": "-", "unaware": [edit]} for n, edit in enumerate(edits)}
    domain, problem = (str(file.absolute()) for file in scenario.files)
    path = folder / "scenario.yaml"
    path.write_text(yaml.safe_dump({"domain": domain, "problem": problem, "features": features}))
    return tp.load_scenario(path)


def outcome(scenario, time_limit):
    planner = tp.Planner(scenario)
    began = time.perf_counter()
    try:
        plan = planner.plan(time_limit=time_limit)
    except tp.NoPlanError:
        return "no plan in time", time.perf_counter() - began
    state = scenario.start
    for action in plan.actions:
        state = scenario.apply(state, action)
    assert scenario.is_goal(state)
    return "exact" if plan.exact else "valid, not exact", plan.seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of folders, each with domain.pddl and problems")
    parser.add_argument("--time-limit", type=float, default=10)
    args = parser.parse_args()
    results = {"as published": {}, "with three random features": {}}
    for domain in sorted(args.folder.glob("*/domain.pddl")):
        problems = sorted(set(domain.parent.glob("*.pddl")) - {domain})
        first, *_ = [tp.load_scenario(domain, problem) for problem in problems]
        with tempfile.TemporaryDirectory() as folder:
            both = first, with_random_features(first, Path(folder))
        for own, scenario in zip(results.values(), both, strict=True):
            own[domain.parent.name.split("-opt")[0]] = outcome(scenario, args.time_limit)
    print(
        "| first problem | load | exact | median s of those "
        "| valid, not exact | no plan in time | longest s |"
    )
    print("|---|--:|--:|--:|---|---|--:|")
    for title, own in results.items():
        counts = Counter(kind for kind, _ in own.values())
        named = [
            ", ".join(name for name, (kind, _) in own.items() if kind == wanted) or "none"
            for wanted in ("valid, not exact", "no plan in time")
        ]
        usual = median(seconds for kind, seconds in own.values() if kind == "exact")
        longest = max(seconds for _, seconds in own.values())
        cells = [title, len(own), counts["exact"], f"{usual:.3f}", *named, f"{longest:.1f}"]
        print(f"| {' | '.join(map(str, cells))} |")
