"""The floor that each place is on, as far as the site's phrases and ways tell."""

from functools import lru_cache

from trust_planner.questions.roles import roles_of
from trust_planner.questions.vocabulary.vocabulary import vocabulary_of
from trust_planner.scenario.scenario import Scenario

_CACHED_SCENARIOS = 16


@lru_cache(_CACHED_SCENARIOS)
def floors_of(scenario: Scenario) -> dict[str, str]:
    """By place, words such as "on floor 2" or "upstairs".

    A place whose phrase has none takes those of the nearest places that have some, if they agree.
    """
    roles = roles_of(scenario)
    stated = {place: _floor_in_phrase(scenario, place) for place in roles.places}
    neighbours: dict[str, set[str]] = {place: set() for place in roles.places}
    for origin, destination in roles.ways.get(roles.main_move, ()):
        if origin in neighbours and destination in neighbours:
            neighbours[origin].add(destination)
            neighbours[destination].add(origin)
    floors = {place: words for place, words in stated.items() if words}
    unvisited = set(roles.places) - floors.keys()
    while unvisited:
        area = [unvisited.pop()]
        for place in area:
            area += neighbours[place] & unvisited
            unvisited -= neighbours[place]
        around = {stated[other] for place in area for other in neighbours[place]} - {""}
        if len(around) == 1:
            floors |= dict.fromkeys(area, around.pop())
    return floors


def _floor_in_phrase(scenario: Scenario, place: str) -> str:
    """As in "the lobby on floor 1", "the lobby upstairs" and "the first floor lobby"."""
    vocabulary = vocabulary_of(scenario.language.code)
    words = scenario.label_of(place).split()
    keys = ["".join(vocabulary.split(word)) for word in words]
    index = next((at for at, key in enumerate(keys) if at and key in vocabulary.floors), None)
    if index is None:
        return ""
    prepositions = [at for at in range(1, index) if keys[at] in vocabulary.qualifiers]
    if prepositions:
        return " ".join(words[prepositions[-1] :])
    if index == len(words) - 1:
        return words[index] if keys[index] in vocabulary.floor_adverbs else ""
    if keys[index + 1].isdigit():
        return scenario.language.phrase("ask_on_numbered_floor", floor=" ".join(words[index:]))
    return scenario.language.phrase("ask_on_floor", floor=" ".join(words[: index + 1]))
