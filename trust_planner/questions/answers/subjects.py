"""From the names and the verb of a question to the steps that it is about."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from trust_planner.language.placeholders import PLACEHOLDER
from trust_planner.questions.answers.inquiry import Inquiry, NotUnderstoodError, UnansweredError
from trust_planner.questions.patterns import StepPattern, pattern_of_name
from trust_planner.questions.reading import Mention
from trust_planner.questions.snapshot import Period
from trust_planner.questions.vocabulary.vocabulary import vocabulary_of
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.places import destinations
from trust_planner.scenario.scenario import Scenario

Choice = Literal["any", "nearest", "next"]
"""Which to take of several places that fit. The next in the plan is else the nearest."""
_MOST_LISTED = 3
_MOST_OFFERED = 6
_SLOT = re.compile(rf"(?:(\w+) +)?(?:(\w+) +)?{PLACEHOLDER.pattern}(?: +(\w+)\b(?! *\{{))?")


@dataclass(frozen=True)
class Subject:
    scenario: Scenario
    pattern: StepPattern
    words: str
    """Such a step, as an infinitive."""
    things: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    is_way: bool = False
    """It is about moving: to a place, or by a vehicle."""
    is_vehicle: bool = False

    def matches(self, step: str) -> bool:
        return self.pattern.matches(self.scenario, step)

    def about(self, step: str = "") -> tuple[str, ...]:
        """Of several places that fit, those of the step that was found."""
        places = [place for place in self.places if not step or place in atom_of(step)]
        objects = (*self.things, *places)
        if objects and not self.is_vehicle:
            return objects
        actions = self.pattern.actions
        return (*(name for name in actions if not step or name == atom_of(step)[0]), *objects)


def subject_of(
    inquiry: Inquiry, choice: Choice = "any", mentions: Sequence[Mention] | None = None
) -> Subject:
    """Of these mentions, or else of all that the question has."""
    given = inquiry.reading.mentions if mentions is None else mentions
    by_kind = {mention.kind: mention for mention in given}
    things = things_in(inquiry, by_kind.get("thing"))
    place = by_kind.get("place") or _askers_place(inquiry, bool(things))
    if action := by_kind.get("action"):
        actions = action.names
    else:
        actions = _verb_actions(inquiry, bool(things), place is not None)
    if not things and inquiry.roles.moves.issuperset(actions):
        return _way(inquiry, actions, place, choice)
    places = place.names if place else ()
    words = infinitive(inquiry, actions, things, place_words(inquiry, place) if place else "")
    names = things
    if inquiry.kind in ("did", "trouble") and (thing := by_kind.get("thing")):
        # Each errand for "the towels" has had an object of its own.
        names = tuple(name for name in thing.names if inquiry.name(name) == inquiry.name(things[0]))
    return Subject(inquiry.scenario, StepPattern(actions, names, places), words, things, places)


def subject_of_name(inquiry: Inquiry, name: str) -> Subject:
    """An action's or an object's own."""
    scenario = inquiry.scenario
    pattern = pattern_of_name(scenario, name)
    if name in inquiry.roles.places:
        words = inquiry.phrase("do_go_to", place=inquiry.name(name))
        return Subject(scenario, pattern, words, places=(name,), is_way=True)
    words = infinitive(inquiry, pattern.actions, pattern.names)
    return Subject(scenario, pattern, words, pattern.names, is_way=name in inquiry.roles.moves)


def step_words(inquiry: Inquiry, subject: Subject, step: str) -> str:
    """As an infinitive. Where a phrase such as "take the lift" does not say which, this does."""
    words = inquiry.step(step)
    is_cabin = subject.is_vehicle and subject.places and atom_of(step)[0] in subject.pattern.actions
    place = inquiry.roles.place_of(step)
    if not is_cabin or inquiry.scenario.label_of(place) in words:
        return words
    return inquiry.phrase("do_use", name=_without_floor(inquiry, place))


def things_in(inquiry: Inquiry, mention: Mention | None) -> tuple[str, ...]:
    """One at most."""
    if mention is None and not inquiry.has("mine"):
        return ()
    candidates = mention.names if mention else _askers_things(inquiry)
    if len(candidates) == 1:
        return candidates
    if likeliest := _likeliest_thing(inquiry, candidates):
        return (likeliest,)
    if not candidates:
        raise UnansweredError(inquiry.say("which_is_yours"))
    offered = sorted(map(inquiry.name, candidates))[:_MOST_OFFERED]
    raise UnansweredError(inquiry.say("which", names=inquiry.language.listed(offered, "or")))


def chosen_place(inquiry: Inquiry, candidates: Sequence[str], choice: Choice) -> str:
    course = inquiry.snapshot.course
    if choice == "next" and course:
        ahead = map(inquiry.roles.place_of, course.actions)
        if place := next((place for place in ahead if place in candidates), ""):
            return place
    here = inquiry.position
    if course and inquiry.snapshot.step_seconds:  # in a lift, the floor that it goes to counts
        here = inquiry.roles.place_of(course.actions[0]) or here
    steps = inquiry.roles.steps_from(here)
    return min(candidates, key=lambda place: (steps.get(place, math.inf), inquiry.name(place)))


def place_words(inquiry: Inquiry, mention: Mention) -> str:
    if len(mention.names) > _MOST_LISTED and mention.words:
        return inquiry.phrase("quoted", words=mention.words)
    return inquiry.language.listed(sorted(map(inquiry.name, mention.names)), "or")


def infinitive(
    inquiry: Inquiry, actions: Sequence[str], things: Sequence[str] = (), place: str = ""
) -> str:
    """The action's phrase, with what is known filled in and the rest left out."""
    scenario = inquiry.scenario
    thing = inquiry.name(things[0]) if things else ""
    if not actions:
        return inquiry.phrase("do_handle", thing=thing)
    action = scenario.domain.actions.get(actions[0])
    template = scenario.phrases.get(actions[0], "")
    if action is None or not template:
        template = f"{re.sub('[-_]', ' ', actions[0])} {thing}".strip()
    values = {}
    for parameter, kinds in action.parameters if action else ():
        own = scenario.domain.kinds_of(scenario.problem.objects[things[0]]) if things else set()
        if action and place and parameter in destinations(action):
            values[parameter[1:]] = place
        elif not own.isdisjoint(kinds) and thing not in values.values():
            values[parameter[1:]] = thing
    words = _without_slots(inquiry, inquiry.language.filled(template, values))
    if place and place not in words:
        return inquiry.phrase("task_at", action=words, place=place)
    return words


