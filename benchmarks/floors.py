"""Office floors of any size, for the domain of examples/office."""

import math
import random
from pathlib import Path

import yaml

OFFICE = Path(__file__).resolve().parents[1] / "examples" / "office"


def write_floor(
    folder: Path, rooms: int, features: int, parcels: int = 2, seed: int = 0, real: bool = False
) -> Path:
    """A grid of rooms with the office's four features, then slow halls. Returns the scenario."""
    draw = random.Random(seed)
    columns = round(math.sqrt(rooms))
    names = [f"r{room}" for room in range(rooms)]
    pairs = [(room, room + 1) for room in range(rooms - 1) if (room + 1) % columns]
    pairs += [(room, room + columns) for room in range(rooms - columns)]
    facts = []
    halls = []
    for pair in pairs:
        kind = "door" if draw.random() < 0.1 else "hall"
        metres = draw.uniform(2, 6) if real else draw.randint(2, 6)
        halls += [pair] * (kind == "hall")
        for a, b in (pair, pair[::-1]):
            facts.append(f"({kind} r{a} r{b})")
            facts += [f"(= (metres r{a} r{b}) {metres})"] * (kind == "hall")
    start, *places = draw.sample(names, 1 + 2 * parcels + rooms // 10)
    facts += [f"(wet {place})" for place in places[2 * parcels :]]
    facts += [f"(parcel-at p{n} {places[n]})" for n in range(parcels)]
    facts += [f"(lift r0 {names[-1]})", f"(lift {names[-1]} r0)", f"(robot-at {start})"]
    goals = " ".join(f"(parcel-at p{n} {places[parcels + n]})" for n in range(parcels))
    things = " ".join(f"p{n}" for n in range(parcels))
    name = f"rooms{rooms}-parcels{parcels}-k{features}{'-real' * real}-seed{seed}"
    (folder / f"{name}.pddl").write_text(
        f"(define (problem floor) (:domain office)\n"
        f"(:objects {' '.join(names)} - place {things} - parcel)\n"
        f"(:init (badge) (tray-free)\n{chr(10).join(facts)})\n(:goal (and {goals})))\n"
    )
    known = yaml.safe_load((OFFICE / "scenario.yaml").read_text())["features"]
    for a, b in draw.sample(halls, max(0, features - len(known))):
        known[f"slow_r{a}_r{b}"] = {
            "description": f"The hall from r{a} to r{b} is slow for me.",
            "unaware": [{"set_value": [f"(= (metres r{x} r{y}) 1)" for x, y in ((a, b), (b, a))]}],
        }
    scenario = {"domain": str(OFFICE / "domain.pddl"), "problem": f"{name}.pddl"}
    scenario["features"] = dict(list(known.items())[:features])
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(scenario, sort_keys=False))
    return folder / f"{name}.yaml"
