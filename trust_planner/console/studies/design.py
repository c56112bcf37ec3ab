"""A study's file. docs/console.md has its keys."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from trust_planner.files import YamlFile, read_yaml
from trust_planner.planning.choices import STRATEGIES
from trust_planner.policies.sources.keys import TEXT, mapping, validated

QUIZ = "quiz"
ASKED = "asked"
"""The part of an answer that holds a participant's own question."""
MAX_QUESTIONS = 50
MAX_ERRANDS = 50

_WORDS = {"type": "string", "minLength": 1, "description": "Put quotes around yes, no and numbers."}
_PAIR = {"type": "array", "items": _WORDS, "minItems": 2, "maxItems": 2}
_COUNT = {"type": "integer", "minimum": 0, "maximum": 100}
_QUESTION = mapping(
    {
        "ask": TEXT,
        "kind": {"enum": ["scale", "choice", "text", "knows", "surprise", "expected"]},
        "points": {"type": "integer", "minimum": 2, "maximum": 21},
        "ends": _PAIR,
        "choices": {"type": "array", "items": _WORDS, "minItems": 2, "uniqueItems": True},
        "feature": TEXT,
    },
    "ask",
)
_QUESTIONS = {"type": "object", "additionalProperties": _QUESTION, "maxProperties": MAX_QUESTIONS}
_KEYS = {
    "scale": {"points", "ends"},
    "surprise": {"points", "ends"},
    "choice": {"choices"},
    "knows": {"feature", "choices"},
}
_PLAN = mapping(
    {
        "strategy": {"enum": list(STRATEGIES)},
        "plan": TEXT,
        "speak": {"type": "boolean"},
        "answers": {"type": "boolean"},
    }
)
_LABEL = {
    "if": {"type": "object"},
    "then": mapping({"text": _WORDS, "while": TEXT}, "text", "while"),
    "else": _WORDS,
}
_EXAMPLES = mapping(
    {
        "examples": {"enum": ["critical", "random"]},
        "count": _COUNT | {"minimum": 1},
        "policy": TEXT,
    },
    "examples",
)


class Option(NamedTuple):
    """Its repr is part of the fingerprints that stores hold, so keep its names."""

    value: str
    words: str
    score: float | None = None


class Question(NamedTuple):
    name: str
    kind: str
    ask: str
    options: tuple[Option, ...] = ()
    """Empty for free text. An `expected` question gets its options from the step."""
    ends: tuple[str, ...] = ()
    feature: str = ""


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    file: YamlFile
    after_each: tuple[Question, ...]
    at_end: tuple[Question, ...]

    @property
    def conditions(self) -> dict[str, dict[str, Any]]:
        return dict(self.file.data["conditions"])

    @property
    def files(self) -> list[Path]:
        """Its own, and the plans that it names."""
        plans = [keys["plan"] for keys in self.conditions.values() if "plan" in keys]
        return [self.file.path, *map(self.path, plans)]

    def text(self, key: str) -> str:
        return str(self.file.data.get(key, "")).strip()

    def as_json(self) -> str:
        """The whole design, for the store."""
        return json.dumps(self.file.data)

    def path(self, given: str) -> Path:
        """A file that the study names, from its own folder."""
        return (self.file.path.parent / Path(given).expanduser()).resolve()


def load_study(path: str | PathLike[str]) -> Study:
    return study_in(read_yaml(Path(path)))


def study_in(file: YamlFile) -> Study:
    has_plans = isinstance(file.data, dict) and "scenario" in file.data
    keys = validated(file, _schema(has_plans))
    if not (has_plans or "policy" in keys):
        raise file.error([], "a study needs a `scenario` or a `policy`.")
    for name, condition in keys["conditions"].items():
        if has_plans and not ("strategy" in condition or "plan" in condition):
            raise file.error(["conditions", name], f"'{name}' needs a `strategy` or a `plan`.")
        if "errands" in keys and "plan" in condition:
            raise file.error(
                ["conditions", name], "a saved `plan` is one errand. Remove `errands`."
            )

    def questions(part: str) -> tuple[Question, ...]:
        return tuple(_question(file, part, name, has_plans) for name in keys.get(part, {}))

    return Study(file.path.stem, keys["title"], file, questions("after_each"), questions("at_end"))


def _schema(has_plans: bool) -> dict[str, Any]:
    material_keys: dict[str, Any] = {"policy": TEXT, QUIZ: _COUNT}
    if has_plans:
        material_keys = {
            "scenario": TEXT,
            "labels": {"type": "object", "additionalProperties": _LABEL},
            "post": TEXT,
            "errands": {"type": "array", "items": TEXT, "minItems": 1, "maxItems": MAX_ERRANDS},
        }
    condition = _PLAN if has_plans else _EXAMPLES
    shared = {
        **dict.fromkeys(("title", "consent", "instructions", "debrief", "completion_code"), _WORDS),
        "conditions": {"type": "object", "additionalProperties": condition, "minProperties": 1},
        "after_each": _QUESTIONS,
        "at_end": _QUESTIONS,
    }
    return mapping(shared | material_keys, "title", "consent", "conditions")


def _question(file: YamlFile, part: str, name: str, has_plans: bool) -> Question:
    keys = file.data[part][name]
    place = [part, name]
    kind = keys.get("kind") or _implied_kind(keys)
    if not name or name == QUIZ or name.startswith(f"{ASKED} "):
        raise file.error(place, f"a question cannot be called '{name}'. Rename it.")
    if extra := sorted(set(keys) - {"ask", "kind"} - _KEYS.get(kind, set())):
        raise file.error([*place, extra[0]], f"a {kind} question takes no `{extra[0]}`.")
    needed = {"knows": "feature", "choice": "choices"}.get(kind)
    if needed and needed not in keys:
        raise file.error(place, f"a {kind} question needs `{needed}`.")
    if kind in ("knows", "surprise", "expected") and not has_plans:
        raise file.error(place, f"a {kind} question needs a `scenario`.")
    if kind in ("surprise", "expected") and part != "after_each":
        raise file.error(place, f"a {kind} question is about a step. Move it to `after_each`.")
    question = Question(name, kind, keys["ask"])
    if kind == "knows":
        words = keys.get("choices", ["yes", "no"])
        if len(words) != 2:
            raise file.error(place, "give two choices: that of one who knows it, then the other.")
        options = Option("yes", words[0], 1.0), Option("no", words[1], 0.0)
        return question._replace(options=options, feature=keys["feature"])
    if kind in ("scale", "surprise"):
        points = (
            Option(str(point), str(point), point)
            for point in range(1, int(keys.get("points", 7)) + 1)
        )
        ends = tuple(keys.get("ends", ["not at all", "completely"]))
        return question._replace(options=tuple(points), ends=ends)
    return question._replace(
        options=tuple(Option(choice, choice) for choice in keys.get("choices", ()))
    )


def _implied_kind(keys: dict[str, Any]) -> str:
    if "feature" in keys:
        return "knows"
    return "choice" if "choices" in keys else "scale"
