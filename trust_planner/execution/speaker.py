"""Saying a plan's words to those who need them, and recording that they were said."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from trust_planner.belief.learning import is_misled
from trust_planner.errors import TrustPlannerError
from trust_planner.execution.audience import Audience
from trust_planner.scenario.scenario import Scenario


class BeliefConnection(Protocol):
    """It keeps the `Audience` up to date with the node's beliefs."""

    def tell(self, features: Sequence[str], people: Sequence[str]) -> None: ...

    def refresh(self, people: Sequence[str]) -> None:
        """Fetch these people's beliefs."""


@dataclass
class Speaker:
    planner: BeliefConnection
    audience: Audience
    voice: Callable[[str], bool]
    """False if it was not said."""
    report: Callable[..., None]

    def met(self) -> list[str]:
        """Those who are there, with the belief of each newcomer fetched."""
        people = self.audience.present()
        self.planner.refresh(self.audience.strangers(people))
        return people

    def say(self, text: str, features: Sequence[str] = (), step: int = 0) -> bool:
        people = self.audience.present()
        if not (people and self.voice(text)):
            return False
        self.audience.heard(features, people)
        self.planner.tell(features, people)
        self.report("said", text, step=step, told=list(features), people=people)
        return True

    def remind(self, text: str, features: Sequence[str], step: int = 0) -> bool:
        """Say a plan's words, if they tell somebody there a feature that they have not heard."""
        return self.audience.would_learn(features) and self.say(text, features, step)

    def correct(self, scenario: Scenario, planned: Sequence[str] = ()) -> None:
        """A plan that was cut short can mislead too, so look at the errand as a whole."""
        with suppress(TrustPlannerError):  # then the last announced beliefs have to do
            self.planner.refresh(self.audience.present())
        for feature in scenario.features:
            name = feature.name
            if name in planned or any(is_misled(*it) for it in self.audience.changes(name)):
                self.say(feature.description, [name])
