"""The building around the robot: how it moves, who works where, and who may hear what."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from trust_planner.belief.belief import Belief
from trust_planner.errors import suggest
from trust_planner.files import KeyPath, YamlFile
from trust_planner.ids import normal_id
from trust_planner.scenario.features import Feature
from trust_planner.scenario.pddl.syntax import Domain, Problem, atom_of

MAX_POSTS = 500
MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class Post:
    """Whoever works at a place."""

    sees: tuple[str, ...]
    """They see each step that has one of these objects among its arguments."""
    priors: Mapping[str, float] = field(default_factory=dict)
    """The chances that differ from the scenario's."""
    is_staff: bool = False

    def sees_any(self, objects: Iterable[str]) -> bool:
        return not set(objects).isdisjoint(self.sees)

    def prior(self, usual: Belief) -> Belief:
        others = [name for name in usual.features if name not in self.priors]
        parts = [part.summed_to(others) for part in usual.parts]
        return Belief.of_parts(usual.features, [*parts, *Belief.from_chances(self.priors).parts])


@dataclass(frozen=True)
class Site:
    moves: tuple[str, ...] = ()
    """The actions that only take the robot from one place to another."""
    posts: Mapping[str, Post] = field(default_factory=dict)
    staff: tuple[str, ...] = ()
    """The ids of people who may hear everything."""
    public: tuple[str, ...] = ()
    """The objects, besides places, that anyone may hear of."""
    private: tuple[str, ...] = ()
    """The places and the features that only staff may hear of."""

    def is_staff(self, person: str) -> bool:
        return self.posts[person].is_staff if person in self.posts else person in self.staff

    def is_move(self, action: str) -> bool:
        return atom_of(action)[0] in self.moves

    def is_by_legs(self, strategy: str) -> bool:
        """The published strategies keep their watcher, who follows the whole errand."""
        return strategy == "spoken" and bool(self.moves)

    def posts_seeing(self, objects: Sequence[str]) -> list[str]:
        return [name for name, post in self.posts.items() if post.sees_any(objects)]

    def to_json(self) -> dict[str, Any]:
        """What it takes to follow a plan: the moves, and what each post sees."""
        return {"moves": self.moves, "sees": {name: post.sees for name, post in self.posts.items()}}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Site":
        posts = {name: Post(tuple(sees)) for name, sees in data["sees"].items()}
        return cls(tuple(data["moves"]), posts)


def read_site(file: YamlFile, domain: Domain, problem: Problem, features: list[Feature]) -> Site:
    added = (edit.action for feature in features for edit in feature.unaware)
    actions = {*domain.actions, *filter(None, added)}
    objects = set(problem.objects)
    feature_names = {feature.name for feature in features}

    def names(key: str, kind: str, known: set[str]) -> tuple[str, ...]:
        return _names(file, [key], file.data.get(key) or [], kind, known)

    moves = names("moves", "action", actions)
    given = file.data.get("posts") or {}
    if given and not moves:
        raise file.error(["posts"], "posts need `moves`. List the actions that move the robot.")
    if len(given) > MAX_POSTS:
        raise file.error(["posts"], f"there are more posts than the limit of {MAX_POSTS:,}.")
    posts = {
        normal_id(name): _post(file, name, entry, objects, feature_names)
        for name, entry in given.items()
    }
    staff = tuple(normal_id(str(person)) for person in file.data.get("staff") or [])
    for name in posts.keys() & staff:
        posts[name] = replace(posts[name], is_staff=True)
    return Site(
        moves=moves,
        posts=posts,
        staff=staff,
        public=names("public", "object", objects),
        private=names("private", "object or feature", objects | feature_names),
    )


def _post(
    file: YamlFile, name: str, entry: dict[str, Any], objects: set[str], features: set[str]
) -> Post:
    keys = ["posts", name]
    if not (name.isprintable() and 0 < len(name) <= MAX_NAME_LENGTH):
        raise file.error(keys, f"a post's name is text of up to {MAX_NAME_LENGTH} characters.")
    priors = entry.get("priors") or {}
    for feature, chance in priors.items():
        if feature not in features:
            message = f"unknown feature '{feature}'. {suggest(feature, features)}"
            raise file.error([*keys, "priors", feature], message)
        if not 0 <= chance <= 1:
            raise file.error([*keys, "priors", feature], "a prior is a chance from 0 to 1.")
    sees = _names(file, [*keys, "sees"], entry["sees"], "object", objects)
    return Post(sees, priors, bool(entry.get("staff")))


def _names(
    file: YamlFile, keys: KeyPath, given: list[object], kind: str, known: set[str]
) -> tuple[str, ...]:
    """Letter case matters in the name of a feature, and not in PDDL's."""
    written = [str(name).strip() for name in given]
    names = [name if name in known else name.lower() for name in written]
    for index, name in enumerate(names):
        if name not in known:
            raise file.error([*keys, index], f"unknown {kind} '{name}'. {suggest(name, known)}")
    return tuple(dict.fromkeys(names))
