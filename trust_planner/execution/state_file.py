"""The file in which an executor's state outlasts it. It is replaced whole, or not at all."""

import fcntl
import json
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from trust_planner.errors import InputError
from trust_planner.files import read_text

FORMAT = 1


class Part(Protocol):
    def to_json(self) -> Any: ...

    def restore(self, saved: Any) -> None: ...


class StateFile:
    """Without a path it keeps nothing."""

    def __init__(self, path: Path | None = None, warn: Callable[[str], None] = print) -> None:
        self.lock = threading.RLock()
        """Held while something passes from one part to another."""
        self._path = path
        self._warn = warn
        self._parts: dict[str, Part] = {}
        self._data: dict[str, Any] = {"format": FORMAT}

    def open(self, **parts: Part) -> None:
        """Restore the parts, and keep other executors out until this process ends."""
        self._parts = parts
        if not (path := self._path):
            return
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            claim = os.open(f"{path}.lock", os.O_CREAT | os.O_RDWR, 0o600)
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another executor is using {path}.") from None
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}.") from None
        if path.exists():
            try:
                if (saved := json.loads(read_text(path)))["format"] != FORMAT:
                    raise InputError("it is of another release.")
                for name, part in parts.items():
                    part.restore(saved[name])
            except (InputError, ValueError, LookupError, TypeError) as error:
                cause = error if isinstance(error, InputError) else "it is no executor's state."
                raise InputError(
                    f"{path}: cannot be used: {cause} To begin anew, move it away, and put the "
                    "robot where the problem says it is."
                ) from None
        self.save()

    def save(self, *names: str) -> None:
        """Another thread names its own part, since the others may be halfway through a change."""
        if not self._path:
            return
        with self.lock:
            self._data |= {name: self._parts[name].to_json() for name in names or self._parts}
            draft = Path(f"{self._path}.new")
            flags = os.O_CREAT | os.O_WRONLY | os.O_TRUNC
            try:
                with os.fdopen(os.open(draft, flags, 0o600), "w") as file:
                    file.write(json.dumps(self._data))
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(self._path)
            except OSError as error:  # a full disk is no reason to strand a robot
                self._warn(f"{self._path} is out of date, as it cannot be written: {error}")
