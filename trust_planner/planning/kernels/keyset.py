"""A hash set that numbers rows of 64-bit words in the order in which they come."""

from typing import NamedTuple

import numpy as np

from trust_planner.planning.kernels.compiled import (
    Ints,
    as_int64,
    enlarged,
    helper,
    kernel,
)


class KeySet(NamedTuple):
    keys: Ints  # a row of words for each number
    slots: Ints  # open addressing: a number plus 1, or 0
    size: Ints  # one number


def new_keyset(capacity: int, words: int) -> KeySet:
    return KeySet(np.empty((capacity, words), np.int64), _slots(capacity), np.zeros(1, np.int64))


def enlarged_keyset(keyset: KeySet, capacity: int) -> KeySet:
    larger = KeySet(enlarged(keyset.keys, capacity), _slots(capacity), keyset.size)
    _rehash(larger)
    return larger


def _slots(capacity: int) -> Ints:
    return np.zeros(1 << (2 * capacity - 1).bit_length(), np.int32)


@helper
def mixed(digest: int, word: int) -> int:
    """Fold one more word into a hash."""
    value = np.uint64(digest ^ word) * np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return as_int64(value ^ (value >> np.uint64(29)))


@helper
def _slot_of(keyset: KeySet, key: Ints) -> int:
    """The slot that holds the key, or else the empty one where it belongs."""
    words = keyset.keys.shape[1]
    digest = 1
    for word in range(words):
        digest = mixed(digest, key[word])
    slot = digest & (len(keyset.slots) - 1)
    while keyset.slots[slot]:
        difference = 0
        for word in range(words):
            difference |= keyset.keys[keyset.slots[slot] - 1, word] ^ key[word]
        if difference == 0:
            break
        slot = (slot + 1) & (len(keyset.slots) - 1)
    return slot


@helper
def number_of(keyset: KeySet, key: Ints) -> int:
    """The key's number, which is new if the key is. The caller has made sure of room."""
    slot = _slot_of(keyset, key)
    if keyset.slots[slot] == 0:
        for word in range(keyset.keys.shape[1]):
            keyset.keys[keyset.size[0], word] = key[word]
        keyset.size[0] += 1
        keyset.slots[slot] = keyset.size[0]
    number: int = keyset.slots[slot] - 1
    return number


@kernel
def find_numbers(keyset: KeySet, keys: Ints, numbers: Ints) -> None:
    """-1 for a key that is not there."""
    for index in range(len(keys)):
        numbers[index] = keyset.slots[_slot_of(keyset, keys[index])] - 1


@kernel
def _rehash(keyset: KeySet) -> None:
    for number in range(keyset.size[0]):
        keyset.slots[_slot_of(keyset, keyset.keys[number])] = number + 1
