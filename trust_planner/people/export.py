"""What is held about a person: their history, and all of it as JSON or CSV."""

import csv
import io
import json
from dataclasses import asdict
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from trust_planner.belief.mind import Mind
from trust_planner.people.events import WATCHED, Event, settings_text
from trust_planner.people.fading import replay
from trust_planner.people.plans import FollowedPlan
from trust_planner.people.schema import FORMAT_VERSION
from trust_planner.people.store import Store
from trust_planner.world.news import is_news

_COLUMNS = (
    "person",
    "domain",
    "time",
    "id",
    "kind",
    "plan_id",
    "step",
    "action",
    "feature",
    "answer",
    "surprise",
    "expectedness",
)


class Moment(NamedTuple):
    """An event, and the chance of each feature before and after it."""

    event: Event
    before: dict[str, float]
    after: dict[str, float]
    expectedness: float | None
    """How much the person was believed to expect the event's action."""

    @property
    def time(self) -> datetime:
        epoch = datetime.fromtimestamp(0, timezone.utc)
        return epoch + timedelta(microseconds=self.event.stamp // 1000)

    @property
    def changes(self) -> dict[str, float]:
        """How far it moved each chance, where that shows in two decimals."""
        shifts = {name: chance - self.before[name] for name, chance in self.after.items()}
        return {name: shift for name, shift in shifts.items() if abs(shift) >= 0.005}

    @property
    def summary(self) -> str:
        event = self.event
        if event.kind == "knows":
            return f"says they {'know' if event.answer else 'do not know'} {event.feature}"
        if event.kind == "told":
            return f"was told {event.feature}"
        if event.kind == "surprise":
            return f"rates surprise {event.surprise:g} at {event.action}"
        return f"{'saw' if event.kind == WATCHED else 'expected'} {event.action}"


def history(store: Store, person: str, domain: str) -> list[Moment]:
    """Replay a person's events from the first. Call it inside `store.reading()`."""
    moments = []
    for event, before, after in replay(store.log.events(person, domain), Mind()):
        belief = before.belief(event.context.prior)
        expected = None if event.likelihood is None else float(belief.mean(event.likelihood))
        chances = after.knows.items()
        shown = {
            name: chance for name, chance in chances if name in belief.features or not is_news(name)
        }
        moments.append(Moment(event, before.knows | belief.knows, shown, expected))
    return moments


def export_json(store: Store, person: str) -> dict[str, Any]:
    """All that the store holds about a person."""
    with store.reading():
        return {
            "format": FORMAT_VERSION,
            "person": person,
            "domains": {name: _domain(store, person, name) for name in store.log.domains(person)},
            "plans": [_plan(plan) for plan in store.plans.of_person(person)],
            "answers": [answer._asdict() for answer in store.answers.of_person(person)],
        }


def export_csv(store: Store, person: str) -> str:
    """A row for each event, with the chance of each feature but news after it."""
    with store.reading():
        moments = [
            moment for name in store.log.domains(person) for moment in history(store, person, name)
        ]
    names = dict.fromkeys(name for moment in moments for name in moment.after)
    features = [f"knows_{name}" for name in names if not is_news(name)]
    text = io.StringIO()
    writer = csv.DictWriter(
        text, [*_COLUMNS, *features], extrasaction="ignore", lineterminator="\n"
    )
    writer.writeheader()
    for moment in moments:
        row = _row(moment) | {f"knows_{name}": chance for name, chance in moment.after.items()}
        writer.writerow({column: as_cell(value) for column, value in row.items()})
    return text.getvalue()


def moment_json(moment: Moment) -> dict[str, Any]:
    return _row(moment) | {"knows": moment.after}


def _domain(store: Store, person: str, domain: str) -> dict[str, Any]:
    mind = store.log.mind(person, domain)
    moments = history(store, person, domain)
    contexts = list(dict.fromkeys(settings_text(moment.event.context) for moment in moments))
    context_numbers = {text: number for number, text in enumerate(contexts)}
    return {
        "knows": mind.knows,
        "beliefs": [
            {"features": part.features, "weights": part.values.tolist()} for part in mind.parts
        ],
        "contexts": [json.loads(text) for text in contexts],
        "events": [_event(moment, context_numbers) for moment in moments],
    }


def _event(moment: Moment, context_numbers: dict[str, int]) -> dict[str, Any]:
    event = moment.event
    return moment_json(moment) | {
        "stamp": event.stamp,
        "context": context_numbers[settings_text(event.context)],
        "choices": event.choices,
        "likelihood": event.likelihood and event.likelihood.values.tolist(),
        "likelihood_features": event.likelihood and event.likelihood.features,
        "reluctance": event.reluctance and event.reluctance.values.tolist(),
        "reluctance_features": event.reluctance and event.reluctance.features,
    }


def _plan(plan: FollowedPlan) -> dict[str, Any]:
    return {
        "id": plan.id,
        "scenario": plan.route.scenario,
        "world": asdict(plan.route.ref),
        "start": sorted(plan.route.start),
        "planned": [transition.action for transition in plan.route.transitions],
        "done": [transition.action for transition in plan.done],
        "stamps": plan.stamps[1:],
        "closed": plan.closed,
    }


def _row(moment: Moment) -> dict[str, Any]:
    event = moment.event
    values = (
        event.person,
        event.context.domain,
        moment.time.isoformat(),
        event.id,
        event.kind,
        event.plan_id,
        event.step or None,
        event.action,
        event.feature,
        {True: "yes", False: "no", None: ""}[event.answer],
        event.surprise,
        moment.expectedness,
    )
    return dict(zip(_COLUMNS, values, strict=True))


def as_cell(value: Any) -> Any:
    """A spreadsheet would run text that begins with one of these signs."""
    return f"'{value}" if isinstance(value, str) and value.lstrip()[:1] in (*"=+-@",) else value
