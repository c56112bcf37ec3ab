"""Reading users' text and YAML files, with limits, and errors that give file and line."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft7Validator
from jsonschema.exceptions import best_match

from trust_planner.deadline import check_time
from trust_planner.errors import InputError, suggest

MAX_TEXT_BYTES = 32 * 2**20
MAX_YAML_ALIASES = 100
MAX_YAML_DEPTH = 32
MAX_YAML_VALUES = 200_000

KeyPath = Sequence[str | int]
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def read_text(path: Path) -> str:
    """Return a UTF-8 file's text, without a byte-order mark and with plain line ends."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. Check the path.") from None
    except ValueError as error:
        raise InputError(f"{path}: is not UTF-8 text ({error}). Save it as UTF-8.") from None
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"{path}: is larger than the limit of {MAX_TEXT_BYTES >> 20} MiB.")
    return text


def check_printable(text: str, place: str) -> None:
    """A terminal would obey these characters, in a plan, a reason or an error."""
    if found := _CONTROL.search(text):
        raise InputError(f"{place}: holds the control character {found[0]!r}. Remove it.")


class _Loader(yaml.CSafeLoader):
    """Reads 1e-3 as a number, as YAML 1.2 and people do."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)


@dataclass(frozen=True)
class YamlFile:
    """A YAML file's data, which remembers the line of each value. Keys are always text."""

    path: Path
    data: Any
    root: yaml.Node | None

    def place(self, keys: KeyPath) -> str:
        """Return `file:line` of the value that the keys lead to, or of the nearest above it."""
        node = self.root
        if node is None:
            return str(self.path)
        line = node.start_mark.line
        for key in keys:
            if isinstance(node, yaml.MappingNode):
                pairs = [pair for pair in node.value if pair[0].value == key]
            elif isinstance(node, yaml.SequenceNode) and isinstance(key, int):
                pairs = [(item, item) for item in node.value[key : key + 1]]
            else:
                break
            if not pairs:
                break
            named, node = pairs[-1]
            line = named.start_mark.line
        return f"{self.path}:{line + 1}"

    def error(self, keys: KeyPath, message: str) -> InputError:
        return InputError(f"{self.place(keys)}: {message}")

    def validate(self, schema: Mapping[str, Any]) -> None:
        """Raise the most telling breach of a JSON Schema. A misspelt key gets the near name."""
        breaches = list(Draft7Validator(schema).iter_errors(self.data))
        misspelt = [breach for breach in breaches if breach.validator == "additionalProperties"]
        breach: Any = best_match(misspelt or breaches)
        if breach is None:
            return
        keys = list(breach.absolute_path)
        if breach.validator == "additionalProperties":
            known = breach.schema.get("properties", {})
            key = next(key for key in breach.instance if key not in known)
            raise self.error([*keys, key], f"unknown key '{key}'. {suggest(key, known)}")
        where = ".".join(map(str, keys)) or "the file"
        hint = breach.schema.get("description", "")
        raise self.error(keys, f"{where}: {breach.message[-300:]}. {hint}".rstrip())


def read_yaml(path: Path) -> YamlFile:
    """Read one YAML document. Repeated keys, and input past the limits above, are refused."""
    text = read_text(path).replace("\xa0", " ")  # as pasted from a web page
    try:
        _check_events(text, path)
        loader = _Loader(text)
        root = loader.get_single_node()
        if root is None:
            return YamlFile(path, None, None)
        _check_nodes(root, path)
        return YamlFile(path, loader.construct_document(root), root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}:{line}: is not valid YAML: {error.problem}. Indent with spaces, "
            "and put quotes around text that holds ': ' or starts with a sign."
        ) from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: is not valid YAML: {error}") from None


def _check_events(text: str, path: Path) -> None:
    """Refuse deep nesting before the composer, which recurses in C, meets it."""
    depth = 0
    aliases = 0
    for count, event in enumerate(yaml.parse(text, _Loader)):
        check_time()
        if isinstance(event, yaml.ScalarEvent) and event.start_mark:
            check_printable(event.value, f"{path}:{event.start_mark.line + 1}")
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > MAX_YAML_DEPTH or aliases > MAX_YAML_ALIASES or count > MAX_YAML_VALUES:
            raise _past_limits(path, event.start_mark.line if event.start_mark else 0)


def _check_nodes(root: yaml.Node, path: Path) -> None:
    """Walk the document with its aliases expanded, and make every key text."""
    waiting = [(root, 0)]
    count = 1
    while waiting:
        node, depth = waiting.pop()
        if isinstance(node, yaml.ScalarNode):
            continue
        count += len(node.value)
        if depth > MAX_YAML_DEPTH or count > MAX_YAML_VALUES:
            raise _past_limits(path, node.start_mark.line)
        children = node.value
        if isinstance(node, yaml.MappingNode):
            _make_keys_text([key for key, _ in node.value], path)
            children = [value for _, value in node.value]
        waiting.extend((child, depth + 1) for child in children)


def _make_keys_text(keys: list[yaml.Node], path: Path) -> None:
    seen = set()
    for key in keys:
        place = f"{path}:{key.start_mark.line + 1}"
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"{place}: a key must be plain text. Put quotes around text in {{}}.")
        if key.value in seen:
            raise InputError(f"{place}: the key '{key.value}' appears twice. Keep one.")
        seen.add(key.value)
        if key.value != "<<":
            key.tag = "tag:yaml.org,2002:str"  # so that `on`, `no` and `1` stay names


def _past_limits(path: Path, line: int) -> InputError:
    return InputError(
        f"{path}:{line + 1}: is past the limits for YAML: {MAX_YAML_DEPTH} levels, "
        f"{MAX_YAML_ALIASES} aliases and {MAX_YAML_VALUES:,} values."
    )
