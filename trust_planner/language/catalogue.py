"""A language's catalogue: the entries of all the YAML files in its folder."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import yaml

LANGUAGES = ("de", "en", "nl")


@cache
def catalogue_of(code: str) -> Mapping[str, str]:
    entries: dict[str, str] = {}
    for path in sorted(Path(__file__).with_name(code).glob("*.yaml")):
        entries |= yaml.load(path.read_bytes(), yaml.CSafeLoader)
    return entries