def _without_slots(inquiry: Inquiry, template: str) -> str:
    """ "ride the lift to {to}" becomes "ride the lift", and "load the {x}" "load something"."""
    prepositions = inquiry.phrase("prepositions").split()

    def replaced(found: re.Match[str]) -> str:
        words = [word for word in found.group(1, 2) if word]
        following = [found[4]] if found[4] else []
        if words and inquiry.language.has_article(words[-1]):
            words.pop()
            # In "lift the {b} block" the placeholder only says which.
            is_noun = found[4] in (*inquiry.scenario.domain.supertypes, "one")
            following = [] if is_noun else following
        if words and words[-1].lower() in prepositions:
            return " ".join([*words[:-1], *following])
        return " ".join([*words, inquiry.phrase("something"), *following])

    return " ".join(_SLOT.sub(replaced, template).split())


def _likeliest_thing(inquiry: Inquiry, candidates: Sequence[str]) -> str:
    """The next in the plan, or else one of a waiting errand. For the past, the last one handled.

    Things that are called alike cannot be told apart by asking, so one of them is always taken.
    """
    snapshot = inquiry.snapshot

    def among(names: Iterable[str]) -> str:
        return next((name for name in names if name in candidates), "")

    steps = snapshot.course.actions if snapshot.course else ()
    planned = among(name for step in steps for name in atom_of(step)[1:])
    waiting = (errand for errand in snapshot.errands if errand.status in ("queued", "active"))
    ahead = planned or among(name for errand in waiting for name in errand.names)
    are_alike = len(set(map(inquiry.name, candidates))) == 1
    if not (inquiry.has("past") or are_alike):
        return ahead
    last = snapshot.history.steps(lambda step: bool(among(atom_of(step)[1:])), Period(), 1)
    handled = among(atom_of(last[0].action)[1:]) if last else ""
    ended = among(name for errand in reversed(snapshot.errands) for name in errand.names)
    present = among(snapshot.scenario.problem.objects)
    if not are_alike:
        return handled or ahead
    if inquiry.kind in ("can", "what_if"):
        return ahead or present or handled or ended
    if inquiry.has("past"):
        return handled or ahead or ended or present
    return ahead or ended or handled or present


def _way(
    inquiry: Inquiry, actions: tuple[str, ...], place: Mention | None, choice: Choice
) -> Subject:
    roles = inquiry.roles
    scenario = inquiry.scenario
    is_vehicle = bool(actions) and roles.main_move not in actions
    if place is None:
        if not roles.moves:
            raise NotUnderstoodError
        words = infinitive(inquiry, actions) if actions else inquiry.phrase("do_move")
        pattern = StepPattern(actions or tuple(sorted(roles.moves)))
        return Subject(scenario, pattern, words, is_way=True, is_vehicle=is_vehicle)
    if inquiry.has("else") and inquiry.kind == "why_not":
        place = _other_than_planned(inquiry, place)
    is_named = bool(place.words) and not (place.is_floor or actions)
    if is_named and (vehicle := roles.vehicle_among(place.names)):
        return _vehicle(inquiry, vehicle, place.names, choice)
    if choice != "any" and not place.is_floor:
        place = place._replace(names=(chosen_place(inquiry, place.names, choice),))
    words = inquiry.phrase("do_go_to", place=place_words(inquiry, place))
    if actions:
        words = infinitive(inquiry, actions, place=place_words(inquiry, place))
    pattern = StepPattern(actions, place.names)
    return Subject(scenario, pattern, words, (), place.names, is_way=True, is_vehicle=is_vehicle)


