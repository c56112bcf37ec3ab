"""A problem for examples/rescue that keeps a planner busy for as long as it may."""

import itertools
import random


def hard_problem(rooms=18):
    """A valuable in each room, and a corridor between every two."""
    chance = random.Random(rooms)
    names = [f"r{number}" for number in range(rooms)]
    facts = [f"(lies-in v{name} {name})" for name in names]
    for here, there in itertools.permutations(names, 2):
        effort = chance.randint(20, 24)
        facts.append(f"(corridor {here} {there}) (= (effort {here} {there}) {effort})")
    return (
        f"(define (problem hard) (:domain rescue) (:objects {' '.join(names)} - room "
        f"{' '.join(f'v{name}' for name in names)} - valuable) "
        f"(:init (robot-in r0) {' '.join(facts)}) "
        f"(:goal (and {' '.join(f'(saved v{name})' for name in names)})) "
        "(:metric minimize (total-cost)))"
    )
