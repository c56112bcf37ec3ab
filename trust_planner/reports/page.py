"""The frame of every HTML report: one file that works offline, in which users' text stays text."""

from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from trust_planner import __version__
from trust_planner.language.language import Language

_ENGLISH = Language()


def render_page(template: str, *, title: str, language: Language = _ENGLISH, **context: Any) -> str:
    """Fill a template that extends `base.html`. The filter `png` turns bytes into an address."""
    page = _environment().get_template(template)
    return page.render(title=title, version=__version__, language=language, **context)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["png"] = lambda data: f"data:image/png;base64,{b64encode(data).decode()}"
    return environment
