"""PDDL's brackets: text in, nested lists out, each of which knows its file and line."""

import io
import re
from collections.abc import Iterator

from trust_planner.deadline import check_time
from trust_planner.errors import InputError
from trust_planner.files import check_printable

MAX_DEPTH = 100

# A variable may follow a name without a space, as in `(aircraft?a)`.
_TOKEN = re.compile(r"[()]|\??[^\s()?]+|\?")
_PIECE = re.compile(r".{1,10000}[^\s()]*")


class Group(list["Group | str"]):
    """The words and groups between two brackets, in lower case."""

    __slots__ = ("line", "source")

    def __init__(self, source: str, line: int) -> None:
        self.source = source
        self.line = line

    def __reduce__(self) -> tuple[object, ...]:
        return Group, (self.source, self.line), None, iter(self)

    def __str__(self) -> str:
        return f"({' '.join(map(str, self))})"

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""

    @property
    def brief(self) -> str:
        text = str(self)
        return text if len(text) <= 70 else f"{text[:66]} ..."

    def error(self, message: str) -> InputError:
        place = f"{self.source}:{self.line}" if self.line else self.source
        return InputError(f"{place}: {message}")

    def group(self, index: int) -> "Group":
        item = self[index] if index < len(self) else None
        if not isinstance(item, Group):
            found = f"'{item}'" if item else "nothing"
            raise self.error(f"found {found} where brackets belong, in {self.brief}.")
        return item

    def groups(self, start: int = 1) -> list["Group"]:
        return [self.group(index) for index in range(start, len(self))]

    def word(self, index: int) -> str:
        item = self[index] if index < len(self) else None
        if not isinstance(item, str):
            raise self.error(f"expected a name as item {index + 1} of {self.brief}.")
        return item

    def expect(self, count: int) -> None:
        if len(self) != count + 1:
            raise self.error(f"'{self.head}' takes {count}, not {len(self) - 1}, in {self.brief}.")


def read_groups(text: str, source: str, *, numbered: bool = True) -> Group:
    """Return all that the text holds, as one group. Errors give a line if `numbered`."""
    top = Group(source, int(numbered))
    current = top
    outer: list[Group] = []
    for number, piece in _pieces(text):
        check_time()
        line = number if numbered else 0
        tokens = _TOKEN.findall(piece)
        if not piece.isprintable():
            check_printable("".join(tokens), f"{source}:{number}" if numbered else source)
        for token in tokens:
            if token == "(":
                inner = Group(source, line)
                current.append(inner)
                outer.append(current)
                current = inner
                if len(outer) > MAX_DEPTH:
                    raise inner.error(f"brackets nest deeper than the limit of {MAX_DEPTH}.")
            elif token != ")":
                current.append(token)
            elif outer:
                current = outer.pop()
            else:
                raise Group(source, line).error("a ')' closes nothing. Remove it.")
    if outer:
        raise current.error(f"the '(' of '({current.head} ...' is never closed. Add a ')'.")
    return top


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Each line's number and its text without the comment, a long line in several pieces."""
    for number, line in enumerate(io.StringIO(text.lstrip("\ufeff"), newline=None), 1):
        for piece in _PIECE.findall(line.partition(";")[0]):
            yield number, piece.lower()


def read_group(text: str, source: str) -> Group:
    """Read a short text that holds one group. Its outer brackets may be left out."""
    top = read_groups(text, source, numbered=False)
    if not top or (isinstance(top[0], Group) and len(top) > 1):
        raise top.error(f"expected one expression such as (at robot hall), not {text[:70]!r}.")
    return top[0] if isinstance(top[0], Group) else top
