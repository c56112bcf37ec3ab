"""From a file to the source that it describes."""

import os
from contextlib import nullcontext
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from trust_planner.deadline import Deadline, Progress
from trust_planner.errors import InputError, suggest
from trust_planner.files import KeyPath, YamlFile, read_yaml

if TYPE_CHECKING:
    from trust_planner.policies.policy import Policy
    from trust_planner.policies.sources.scenario import ScenarioPolicy

Source: TypeAlias = "Policy | ScenarioPolicy"

BAG_SUFFIXES = (".mcap", ".db3")
_GENERIC_STEMS = {"scenario", "policy", "worlds", "map", "model", "network"}
# A YAML file is read by the module of `sources` that goes with the first of these keys in it.
_READERS = {
    "worlds": "grid",
    "surfaces": "grid",
    "map": "floor",
    "image": "floor",
    "goals": "floor",
    "network": "network",
    "environment": "gym_table",
    "observations": "bag",
    "domain": "scenario",
    "problem": "scenario",
}


class UnknownOutputError(InputError):
    """A network does not show whether it gives Q, logits or actions."""


class DefinitionError(InputError):
    """A mistake under these keys of a source, found where its file is not known."""

    def __init__(self, keys: KeyPath, message: str) -> None:
        super().__init__(message)
        self.keys = keys


def policy_name(path: str | os.PathLike[str]) -> str:
    """The name by which a request picks it: the file's stem, or if that is generic its folder."""
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
    return (path.parent.name if path.stem.lower() in _GENERIC_STEMS else "") or path.stem


def load_policy(
    path: str | os.PathLike[str],
    *,
    time_limit: float = float("inf"),
    progress: Progress | None = None,
    **settings: Any,
) -> Source:
    """Read a YAML, `.npz` or `.onnx` file, or a bag. `settings` add to its keys or replace them."""
    path = Path(path).expanduser()
    deadline = Deadline(time_limit, progress)
    deadline.report(f"reading {path.name}")
    file, reader = _described(path, settings)
    reading = deadline.seconds
    module = import_module(f"trust_planner.policies.sources.{reader}")
    deadline = Deadline(time_limit, progress)  # imports are not counted
    with deadline.enforced(f"{path} was not read") if reader == "scenario" else nullcontext():
        try:
            source: Source = module.read(file, deadline)
        except DefinitionError as error:
            raise file.error(error.keys, str(error)) from None
    source.seconds = reading + deadline.seconds
    source.name = policy_name(path)
    source.files = tuple(dict.fromkeys((path, *source.files)))
    return source


def load_beside(path: str | os.PathLike[str], first: Source, **settings: Any) -> Source:
    """A second policy. A bare network or table is run on what the first was run on."""
    shared = dict(getattr(first, "keys", {}))
    if Path(path).suffix.lower() == ".npz" and "environment" in shared:
        shared.pop("observation_names", None)
    elif Path(path).suffix.lower() != ".onnx":
        shared = {}
    return load_policy(path, **(shared | settings))


def load_trusted(path: str | os.PathLike[str], first: Source, **limits: Any) -> Source:
    """What a policy is checked against is a Q, so a bare network need not say so."""
    if Path(path).suffix.lower() != ".onnx":
        return load_policy(path, **limits)
    try:
        return load_beside(path, first, **limits)
    except UnknownOutputError:
        return load_beside(path, first, output="q", **limits)


def _described(path: Path, settings: dict[str, Any]) -> tuple[YamlFile, str]:
    """Every source is described by keys, whether or not its file is YAML."""
    settings = {key: _plain(value) for key, value in settings.items()}
    if path.suffix.lower() == ".npz":
        return YamlFile(path, settings, None), "lookup" if "environment" in settings else "tabular"
    if path.suffix.lower() in BAG_SUFFIXES or _is_bag_folder(path):
        return YamlFile(path, {"observations": str(path.absolute()), **settings}, None), "bag"
    if path.suffix.lower() == ".onnx":
        return YamlFile(path, {"network": path.name, **settings}, None), "network"
    if path.suffix.lower() in (".pgm", ".png", ".bmp", ".npy", ".pt", ".pth", ".zip", ".pkl"):
        raise InputError(
            f"{path}: a policy is a .yaml, .npz or .onnx file. Give a map by its YAML file, "
            "save arrays with numpy.savez, or export a network to ONNX."
        )
    file = read_yaml(path)
    keys = list(file.data) if isinstance(file.data, dict) else []
    for key, reader in _READERS.items():
        if key in keys:
            return replace(file, data={**file.data, **settings}), reader
    hint = f" Its first key is '{keys[0]}'. {suggest(keys[0], _READERS)}" if keys else ""
    raise file.error(
        [],
        "describes no policy: it needs `worlds` (grids), `map` (a Nav2 map), `network` (ONNX), "
        f"`environment` (Gymnasium) or `domain` (a scenario).{hint}",
    )


def _is_bag_folder(path: Path) -> bool:
    if not path.is_dir():
        return False
    files = list(path.iterdir())
    return any(
        file.name == "metadata.yaml" or file.suffix in (*BAG_SUFFIXES, ".zstd") for file in files
    )


def _plain(value: Any) -> Any:
    """A Python value as YAML would give it."""
    if isinstance(value, os.PathLike):
        return str(Path(value).absolute())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value
