"""Reading a scenario file, or a bare domain and problem."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.belief.by_model import MAX_TOGETHER
from trust_planner.belief.mind import Mind
from trust_planner.errors import InputError, suggest
from trust_planner.files import KeyPath, YamlFile, check_printable, read_text, read_yaml
from trust_planner.language.language import read_language
from trust_planner.language.placeholders import PLACEHOLDER, filled_in
from trust_planner.scenario.errand_kinds import read_errand_kinds
from trust_planner.scenario.features import (
    MAX_FEATURES,
    Feature,
    check_features,
    matching,
    read_edits,
)
from trust_planner.scenario.human_domain import differences
from trust_planner.scenario.pddl.expressions import Scope
from trust_planner.scenario.pddl.reader import read_domain, read_problem
from trust_planner.scenario.pddl.sexpr import read_group
from trust_planner.scenario.pddl.syntax import Domain, Problem
from trust_planner.scenario.scenario import Scenario
from trust_planner.scenario.settings import Settings
from trust_planner.scenario.site import read_site

SCHEMA_FILE = Path(__file__).with_name("scenario.schema.json")
SCHEMA = json.loads(SCHEMA_FILE.read_bytes())


def load_scenario(
    path: str | PathLike[str],
    problem: str | PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Scenario:
    """Read a scenario file, or a PDDL domain. `problem` and `settings` replace the file's own."""
    path = Path(path)
    if path.is_dir():
        path /= "scenario.yaml"
    if path.suffix.lower() != ".pddl":
        scenario = _read_scenario(read_yaml(path))
        if problem is not None:
            scenario = scenario.with_problem(read_text(Path(problem)), str(problem))
            scenario = replace(scenario, files=(*scenario.files, Path(problem)))
    elif problem is None:
        raise InputError(f"{path}: a PDDL domain needs a problem. Give DOMAIN.pddl PROBLEM.pddl.")
    else:
        domain = read_domain(read_text(path), str(path))
        task = read_problem(read_text(Path(problem)), str(problem), domain)
        scenario = build_scenario(Path(problem).stem, domain, task, YamlFile(path, {}, None))
        scenario = replace(scenario, files=(path, Path(problem)))
    return scenario.with_settings(**settings) if settings else scenario


def _read_scenario(file: YamlFile) -> Scenario:
    file.validate(SCHEMA)
    domains, problems, human = (_named(file, key) for key in ("domain", "problem", "human_domain"))
    domain = read_domain(*domains[0], *domains[1:])
    problem = read_problem(*problems[0], domain)
    generated = None
    if human:
        if file.data.get("features"):
            raise file.error(["human_domain"], "give either human_domain or features, not both.")
        generated = differences(domain, read_domain(*human[0]), problem, human[0][1])
    stem = file.path.stem
    name = file.path.absolute().parent.name if stem.lower() == "scenario" else stem
    scenario = build_scenario(name, domain, problem, file, generated)
    paths = (Path(path) for _, path in domains + problems + human)
    return replace(scenario, files=(file.path, *paths))


def domain_files(path: Path) -> list[str]:
    """The paths of the domain's files that a scenario file names."""
    file = read_yaml(path)
    file.validate(SCHEMA)
    return [source for _, source in _named(file, "domain")]


def problem_file(path: Path) -> str:
    """The path of the problem that a scenario file names."""
    file = read_yaml(path)
    file.validate(SCHEMA)
    [(_, source)] = _named(file, "problem")
    return source


def _named(file: YamlFile, key: str) -> list[tuple[str, str]]:
    """The text and the path of each file that a key names."""
    names = file.data.get(key, [])
    names = [names] if isinstance(names, str) else names
    paths = [file.path.parent / name.replace("\\", "/") for name in names]
    try:
        return [(read_text(path), str(path)) for path in paths]
    except InputError as error:
        raise file.error([key], str(error)) from None


def build_scenario(
    name: str,
    domain: Domain,
    problem: Problem,
    file: YamlFile,
    generated: list[Feature] | None = None,
) -> Scenario:
    """Join a domain and a problem with the features, prior, phrases and settings of a file."""
    given = file.data.get("features") or {}
    scope = Scope(domain, problem.objects)
    features = generated or [
        feature for name in given for feature in _read_features(file, name, scope, problem)
    ]
    if len(features) > MAX_FEATURES:
        raise file.error(
            ["human_domain" if generated else "features"],
            f"{len(features)} features are more than the limit of {MAX_FEATURES}. "
            "Join those that people learn together into one.",
        )
    if not generated:
        check_features(features, domain, problem)
    settings = Settings()
    for setting, value in (file.data.get("settings") or {}).items():
        try:
            blank = value is None and setting != "half_life"
            settings = settings if blank else settings.updated({setting: value})
        except InputError as error:
            raise file.error(["settings", setting], str(error)) from None
    prior = _read_prior(file, features)
    features = [replace(feature, prior=prior.knows[feature.name]) for feature in features]
    phrases = _phrases(file, domain, problem)
    site = read_site(file, domain, problem, features)
    language = read_language(file)
    scenario = Scenario(
        name, domain, problem, tuple(features), prior, settings, phrases, site, language
    )
    return replace(
        scenario,
        errand_kinds=read_errand_kinds(file, domain, problem),
        synonyms=_synonyms(file, scenario),
    )


