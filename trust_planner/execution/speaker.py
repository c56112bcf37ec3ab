"""Saying a plan's words to those who need them, and recording that they were said."""

import secrets
from collections.abc import Callable, Sequence

from trust_planner.belief.learning import is_misled
from trust_planner.execution.logbook import PROMPT_SECONDS, Draft, Logbook
from trust_planner.planning.plan import Plan, Step


class Speaker:
    def __init__(self, logbook: Logbook, voice: Callable[[str], bool]) -> None:
        """`voice` says a text, and returns whether it was said."""
        self._logbook = logbook
        self._audience = logbook.audience
        self._voice = voice

    def meet(self) -> list[str]:
        """Those who are there, with the belief of each newcomer fetched."""
        people = self._audience.present()
        self._logbook.planner.fetch_beliefs(self._audience.strangers(people))
        return people

    def say(self, text: str, features: Sequence[str] = (), step: int = 0) -> bool:
        people = self._audience.present()
        if not (people and self._voice(text)):
            return False
        event_ids = {feature: secrets.token_hex(8) for feature in features}

        def write(draft: Draft) -> None:
            self._logbook.told(draft, event_ids, people)
            self._logbook.note(draft, "said", text, step=step, told=list(features), people=people)

        self._logbook.commit(write)
        return True

    def say_statements(self, plan: Plan) -> None:
        self._say_if_useful(" ".join(plan.statements), plan.statement_features, 0)

    def say_reason(self, step: Step) -> bool:
        number = self._logbook.situation.steps_done + 1
        return self._say_if_useful(step.reason, step.reason_features, number)

    def say_corrections(self, planned: Sequence[str] = ()) -> None:
        """A plan that was cut short can mislead too, so look at the errand as a whole."""
        self._logbook.planner.flush(PROMPT_SECONDS)
        self._logbook.planner.fetch_beliefs(self._audience.present())
        for feature in self._logbook.scenario.features:
            changes = self._audience.changes(feature.name)
            if feature.name in planned or any(is_misled(*change) for change in changes):
                self.say(feature.description, [feature.name])

    def _say_if_useful(self, text: str, features: Sequence[str], step: int) -> bool:
        """If somebody there has not heard it, and no news in it has become false since the plan."""
        is_true = set(features) <= set(self._logbook.scenario.prior.features)
        return is_true and self._audience.would_learn(features) and self.say(text, features, step)
