"""Messages that must wait: for an earlier step, or for an answer that is being worked out."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.people.following import EarlyStepError, Follower, NotYetError
from trust_planner.people.messages import Feedback, Observation


@dataclass(eq=False)
class Letter:
    message: Feedback | Observation
    since: float = field(default_factory=time.monotonic)
    guessed: bool = False
    """It stands in for a step that was never reported."""
    overdue: bool = False
    """The steps before it have been guessed."""


class Intake:
    """Call these methods inside a transaction of the follower's store."""

    def __init__(self, follower: Follower) -> None:
        self._follower = follower
        self._early: dict[str, dict[int, Letter]] = {}
        self._asking: dict[object, list[Letter]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._early.values())) + sum(map(len, self._asking.values()))

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Put this around the transaction: if that fails, every letter waits where it did."""
        early = {plan_id: dict(steps) for plan_id, steps in self._early.items()}
        asking = {question: list(letters) for question, letters in self._asking.items()}
        try:
            yield
        except BaseException:
            self._early, self._asking = early, asking
            raise

    def take(self, letters: Iterable[Letter]) -> list[TrustPlannerError]:
        """Apply each letter or set it aside. Return the reasons of those that were refused."""
        refusals: list[TrustPlannerError] = []
        queue = deque(letters)
        while queue:
            letter = queue.popleft()
            message = letter.message
            try:
                if isinstance(message, Feedback):
                    self._follower.hear(message)
                else:
                    refusals += self._follower.see(message)
                    queue.extendleft(self._release(message.plan_id, message.step + 1))
            except EarlyStepError:
                steps = self._early.setdefault(message.plan_id, {})
                if message.step not in steps or steps[message.step].guessed:
                    steps[message.step] = letter
            except NotYetError as wait:
                self._asking.setdefault(wait.question, []).append(letter)
            except TrustPlannerError as error:
                refusals.append(error)
        return refusals

    def answered(self, question: object) -> list[Letter]:
        """Hand back the letters that waited for this question."""
        return self._asking.pop(question, [])

    def busy_plans(self) -> set[str]:
        """The plans with a step that has come, and only waits for an answer."""
        letters = (letter.message for letters in self._asking.values() for letter in letters)
        return {message.plan_id for message in letters if isinstance(message, Observation)}

    def is_asking(self) -> bool:
        return bool(self._asking)

    def is_asking_about(self, person: str) -> bool:
        """Whether an event of this person has come, and only waits for an answer."""
        for letter in (letter for letters in self._asking.values() for letter in letters):
            message = letter.message
            named = (message.person,) if isinstance(message, Feedback) else message.people
            with suppress(InputError):
                plans = self._follower.store.plans
                if person in (named if any(named) else (plans.get(message.plan_id).person,)):
                    return True
        return False

    def has_early_steps(self) -> bool:
        return bool(self._early)

    def fill_gaps(self, patience: float) -> list[TrustPlannerError]:
        """Take missing steps as done unseen, where later ones have waited long enough."""
        refusals: list[TrustPlannerError] = []
        limit = time.monotonic() - patience
        for plan_id in self._early.keys() - self.busy_plans():
            for step, letter in sorted(self._early[plan_id].items()):
                if letter.overdue:
                    self._release(plan_id, step)
                    if not letter.guessed:
                        cause = "a step before it never came, and the plan's own does not fit there"
                        refusals.append(InputError(f"step {step} of plan '{plan_id}': {cause}."))
                elif letter.since <= limit:
                    letter.overdue = True
                    refusals += self.guess(plan_id, step - 1, letter.message.stamp)
                    break
        return refusals

    def guess(self, plan_id: str, last_step: int, stamp: int) -> list[TrustPlannerError]:
        """Take the plan's own steps, up to this one, as done unseen wherever none was reported."""
        try:
            plan = self._follower.store.plans.get(plan_id)
        except InputError:
            return []  # its waiting steps are refused at the next round
        steps = range(len(plan.done) + 1, min(last_step, len(plan.course.moves)) + 1)
        unseen = (Observation(plan_id=plan_id, step=s, unseen=True, stamp=stamp) for s in steps)
        return self.take(Letter(message, guessed=True, overdue=True) for message in unseen)

    def forget(self, person: str) -> None:
        """Take a person out of every waiting letter. Those about their plans die with these."""
        for question, letters in self._asking.items():
            self._asking[question] = list(self.without(person, letters))
        for plan_id, steps in list(self._early.items()):
            kept = self.without(person, steps.values())
            self._early[plan_id] = {letter.message.step: letter for letter in kept}
            if not self._early[plan_id]:
                del self._early[plan_id]

    def without(self, person: str, letters: Iterable[Letter]) -> Iterator[Letter]:
        for letter in letters:
            message = letter.message
            if isinstance(message, Feedback):
                if message.person == person:
                    continue
            elif person in message.people:
                others = tuple(name for name in message.people if name != person)
                letter.message = replace(
                    message, people=others, unseen=message.unseen or not others
                )
            yield letter

    def _release(self, plan_id: str, step: int) -> list[Letter]:
        steps = self._early.get(plan_id, {})
        letter = steps.pop(step, None)
        if not steps:
            self._early.pop(plan_id, None)
        return [letter] if letter else []
