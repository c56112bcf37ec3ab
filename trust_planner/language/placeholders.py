"""Texts with {placeholders}, as users write them."""

import re
from collections.abc import Mapping

PLACEHOLDER = re.compile(r"\{\s*\??([^{}\s]+)\s*\}")


def filled_in(text: str, given: Mapping[str, str]) -> str:
    """The text with each {name} that is given replaced."""
    return PLACEHOLDER.sub(lambda found: given.get(found[1].lower(), found[0]), text)


def placeholders_in(text: str) -> set[str]:
    return {name.lower() for name in PLACEHOLDER.findall(text)}
