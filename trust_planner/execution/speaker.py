"""Saying a plan's words to those who need them, and recording that they were said."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from cachetools import TTLCache

from trust_planner.belief.learning import is_misled
from trust_planner.execution.logbook import PROMPT_SECONDS, Draft, Logbook
from trust_planner.planning.plan import Plan, Step
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.places import place_slots
from trust_planner.scenario.privacy import View, mentions_any, view_for
from trust_planner.scenario.scenario import Scenario

REPEAT_AFTER = 600.0
"""Seconds. Until then, an event is not told again in the same place."""
_REMEMBERED_EVENTS = 1000

Words = Callable[[Scenario], str]
"""It is given the scenario with the phrases that those who are there may hear."""


class Speaker:
    def __init__(
        self, logbook: Logbook, voice: Callable[[str], bool], places: Iterable[str] = ()
    ) -> None:
        """`voice` says a text, and returns whether it was said. Anyone may hear of `places`."""
        self._logbook = logbook
        self._audience = logbook.audience
        self._voice = voice
        self._places = frozenset(places)
        self._locating = {predicate for predicate, _ in place_slots(logbook.base.domain)}
        self._is_speaking = False
        self._said_lately: TTLCache[tuple[object, str], None] = TTLCache(
            _REMEMBERED_EVENTS, REPEAT_AFTER, logbook.journal.now
        )

    def meet(self) -> list[str]:
        """Those who are there, with the belief of each newcomer fetched."""
        self._credit_recognised()
        people = self._audience.present()
        self._logbook.planner.fetch_beliefs(self._audience.strangers(people))
        return people

    def view(self, people: Sequence[str]) -> View:
        """What all of these may hear, and any visitor beside them."""
        scenario = self._logbook.scenario
        only_staff = self._audience.are_only_staff(people, scenario.site)
        return view_for(scenario, only_staff, self._places)

    def view_here(self) -> View:
        return self.view(self._near())

    def say_event(self, words: Words, action: str = "", topic: str = "", news: str = "") -> bool:
        """To those who see the action, or else the robot's place. Returns whether it was said.

        Events of one `topic` count as the same, whatever their words. `news` names the piece that
        the words tell, if its hearers may hear it.
        """
        situation = self._logbook.situation
        objects = atom_of(action)[1:] if action else [situation.place]
        if self._is_speaking or not self._audience.everyone_near(objects):
            return False
        place = self._whereabouts()
        if topic and (place, topic) in self._said_lately:
            return False
        people = self._audience.near(objects)
        view = self.view(people)
        text = words(view.scenario)
        event = (place, topic or text)
        if not text or event in self._said_lately:
            return False
        self._said_lately[event] = None  # even if the voice fails, or it would be tried on and on
        told = [news] if people and news in view.descriptions else []
        return self._say(text, told, situation.steps_done + 1 if action else 0, people)

    def say_statements(self, plan: Plan) -> None:
        self._describe_if_useful(plan.statement_features, 0, self._near())

    def say_reason(self, step: Step) -> bool:
        """Where part of it is private, or is news that has become false, the rest is said."""
        number = self._logbook.situation.steps_done + 1
        people = self._audience.watchers_of(step.action)
        view = self.view(people)
        features = step.reason_features
        if not (view.may_tell(features) and self._names_nothing_hidden(step, view)):
            return self._describe_if_useful(features, number, people)
        is_new = self._audience.would_learn(features, people)
        return is_new and self._say(step.reason, features, number, people)

    def say_corrections(self, planned: Sequence[str] = ()) -> None:
        """A plan that was cut short can mislead too, so look at the errand as a whole."""
        if self._audience.site:
            return  # whoever was misled hears the truth when it next bears on a step that they see
        self._logbook.planner.flush(PROMPT_SECONDS)
        self._logbook.planner.fetch_beliefs(self._audience.present())
        for feature in self._logbook.scenario.prior.features:
            changes = self._audience.changes(feature)
            if feature in planned or any(is_misled(*change) for change in changes):
                self._describe([feature], 0, self._near())

    def _whereabouts(self) -> object:
        """A mapping need not tell the place, so the facts that moves change count too."""
        situation = self._logbook.situation
        facts = map(atom_of, situation.world.state)
        return situation.place, frozenset(fact for fact in facts if fact[0] in self._locating)

    def _near(self) -> list[str]:
        return self._audience.near([self._logbook.situation.place])

    def _names_nothing_hidden(self, step: Step, view: View) -> bool:
        """The node words a reason for staff, unless it knows that a stranger's post sees it."""
        openings = step.reason
        for feature in step.reason_features:
            openings = openings.replace(view.descriptions[feature], "")
        return not mentions_any(openings, self._logbook.scenario, view.hidden_objects)

    def _describe_if_useful(self, features: Sequence[str], step: int, people: list[str]) -> bool:
        """If somebody there has not heard one of those that they may hear."""
        descriptions = self.view(people).descriptions
        allowed = [feature for feature in features if feature in descriptions]
        return self._audience.would_learn(allowed, people) and self._describe(allowed, step, people)

    def _describe(self, features: Sequence[str], step: int, people: list[str]) -> bool:
        view = self.view(people)
        if not view.may_tell(features):
            return False
        text = " ".join(view.descriptions[feature] for feature in features)
        return self._say(text, features, step, people)

    def _say(self, text: str, features: Sequence[str], step: int, people: list[str]) -> bool:
        if features and not people:  # a visitor is told of events, but no feature unasked
            return False
        visitors = self._audience.visitors()
        self._is_speaking = True
        try:
            was_said = self._voice(text)
        finally:
            self._is_speaking = False
        if not was_said:
            return False
        self._audience.overheard(features, visitors)
        event_ids = _event_ids(features)

        def write(draft: Draft) -> None:
            self._logbook.told(draft, event_ids, people)
            self._logbook.note(draft, "said", text, step=step, told=list(features), people=people)

        self._logbook.commit(write, ends_a_wait=False)
        return True

    def _credit_recognised(self) -> None:
        """What a visitor has heard goes to the lasting id that the tracker has found for them."""
        for person, features in self._audience.take_recognised():
            current = features.intersection(self._logbook.scenario.prior.features)
            told = partial(self._logbook.told, event_ids=_event_ids(current), people=[person])
            self._logbook.commit(told)


def _event_ids(features: Iterable[str]) -> dict[str, str]:
    return {feature: secrets.token_hex(8) for feature in features}
