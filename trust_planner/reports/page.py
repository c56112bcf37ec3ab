"""The frame of every HTML report: one file that works offline, in which users' text stays text."""

from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from trust_planner import __version__
from trust_planner.errors import InputError


def render_page(template: str, *, title: str, **context: Any) -> str:
    """Fill a template that extends `base.html`. The filter `png` turns bytes into an address."""
    page = _environment().get_template(template)
    return page.render(title=title, version=__version__, **context)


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


def write_output(path: Path, content: str | bytes, private: bool = False) -> None:
    """Write a page or a picture, making its folder if need be. A private one is its owner's."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if private and not path.exists():
            path.touch(mode=0o600)
        path.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from None
