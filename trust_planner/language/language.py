"""Sentences, lists, numbers and durations in a scenario's language."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Literal

from trust_planner.errors import suggest
from trust_planner.files import YamlFile, check_printable
from trust_planner.language.catalogue import LANGUAGES, catalogue_of
from trust_planner.language.placeholders import PLACEHOLDER, filled_in, placeholders_in

_COST_UNITS = {
    "m": "metres",
    "meters": "metres",
    "metres": "metres",
    "s": "seconds",
    "seconds": "seconds",
}
_AFTER_A_WORD = re.compile(rf"(?P<word>\w+) +(?P<placeholder>{PLACEHOLDER.pattern})")
_LEAST_OF_A_UNIT = 1.5
"""From so many minutes or hours on, a duration is given in those."""


@dataclass(frozen=True)
class Language:
    """Babel is imported where it is used, as that takes longer than a small plan."""

    code: str = "en"
    cost_unit: str = ""
    """`metres` or `seconds`; empty if a cost is a bare number."""
    overrides: tuple[tuple[str, str], ...] = ()
    """The scenario's own entries."""

    def sentence(self, key: str, /, **values: str) -> str:
        """As `phrase`, but it begins with a capital."""
        text = self.phrase(key, **values)
        return text[:1].upper() + text[1:]

    def phrase(self, key: str, /, **values: str) -> str:
        """The catalogue's entry, with its placeholders filled."""
        return self.filled(self._entries[key], values)

    def filled(self, template: str, values: Mapping[str, str]) -> str:
        """Where both the template and a value have an article, the value's stays."""

        def without_second_article(found: re.Match[str]) -> str:
            value = filled_in(found["placeholder"], values)
            is_second = found["word"].lower() in self._articles and self.has_article(value)
            return found["placeholder"] if is_second else found[0]

        return filled_in(_AFTER_A_WORD.sub(without_second_article, template), values)

    def articles_in(self, template: str) -> dict[str, str]:
        """By placeholder, the article that the template puts before it."""
        return {
            name: found["word"].lower()
            for found in _AFTER_A_WORD.finditer(template)
            if found["word"].lower() in self._articles
            for name in placeholders_in(found["placeholder"])
        }

    def has_article(self, phrase: str) -> bool:
        return phrase.partition(" ")[0].lower() in self._articles

    def without_article(self, phrase: str) -> str:
        """For a label on a map, or to find a name in a text."""
        first, _, rest = phrase.partition(" ")
        is_definite = first.lower() in self.phrase("definite_articles").split()
        return rest if rest and is_definite else phrase

    def listed(self, items: Sequence[str], style: Literal["standard", "or"] = "standard") -> str:
        from babel.lists import format_list

        return format_list(items, style, self._locale)

    def number(self, value: float) -> str:
        """A whole number in full, and any other with four significant digits at most."""
        from babel.numbers import format_decimal

        return format_decimal(value, "0" if value == round(value) else "@###", self._locale)

    def duration(self, seconds: float) -> str:
        """Rounded, as in "2 minutes"."""
        from babel.dates import format_timedelta

        return format_timedelta(round(seconds), threshold=_LEAST_OF_A_UNIT, locale=self._locale)

    def from_now(self, seconds: float) -> str:
        """Rounded, as in "in 2 minutes" or "3 hours ago"."""
        from babel.dates import format_timedelta

        return format_timedelta(
            round(seconds), threshold=_LEAST_OF_A_UNIT, add_direction=True, locale=self._locale
        )

    def time_of_day(self, seconds: float) -> str:
        """Local, from seconds since 1970, and with its date unless that is today."""
        from babel.dates import format_date, format_time

        moment = datetime.fromtimestamp(seconds)
        words = format_time(moment.time(), "short", locale=self._locale)
        if moment.date() == date.today():
            return words
        return f"{words}, {format_date(moment, 'medium', self._locale)}"

    def cost(self, amount: float) -> str:
        """Rounded, and in the site's unit."""
        from babel.units import format_unit

        if self.cost_unit == "seconds":
            return self.duration(amount)
        if self.cost_unit == "metres":
            metres = round(amount) or round(amount, 1)
            return format_unit(metres, "length-meter", locale=self._locale)
        return self.number(amount)

    @property
    def _locale(self) -> str:
        return self.phrase("locale")

    @cached_property
    def _entries(self) -> dict[str, str]:
        return {**catalogue_of(self.code), **dict(self.overrides)}

    @cached_property
    def _articles(self) -> frozenset[str]:
        words = f"{self._entries['definite_articles']} {self._entries['other_articles']}"
        return frozenset(words.split())


def read_language(file: YamlFile) -> Language:
    """A scenario file's `language`, `cost_unit` and `sentences`."""
    written = (file.data.get("language") or "en").strip().lower()
    code = re.split("[-_]", written)[0]
    if code not in LANGUAGES:
        remedy = "For another, override the entries of one of them under `sentences`."
        message = f"unknown language '{written}'. There are {', '.join(LANGUAGES)}. {remedy}"
        raise file.error(["language"], message)
    unit = (file.data.get("cost_unit") or "").strip().lower()
    if unit and unit not in _COST_UNITS:
        raise file.error(["cost_unit"], f"unknown unit '{unit}'. Write metres or seconds.")
    given = file.data.get("sentences") or {}
    overrides = tuple(_override(file, code, key) for key in given)
    return Language(code, _COST_UNITS.get(unit, ""), overrides)


def _override(file: YamlFile, code: str, written_key: str) -> tuple[str, str]:
    catalogue = catalogue_of(code)
    keys = ["sentences", written_key]
    key = written_key.strip().lower()
    if key not in catalogue:
        raise file.error(keys, f"unknown sentence '{key}'. {suggest(key, catalogue)}")
    text = " ".join(file.data["sentences"][written_key].split())
    check_printable(text, file.place(keys))
    known = placeholders_in(catalogue_of("en")[key])
    for name in sorted(placeholders_in(text) - known):
        remedy = suggest(name, known) if known else "It takes none."
        raise file.error(keys, f"'{key}' has no placeholder '{name}'. {remedy}")
    if key == "locale":
        _check_locale(file, text)
    return key, text


def _check_locale(file: YamlFile, name: str) -> None:
    from babel.localedata import exists

    if not exists(name):
        raise file.error(["sentences", "locale"], f"unknown locale '{name}'. Write one like fr_BE.")
