"""Inside the search: what may be said before a step, and what words and step do to the watchers."""

from typing import NamedTuple

from trust_planner.belief.belief import move_weight
from trust_planner.belief.by_model import Floats
from trust_planner.belief.learning import Rates, after_proof, after_watching, is_misled
from trust_planner.planning.kernels.compiled import (
    Flags,
    Ints,
    Record,
    allocating_helper,
    helper,
    kernel,
)

NOBODY = -1
LEAST_GAIN = 0.05 - 1e-9
"""Leaving out any word must lower the step's expectedness by this much."""


class SpeechArrays(NamedTuple):
    """Features are bits, as in the numbers of models."""

    at_once: int  # the most features before one step; 0 for a silent robot
    in_all: int
    repeats: bool  # whether a feature may be said again
    # By edge and watcher's slot, as in `search/sights.py`. With no rows, everyone sees every step.
    sees: Flags
    enters: Ints
    stays: Flags
    first_beliefs: Floats  # by watcher and model
    unsayable: Ints  # by edge: the features that must not be said before it; or with no rows
    price: float
    slip: float
    first_chances: Floats  # by watcher and feature
    gains: Floats  # by row of likelihoods and feature: the most that knowing it adds in any model
    wordings: Ints  # scratch: sets of features, of which the first is the empty one
    expected: Floats  # scratch, by set of features: the step's expectedness once they are said
    told: Floats  # scratch: the mean belief after each of several features


@kernel
def find_gains(rows: Floats, gains: Floats) -> None:
    for row in range(len(rows)):
        for bit in range(gains.shape[1]):
            gain = 0.0
            for model in range(rows.shape[1]):
                gain = max(gain, rows[row, model | 1 << bit] - rows[row, model])
            gains[row, bit] = gain


@helper
def count_of(features: int) -> int:
    count = 0
    while features:
        features = features & (features - 1)
        count += 1
    return count


@helper
def _chance(weights: Floats, bit: int) -> float:
    chance = 0.0
    for first in range(1 << bit, len(weights), 2 << bit):
        for model in range(first, first + (1 << bit)):
            chance += weights[model]
    return chance


@helper
def _mean(weights: Floats, likelihood: Floats) -> float:
    mean = 0.0
    for model in range(len(weights)):
        mean += weights[model] * likelihood[model]
    return mean


@helper
def _sees(speech: SpeechArrays, edge: int, watcher: int) -> bool:
    is_seen: bool = len(speech.sees) == 0 or speech.sees[edge, watcher]
    return is_seen


@helper
def _audience(speech: SpeechArrays, edge: int, watchers: int) -> int:
    """How many see the step."""
    count = 0
    for watcher in range(watchers):
        count += _sees(speech, edge, watcher)
    return count


@helper
def let_in(speech: SpeechArrays, beliefs: Floats, edge: int) -> None:
    """Give the free slots the beliefs of those who come into sight with this edge."""
    for slot in range(len(beliefs) if len(speech.enters) else 0):
        watcher = speech.enters[edge, slot]
        if watcher != NOBODY:
            for model in range(beliefs.shape[1]):
                beliefs[slot, model] = speech.first_beliefs[watcher, model]


@helper
def leave_behind(speech: SpeechArrays, beliefs: Floats, edge: int) -> None:
    """Clear the slots of those who see no later step."""
    for slot in range(len(beliefs) if len(speech.stays) else 0):
        if not speech.stays[edge, slot]:
            for model in range(beliefs.shape[1]):
                beliefs[slot, model] = 0.0


@allocating_helper
def list_wordings(
    speech: SpeechArrays,
    beliefs: Floats,
    likelihood: Floats,
    row: int,
    edge: int,
    prefix: Record,
    room: float,
) -> int:
    """List the sets of features that may be said and paid for out of `room`. Returns how many.

    Telling is linear, so the mean belief of those who see the step gives their mean expectedness.
    """
    audience = _audience(speech, edge, len(beliefs))
    most = min(speech.at_once, speech.in_all - prefix.sentences) if audience else 0
    if speech.price * most > room:
        most = int(room / speech.price)
    useful = 0
    mean = speech.told[0]
    for bit in range(speech.gains.shape[1] if most else 0):
        useful |= (speech.gains[row, bit] >= LEAST_GAIN) << bit
    useful &= ~prefix.said
    if len(speech.unsayable):
        useful &= ~speech.unsayable[edge]
    if not useful:
        return 1
    mean[:] = 0
    for watcher in range(len(beliefs)):
        if _sees(speech, edge, watcher):
            for model in range(len(mean)):
                mean[model] += beliefs[watcher, model] / audience
    for bit in range(speech.gains.shape[1]):
        if useful >> bit & 1 and speech.gains[row, bit] * (1 - _chance(mean, bit)) < LEAST_GAIN:
            useful ^= 1 << bit
    # Depth first, each set after its subsets: a set grows by the features below its lowest.
    speech.expected[0] = _mean(mean, likelihood)
    count = 1
    depth = 0
    words = 0
    bit = 0
    while depth or useful >> bit:
        if depth and (depth == most or words >> bit & 1):
            while not words >> bit & 1:
                bit += 1
            depth -= 1
            words ^= 1 << bit
            bit += 1
        elif useful >> bit & 1:
            depth += 1
            words |= 1 << bit
            speech.told[depth] = speech.told[depth - 1]
            move_weight(speech.told[depth], bit, True, speech.slip)
            speech.expected[words] = _mean(speech.told[depth], likelihood)
            bit = 0
            if _bears_on_step(speech, words):
                speech.wordings[count] = words
                count += 1
        else:
            bit += 1
    return count


@helper
def _bears_on_step(speech: SpeechArrays, words: int) -> bool:
    for bit in range(speech.gains.shape[1]):
        others = words & ~(1 << bit)
        if others != words and speech.expected[words] - speech.expected[others] < LEAST_GAIN:
            return False
    return True


@allocating_helper
def show(
    speech: SpeechArrays,
    beliefs: Floats,
    edge: int,
    words: int,
    sight: tuple[Floats, int, Floats],
    rates: Rates,
) -> tuple[float, float]:
    """Move the beliefs. Returns the expectedness less the words' price, and the explicability."""
    likelihood, applicable, reluctance = sight
    audience = _audience(speech, edge, len(beliefs))
    if audience == 0:
        return 1.0, 1.0
    before = 0.0
    after = 0.0
    for watcher in range(len(beliefs)):
        if not _sees(speech, edge, watcher):
            continue
        weights = beliefs[watcher]
        for bit in range(speech.gains.shape[1]):
            if words >> bit & 1:
                move_weight(weights, bit, True, speech.slip)
        before += _mean(weights, likelihood)
        moved = after_proof(weights, reluctance, rates[3]) if len(reluctance) else weights
        moved = after_watching(moved, likelihood, applicable, rates)
        for model in range(len(weights)):
            weights[model] = moved[model]
        after += _mean(weights, likelihood)  # Eq. 6
    return before / audience - speech.price * count_of(words), after / audience


@allocating_helper
def corrections(speech: SpeechArrays, beliefs: Floats) -> int:
    features = 0
    for watcher in range(len(beliefs)):
        for bit in range(speech.first_chances.shape[1]):
            chance = _chance(beliefs[watcher], bit)
            features |= is_misled(speech.first_chances[watcher, bit], chance) << bit
    return count_of(features)
