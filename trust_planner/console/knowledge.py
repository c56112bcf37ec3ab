"""Who knows what, over everyone whom the store holds."""

from collections import Counter
from typing import NamedTuple

from trust_planner.console.errand import errand_in, world_of
from trust_planner.console.pages import in_words
from trust_planner.console.site import Site
from trust_planner.ids import search_form
from trust_planner.people.store import Store
from trust_planner.scenario.scenario import Scenario


class FeatureKnowledge(NamedTuple):
    name: str
    words: str
    counts: Counter[str]
    """How many people there are of each of `LIKELIHOODS`."""

    @property
    def knowers(self) -> int:
        return self.counts["probably"]


class Knowledge(NamedTuple):
    domain: str
    people: dict[str, dict[str, float]]
    features: list[FeatureKnowledge]
    """The least known first."""

    def feature(self, name: str) -> FeatureKnowledge | None:
        return next((feature for feature in self.features if feature.name == name), None)

    def matching(self, search: str, feature: FeatureKnowledge | None, likely: str) -> list[str]:
        """Those with that text in their id, who are that likely to know the feature."""
        text = search_form(search)
        people = [person for person in self.people if not text or text in search_form(person)]
        if feature is None:
            return people
        chances = {person: self.people[person].get(feature.name) for person in people}
        return [
            person
            for person, chance in chances.items()
            if chance is not None and in_words(chance) == likely
        ]


def knowledge_in(site: Site, store: Store, domain: str = "") -> Knowledge:
    """In the domain that is asked for, or else the errand's, or else the one with most people."""
    scenarios: dict[str, Scenario] = {}
    for ref in (world_of(site, errand_in(site, store)), site.default):
        if loaded := site.scenario(ref):
            scenarios.setdefault(loaded.domain_name, loaded)
    if not domain:
        domain = next(iter(scenarios or store.overview.domains()), "")
    scenario = scenarios.get(domain)
    people = site.chances(domain, scenario)
    if scenario:
        words = {feature.name: feature.description for feature in scenario.features}
    else:
        words = {name: name.replace("_", " ") for knows in people.values() for name in knows}
    features = []
    for name, text in words.items():
        counts = Counter(in_words(knows[name]) for knows in people.values() if name in knows)
        features.append(FeatureKnowledge(name, text, counts))
    features.sort(key=lambda feature: (feature.knowers, -feature.counts["probably not"]))
    return Knowledge(domain, people, features)
