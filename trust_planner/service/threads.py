"""A request is a coroutine that starts in the node's one ROS thread, which must never wait.

It runs there for as long as all that it needs is in memory. Before anything slow it awaits
`may_block`, and from there on it runs in a thread of its own.
"""

import types
from collections.abc import Coroutine, Generator
from typing import TypeVar

T = TypeVar("T")


@types.coroutine
def may_block() -> Generator[None, None, None]:
    yield


def finish(request: Coroutine[None, None, T]) -> T:
    """Run a request, or the rest of it, in this thread."""
    try:
        while True:
            request.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
