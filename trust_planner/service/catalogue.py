"""The files that the node was given, by name. A request can reach no other file."""

from collections.abc import Callable, Iterable
from pathlib import Path

from trust_planner.errors import InputError, suggest
from trust_planner.people.messages import check_name


class Catalogue:
    def __init__(self, kind: str, paths: Iterable[str], name_of: Callable[[Path], str]) -> None:
        self.kind = kind
        self.paths: dict[str, str] = {}
        for given in filter(None, paths):
            path = Path(given).expanduser().absolute()
            if path.is_dir():
                path /= "scenario.yaml"
            name = name_of(path)
            if self.paths.setdefault(name, str(path)) != str(path):
                raise InputError(f"{self.paths[name]} and {path} are both '{name}'. Rename one.")

    def path(self, name: str) -> str:
        """The file of that name, or the first where the name is empty."""
        check_name(name, self.kind)
        if not self.paths:
            raise InputError(f"the node was given no {self.kind}. Set its parameter.")
        if name and name not in self.paths:
            raise InputError(f"unknown {self.kind} '{name}'. {suggest(name, self.paths)}")
        return self.paths[name] if name else next(iter(self.paths.values()))


def scenario_name(path: Path) -> str:
    """As `load_scenario` names it, but also for a file that does not load."""
    return path.parent.name if path.stem.lower() == "scenario" else path.stem
