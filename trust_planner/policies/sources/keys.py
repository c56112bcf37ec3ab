"""What the sources' YAML files have in common."""

import math
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from trust_planner.errors import InputError
from trust_planner.files import KeyPath, YamlFile

TEXT = {"type": "string", "minLength": 1}
NAMES = {"type": "array", "items": {"type": ["string", "number"]}, "minItems": 1}
NUMBER = {"type": "number", "minimum": -1e15, "maximum": 1e15}
POSITIVE = {"type": "number", "minimum": 1e-15, "maximum": 1e15}
SWITCH = {"type": ["integer", "boolean"]}
DISCOUNT = {"type": "number", "minimum": 0, "maximum": 1}


def mapping(properties: dict[str, Any], *required: str) -> dict[str, Any]:
    """The JSON Schema of a mapping with these keys and no others."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def validated(file: YamlFile, schema: dict[str, Any]) -> dict[str, Any]:
    """The file's keys. A schema's ranges let .nan through, so that is refused here."""
    if isinstance(file.data, dict):
        file.data.update(_unquoted(file.data, schema))
    file.validate(schema)
    _refuse_nan(file, file.data, [])
    return dict(file.data)


def _unquoted(value: Any, schema: Any) -> Any:
    """Text where a number belongs is read as one, as the map server reads it."""
    if not isinstance(schema, dict):
        return value
    if isinstance(value, dict):
        known = schema.get("properties", {})
        others = schema.get("additionalProperties")
        return {key: _unquoted(item, known.get(key, others)) for key, item in value.items()}
    if isinstance(value, list):
        return [_unquoted(item, schema.get("items")) for item in value]
    if isinstance(value, str) and schema.get("type") in ("number", "integer", SWITCH["type"]):
        with suppress(ValueError):
            return float(value)
    return value


def _refuse_nan(file: YamlFile, value: Any, keys: KeyPath) -> None:
    if isinstance(value, float) and math.isnan(value):
        raise file.error(keys, f"{'.'.join(map(str, keys))} must be a number, not .nan.")
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            _refuse_nan(file, item, [*keys, key])


def named_file(file: YamlFile, key: str) -> Path:
    """The file that a key names, relative to the YAML file."""
    path = file.path.parent / str(file.data[key])
    remedy = "Paths start at this file's folder."
    name = path.name.rpartition("\\")[2]
    with suppress(OSError):
        if path.is_file():
            return path
        if (file.path.parent / name).is_file():
            remedy = f"There is a {name} beside this file: if that is it, write `{key}: {name}`."
    raise file.error([key], f"{key}: there is no file {path}. {remedy}")


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"this needs the library {module}. To get it: pip install 'trust-planner[{extra}]'"
        ) from None
