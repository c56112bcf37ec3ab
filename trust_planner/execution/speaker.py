"""Saying a plan's words to those who need them, and recording that they were said."""

import secrets
from collections.abc import Callable, Iterable, Sequence

from trust_planner.belief.learning import is_misled
from trust_planner.execution.logbook import PROMPT_SECONDS, Draft, Logbook
from trust_planner.planning.plan import Plan, Step
from trust_planner.scenario.privacy import View, mentions_any, view_for
from trust_planner.scenario.scenario import Scenario


class Speaker:
    def __init__(
        self, logbook: Logbook, voice: Callable[[str], bool], places: Iterable[str] = ()
    ) -> None:
        """`voice` says a text, and returns whether it was said. Anyone may hear of `places`."""
        self._logbook = logbook
        self._audience = logbook.audience
        self._voice = voice
        self._places = frozenset(places)

    def meet(self) -> list[str]:
        """Those who are there, with the belief of each newcomer fetched."""
        people = self._audience.present()
        self._logbook.planner.fetch_beliefs(self._audience.strangers(people))
        return people

    def view(self, people: Sequence[str]) -> View:
        """What all of these may hear, and any visitor beside them."""
        scenario = self._logbook.scenario
        are_staff = all(
            scenario.site.is_staff(person) or self._audience.is_named(person) for person in people
        )
        only_staff = bool(people) and are_staff and not self._audience.has_visitors()
        return view_for(scenario, only_staff, self._places)

    def say(self, text: str) -> None:
        """A sentence that names nothing, to those who see the robot's place."""
        self._say(text, (), 0, self._near())

    def say_about(self, action: str, words: Callable[[Scenario], str], step: int = 0) -> None:
        """To those who see the action. `words` gets the scenario with the phrases for them."""
        people = self._audience.watchers_of(action)
        self._say(words(self.view(people).scenario), (), step, people)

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

    def _near(self) -> list[str]:
        return self._audience.near([self._logbook.situation.place])

    def _names_nothing_hidden(self, step: Step, view: View) -> bool:
        """The node words a reason for staff, unless it knows that a stranger's post sees it."""
        phrases = self._logbook.scenario.phrases
        hidden = (phrases.get(name, name) for name in view.hidden_objects)
        openings = step.reason
        for feature in step.reason_features:
            openings = openings.replace(view.descriptions[feature], "")
        return not mentions_any(openings, hidden)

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
        # A visitor is told what has happened, but no feature unasked.
        has_hearers = bool(people) or (not features and self._audience.has_visitors())
        if not (has_hearers and self._voice(text)):
            return False
        event_ids = {feature: secrets.token_hex(8) for feature in features}

        def write(draft: Draft) -> None:
            self._logbook.told(draft, event_ids, people)
            self._logbook.note(draft, "said", text, step=step, told=list(features), people=people)

        self._logbook.commit(write)
        return True
