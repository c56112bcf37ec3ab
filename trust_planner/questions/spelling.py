"""Mending typing mistakes. It is cautious, since a wrong guess would answer another question."""

from collections.abc import Callable, Collection, Iterator
from difflib import get_close_matches
from string import ascii_lowercase

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {
    letter: (row, column + row / 2)
    for row, letters in enumerate(_KEY_ROWS)
    for column, letter in enumerate(letters)
}
_VOWELS = "aeiouy"
# The shorter a word, the likelier that one change makes another real word of it.
_SHORTEST_SWAPPED = 3
_SHORTEST_WITH_GAP = 4
_SHORTEST_WITH_WRONG_KEY = 5
_SHORTEST_WITH_WRONG_END = 6
_SHORTEST_WITH_WRONG_VOWEL = 7
_SHORTEST_WITH_TWO_MISTAKES = 8
_LONGEST = 40
_LIKENESS = 0.84


def corrected(word: str, is_known: Callable[[str], bool], known: Collection[str]) -> str:
    """The likeliest known word that was meant, or else the word itself."""
    if not word.isalpha() or len(word) > _LONGEST:
        return word
    if near := next(filter(is_known, _one_mistake_from(word)), ""):
        return near
    if len(word) < _SHORTEST_WITH_TWO_MISTAKES:
        return word
    alike = [other for other in known if other[0] == word[0] and abs(len(other) - len(word)) < 2]
    return next(iter(get_close_matches(word, alike, 1, _LIKENESS)), word)


def _one_mistake_from(word: str) -> Iterator[str]:
    """The likeliest kinds of mistake come first. The first letter is seldom wrong."""
    length = len(word)
    inner = range(1, length if length >= _SHORTEST_WITH_WRONG_END else length - 1)
    if length >= _SHORTEST_SWAPPED:
        for at in range(length - 1):
            yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        for at in range(1, length):
            if word[at] == word[at - 1]:
                yield word[:at] + word[at + 1 :]
    if length >= _SHORTEST_WITH_GAP:
        for at in range(1, len(inner) + 2):
            yield from (word[:at] + letter + word[at:] for letter in ascii_lowercase)
    if length >= _SHORTEST_WITH_WRONG_KEY:
        for at in inner:
            if _are_neighbours(word[at], word[at - 1]) or length >= _SHORTEST_WITH_WRONG_END:
                yield word[:at] + word[at + 1 :]
        for at in range(1, length):
            letters = [letter for letter in ascii_lowercase if _are_neighbours(letter, word[at])]
            if word[at] in _VOWELS and length >= _SHORTEST_WITH_WRONG_VOWEL:
                letters += _VOWELS
            yield from (word[:at] + letter + word[at + 1 :] for letter in letters)


def _are_neighbours(one: str, other: str) -> bool:
    if one not in _KEYS or other not in _KEYS:
        return False
    return all(abs(here - there) <= 1 for here, there in zip(_KEYS[one], _KEYS[other], strict=True))
