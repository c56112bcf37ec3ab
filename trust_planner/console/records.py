"""A watcher's own download: what they saw and said, and nothing else of the robot's errands."""

from typing import Any

from trust_planner.people.export import Moment, history
from trust_planner.people.store import Store
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.privacy import View


def own_records(store: Store, person: str, view: View | None) -> dict[str, Any]:
    """Inside `reading`. Outside the view's domain nothing says what is private, so less is told."""
    domains = {}
    for domain in store.log.domains(person):
        known_view = view if view and view.scenario.domain_name == domain else None
        chances = store.log.knows(person, domain)
        features = known_view.descriptions if known_view else {}
        domains[domain] = {
            "knows": {name: chance for name, chance in chances.items() if name in features},
            "events": [_event(moment, known_view) for moment in history(store, person, domain)],
        }
    answers = [answer._asdict() for answer in store.answers.of_person(person)]
    return {"person": person, "domains": domains, "answers": answers}


def _event(moment: Moment, view: View | None) -> dict[str, Any]:
    event = moment.event
    return {
        "time": moment.time.isoformat(),
        "kind": event.kind,
        "step": _in_words(event.action, view) if view and event.action else "",
        "feature": view.descriptions.get(event.feature, "") if view else "",
        "answer": event.answer,
        "surprise": event.surprise,
    }


def _in_words(action: str, view: View) -> str:
    """An object of an earlier problem has no phrase here, and might be anything."""
    _, *arguments = atom_of(action)
    is_known = all(name in view.scenario.problem.objects for name in arguments)
    return view.scenario.say(action) if is_known else ""
