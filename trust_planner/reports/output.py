"""Writing a command's output files, and never over a store or an input."""

from collections.abc import Iterable
from pathlib import Path

from trust_planner.errors import InputError

_SQLITE_HEADER = b"SQLite format 3\0"
_SQLITE_COMPANIONS = ("-wal", "-shm", "-journal", ".lock")
_INPUT_SUFFIXES = {
    ".yaml",
    ".yml",
    ".pddl",
    ".plan",
    ".geojson",
    ".json",
    ".py",
    ".onnx",
    ".npz",
    ".mcap",
    ".db3",
    ".pgm",
}
"""Commands read files of these kinds, and write no report, picture or table in them."""


def check_output(path: Path | None, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path whose file must not be lost. Links are followed."""
    if path is None:
        return
    try:
        target = path.resolve()
        if _belongs_to_database(target):
            raise InputError(f"{path}: is a store or another database. Name another file.")
        if not target.is_file():
            return
        is_read = any(file.exists() and target.samefile(file) for file in inputs)
    except OSError as error:
        raise _not_writable(path, error) from None
    if is_read or target.suffix.lower() in _INPUT_SUFFIXES:
        raise InputError(f"{path}: is an input, and would be lost. Name another file.")


def write_output(
    path: Path, content: str | bytes, inputs: Iterable[Path] = (), *, private: bool = False
) -> None:
    """Write a file, making its folder if need be. Only its owner may read a private one."""
    check_output(path, inputs)
    if isinstance(content, str):
        content = content.encode(errors="replace")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if private and not path.exists():
            path.touch(mode=0o600)
        path.write_bytes(content)
    except OSError as error:
        raise _not_writable(path, error) from None


def _belongs_to_database(path: Path) -> bool:
    for ending in ("", *_SQLITE_COMPANIONS):
        database = Path(str(path).removesuffix(ending))
        if database.is_file():
            with database.open("rb") as file:
                if file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER:
                    return True
    return False


def _not_writable(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be written: {error.strerror}.")