def _other_than_planned(inquiry: Inquiry, place: Mention) -> Mention:
    """ "The other lift" is none that the plan has, on any floor."""
    roles = inquiry.roles
    course = inquiry.snapshot.course
    planned = set(map(roles.place_of, course.actions if course else ())).intersection(place.names)
    if vehicle := roles.vehicle_among(place.names):
        planned = {cabin for name in planned for cabin in roles.steps_from(name, vehicle)}
    others = tuple(name for name in place.names if name not in planned)
    if not (others and planned):
        raise NotUnderstoodError
    return place._replace(names=others)


def _vehicle(inquiry: Inquiry, move: str, cabins: tuple[str, ...], choice: Choice) -> Subject:
    """ "The bed lift" is its places on all floors, and what is asked about is riding it."""
    if choice == "next":
        shaft = inquiry.roles.steps_from(chosen_place(inquiry, cabins, choice), move)
        cabins = tuple(cabin for cabin in cabins if cabin in shaft)
    labels = sorted({_without_floor(inquiry, cabin) for cabin in cabins})
    words = inquiry.phrase("do_use", name=inquiry.language.listed(labels, "or"))
    pattern = StepPattern((move,), places=cabins)
    return Subject(inquiry.scenario, pattern, words, (), cabins, is_way=True, is_vehicle=True)


def _without_floor(inquiry: Inquiry, place: str) -> str:
    vocabulary = vocabulary_of(inquiry.language.code)
    breaks = vocabulary.qualifiers | vocabulary.floors
    first, *others = inquiry.name(place).split()
    ends = (count for count, word in enumerate(others) if breaks.issuperset(vocabulary.split(word)))
    return " ".join([first, *others[: next(ends, None)]])


def _verb_actions(inquiry: Inquiry, has_thing: bool, has_place: bool) -> tuple[str, ...]:
    """Empty for going to a place, and for any step with a thing."""
    roles = inquiry.roles
    if inquiry.reading.verb_actions:
        return inquiry.reading.verb_actions
    by_verb = {"charge": roles.charging, "fetch": roles.pickups, "deliver": roles.deliveries}
    for verb, actions in by_verb.items():
        if inquiry.has(verb) and not actions:
            raise NotUnderstoodError
        if inquiry.has(verb):
            return tuple(sorted(actions))
    if not has_thing:
        is_for_place = has_place and inquiry.has("have", "carry") and inquiry.has("things", "what")
        return tuple(sorted(roles.deliveries)) if is_for_place else ()
    takes = inquiry.has("get", "use", "carry") and inquiry.has("you")
    if inquiry.has("from") or (takes and not has_place and inquiry.has("past", "why")):
        return tuple(sorted(roles.pickups))
    is_bare = not (has_place or inquiry.has("go", "come", "get", "use"))
    if is_bare and inquiry.kind in ("why", "why_not", "what_if", "trouble"):
        return ()
    return tuple(sorted(roles.deliveries))


def _askers_place(inquiry: Inquiry, has_thing: bool) -> Mention | None:
    """For "here", "to me" and "back". A thing's answer names its place anyway."""
    if not inquiry.has("here", "me", "back"):
        return None
    is_robots = inquiry.has("here") and inquiry.kind == "why" and not inquiry.has("come")
    if inquiry.asker_places and not is_robots:
        return (
            None
            if has_thing and not inquiry.has("here")
            else Mention("place", inquiry.asker_places)
        )
    if has_thing or inquiry.has("charge"):
        return None
    is_meant = inquiry.has("back") or (inquiry.has("here") and inquiry.has("past", "why"))
    if is_meant and inquiry.visible([inquiry.position]) == [inquiry.position] != [""]:
        return Mention("place", (inquiry.position,))
    raise UnansweredError(inquiry.say("which_place"))


def _askers_things(inquiry: Inquiry) -> tuple[str, ...]:
    """Those that are meant for where the asker is."""
    roles = inquiry.roles
    things = inquiry.visible(sorted(filter(roles.is_thing, inquiry.scenario.problem.objects)))
    places = inquiry.asker_places
    return tuple(thing for thing in things if places and roles.addressee(thing) in places)