def _synonyms(file: YamlFile, scenario: Scenario) -> dict[str, tuple[str, ...]]:
    """A name that only has a phrase may serve another problem."""
    known = {*scenario.problem.objects, *scenario.domain.actions, *scenario.prior.features}
    synonyms = {}
    for key, given in (file.data.get("synonyms") or {}).items():
        keys = ["synonyms", key]
        name = key if key in known else key.strip().lower()
        if name not in known and name not in scenario.phrases:
            message = f"unknown object, action or feature '{key}'. {suggest(name, known)}"
            raise file.error(keys, message)
        texts = given if isinstance(given, list) else [given]
        synonyms[name] = tuple(_one_line(file, keys, str(text)) for text in texts)
    return synonyms


def _read_features(file: YamlFile, name: str, scope: Scope, problem: Problem) -> Iterator[Feature]:
    """The entry's feature, or with `for_each` one for each fact that matches."""
    given = file.data["features"][name]
    keys = ["features", name]
    if not 0 <= (prior := given.get("prior", 0.5)) <= 1:
        raise file.error([*keys, "prior"], "a prior is a chance from 0 to 1.")
    description = _one_line(file, keys, given["description"])
    bindings = [dict[str, str]()]
    phrases = {}
    if "for_each" in given:
        phrases = _phrases(file, scope.domain, problem)
        pattern = read_group(given["for_each"], file.place([*keys, "for_each"]))
        bindings = matching(pattern, scope, problem)
    for binding in bindings[: MAX_FEATURES + 1]:
        edits = [
            edit
            for index, entry in enumerate(given["unaware"])
            for edit in read_edits(entry, file.place([*keys, "unaware", index]), scope, binding)
        ]
        words = {key: phrases.get(value, value) for key, value in binding.items()}
        name_and_description = ".".join([name, *binding.values()]), filled_in(description, words)
        yield Feature(*name_and_description, prior, tuple(edits))


def _one_line(file: YamlFile, keys: KeyPath, text: str) -> str:
    check_printable(text, file.place(keys))
    return " ".join(text.split())


def _read_prior(file: YamlFile, features: list[Feature]) -> Belief:
    names = [feature.name for feature in features]
    priors = file.data.get("priors") or {}
    for name, chance in priors.items():
        if name not in names:
            raise file.error(["priors", name], f"unknown feature '{name}'. {suggest(name, names)}")
        if "prior" in file.data or not 0 <= chance <= 1:
            raise file.error(["priors", name], "give a chance from 0 to 1, and no top-level prior.")
    if "prior" not in file.data:
        return Belief.from_chances(
            {feature.name: priors.get(feature.name, feature.prior) for feature in features}
        )
    for name, given in (file.data.get("features") or {}).items():
        if "prior" in given:
            raise file.error(
                ["features", name, "prior"], "the file has a top-level prior too. Keep one kind."
            )
    for index, entry in enumerate(file.data["prior"]):
        for name in entry["knows"]:
            if name not in names:
                message = f"unknown feature '{name}'. {suggest(name, names)}"
                raise file.error(["prior", index], message)
    named = [name for name in names if any(name in entry["knows"] for entry in file.data["prior"])]
    if len(named) > MAX_TOGETHER:
        message = f"whole models may name up to {MAX_TOGETHER} features. Give each its own prior."
        raise file.error(["prior"], message)
    weights = np.zeros(2 ** len(named))
    for entry in file.data["prior"]:
        weights[sum({2 ** named.index(name) for name in entry["knows"]})] += entry["weight"]
    try:
        return Mind(Belief(named, weights).parts).belief(
            Belief.from_chances(dict.fromkeys(names, 0))
        )
    except InputError as error:
        raise file.error(["prior"], str(error)) from None


def _phrases(file: YamlFile, domain: Domain, problem: Problem) -> dict[str, str]:
    """Phrases for objects are not checked: they may serve another problem."""
    phrases = {}
    for key, phrase in (file.data.get("phrases") or {}).items():
        name = " ".join(key.lower().split())
        phrases[name] = _one_line(file, ["phrases", key], str(phrase))
        placeholders = PLACEHOLDER.findall(phrases[name])
        if not placeholders or (name in problem.objects and name not in domain.actions):
            continue
        if name in domain.actions:
            parameters = domain.actions[name].parameters
        elif name.removeprefix("not ") in domain.predicates:
            parameters = domain.predicates[name.removeprefix("not ")]
        elif get_close_matches(name, domain.actions, cutoff=0.75):
            message = f"unknown action '{name}'. {suggest(name, domain.actions)}"
            raise file.error(["phrases", key], message)
        else:
            continue
        known = [parameter[1:] for parameter, _ in parameters]
        for placeholder in placeholders:
            if placeholder.lower() not in known:
                message = f"'{name}' has no parameter '{placeholder}'."
                raise file.error(["phrases", key], f"{message} {suggest(placeholder, known)}")
    return phrases
