"""The kinds of errand that a site names, and the objects that an errand may bring."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from trust_planner.errors import InputError, suggest
from trust_planner.files import KeyPath, YamlFile
from trust_planner.language.placeholders import filled_in, placeholders_in
from trust_planner.scenario.pddl.expressions import Scope
from trust_planner.scenario.pddl.sexpr import read_group
from trust_planner.scenario.pddl.syntax import Domain, Problem

OPTIONS = ("add", "drop", "help", "id", "merge", "object", "priority", "robot", "ros-args", "wait")
"""Those of `errand add` itself, which no parameter may be called."""


class ErrandObject(NamedTuple):
    """With the fields of ErrandObject.msg."""

    name: str
    type: str = "object"
    phrase: str = ""
    is_public: bool = False


@dataclass(frozen=True)
class KindParameter:
    type: str
    is_new: bool = False
    """Its argument is words for an object that the errand brings, and not the name of one."""
    is_public: bool = False
    default: str = ""


@dataclass(frozen=True)
class ErrandKind:
    """Its texts are PDDL, with {parameters}."""

    parameters: Mapping[str, KindParameter]
    goal: str
    add_facts: tuple[str, ...] = ()
    drop_facts: tuple[str, ...] = ()
    priority: int = 0


def read_errand_kinds(file: YamlFile, domain: Domain, problem: Problem) -> dict[str, ErrandKind]:
    kinds = {}
    for key, entry in (file.data.get("errands") or {}).items():
        keys = ["errands", key]
        name = _word(file, keys, key)
        parameters = {}
        for parameter, given in (entry.get("parameters") or {}).items():
            where = [*keys, "parameters", parameter]
            parameters[_word(file, where, parameter)] = _parameter(
                file, where, given, domain, problem
            )
        if taken := parameters.keys() & set(OPTIONS):
            message = f"`errand add` has an option --{min(taken)} of its own. Rename the parameter."
            raise file.error([*keys, "parameters"], message)
        kinds[name] = ErrandKind(
            parameters,
            entry["goal"],
            tuple(entry.get("add_facts") or ()),
            tuple(entry.get("drop_facts") or ()),
            int(entry.get("priority", 0)),
        )
        _check_texts(file, keys, kinds[name], Scope(domain, problem.objects))
    return kinds


def _word(file: YamlFile, keys: KeyPath, text: str) -> str:
    word = text.strip().lower()
    if not word[:1].isalpha() or not word.replace("-", "_").isidentifier():
        raise file.error(keys, f"'{text}' is no name. Use letters, digits and hyphens.")
    return word


def _parameter(
    file: YamlFile, keys: KeyPath, given: Any, domain: Domain, problem: Problem
) -> KindParameter:
    entry: dict[str, Any] = {"type": given} if isinstance(given, str) else given
    parameter = KindParameter(
        type=entry["type"].strip().lower(),
        is_new=entry.get("new", False),
        is_public=entry.get("public", False),
        default=str(entry.get("default", "")).strip(),
    )
    if parameter.type not in domain.supertypes:
        hint = suggest(parameter.type, domain.supertypes)
        raise file.error(keys, f"unknown type '{parameter.type}'. {hint}")
    if parameter.is_public and not parameter.is_new:
        raise file.error(keys, "only a `new` object is made public here. List others under public.")
    known = objects_of_type(domain, problem, parameter.type)
    if parameter.default and not parameter.is_new and parameter.default.lower() not in known:
        hint = suggest(parameter.default, known)
        raise file.error(keys, f"'{parameter.default}' is no {parameter.type}. {hint}")
    return parameter


def objects_of_type(domain: Domain, problem: Problem, kind: str) -> list[str]:
    return [name for name, types in problem.objects.items() if kind in domain.kinds_of(types)]


def _check_texts(file: YamlFile, keys: KeyPath, kind: ErrandKind, scope: Scope) -> None:
    """Read each with a variable in the place of each parameter."""
    variables = {name: f"?{name}" for name in kind.parameters}
    scope = scope.within(tuple((variable, ("object",)) for variable in variables.values()))
    texts = {"goal": [kind.goal], "add_facts": kind.add_facts, "drop_facts": kind.drop_facts}
    for key, templates in texts.items():
        place = file.place([*keys, key])
        for template in templates:
            for name in sorted(placeholders_in(template) - variables.keys()):
                raise InputError(f"{place}: unknown parameter '{name}'. {suggest(name, variables)}")
            group = read_group(filled_in(template, variables), place)
            if key == "goal":
                scope.formula(group)
            elif group.head == "=":
                scope.value(group)
            else:
                scope.ground_atom(group)
