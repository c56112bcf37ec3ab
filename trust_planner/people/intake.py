"""Messages that must wait: for an earlier step, or for an answer that is being worked out."""

import sqlite3
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace

from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.people.following import EarlyStepError, Follower, NotYetError
from trust_planner.people.messages import Feedback, Letter, Observation


class Intake:
    """Call these methods inside a transaction of the follower's store."""

    def __init__(self, follower: Follower) -> None:
        self._follower, self._store = follower, follower.store
        self._early: dict[str, dict[int, list[Letter]]] = {}
        self._overdue: set[Letter] = set()
        self._dated = 0
        self.isolate: Callable[[], AbstractContextManager[None]] | None = None
        """If set, it goes around each message, and one that fails in any way is refused."""
        self._asking: dict[object, list[Letter]] = {}

    def __len__(self) -> int:
        early = (letters for steps in self._early.values() for letters in steps.values())
        return sum(map(len, early)) + sum(map(len, self._asking.values()))

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Put this around the transaction: if that fails, every letter waits where it did."""
        early = {plan_id: dict(steps) for plan_id, steps in self._early.items()}
        asking = {question: list(letters) for question, letters in self._asking.items()}
        overdue = set(self._overdue)
        try:
            yield
        except BaseException:
            self._early, self._asking, self._overdue = early, asking, overdue
            raise

    def take(self, letters: Iterable[Letter]) -> list[TrustPlannerError]:
        """Apply each letter or set it aside. Return the reasons of those that were refused."""
        refusals: list[TrustPlannerError] = []
        queue = deque(letters)
        while queue:
            letter = queue.popleft()
            message = letter.message
            try:
                with self.isolate() if self.isolate else nullcontext():
                    letter = letter if letter.time else self._with_time(letter)
                    if isinstance(message, Feedback):
                        self._follower.hear(message, letter)
                    else:
                        refusals += self._follower.see(message, letter, self._actions(message))
                if isinstance(message, Observation):
                    done = len(self._store.plans.get(message.plan_id).done)
                    for step in sorted(self._early.get(message.plan_id, ()), reverse=True):
                        if step <= done + 1:
                            queue.extendleft(reversed(self._release(message.plan_id, step)))
            except EarlyStepError:
                steps = self._early.setdefault(message.plan_id, {})
                reports = [*steps.get(message.step, ()), letter]
                steps[message.step] = [it for it in reports if not it.guessed] or [letter]
            except NotYetError as wait:
                self._asking.setdefault(wait.question, []).append(letter)
            except Exception as error:
                refusals.append(self._refusal(error))
        return refusals

    def _actions(self, seen: Observation) -> dict[int, str]:
        steps = self._early.get(seen.plan_id, {})
        return {step: letters[-1].message.action for step, letters in steps.items()}

    def _refusal(self, error: Exception) -> TrustPlannerError:
        if isinstance(error, TrustPlannerError):
            return error
        if not self.isolate or isinstance(error, sqlite3.OperationalError):
            raise error
        refusal = TrustPlannerError(f"the node failed on it: {error!r}. Please report this.")
        refusal.__cause__ = error
        return refusal

    def _with_time(self, letter: Letter) -> Letter:
        """What comes unstamped goes after all that is held of its people, or waits for them."""
        store, stamp = self._store, letter.message.stamp
        store.clock.advance(letter.reading, time.monotonic() - letter.arrived)
        moment = store.clock.time_of(stamp or letter.reading)
        self._dated += 1
        for person in () if stamp else self._people_in(letter):
            newest = max(store.log.newest_time(person), store.forgotten_at(person)[0])
            moment = max(moment, newest + self._dated)
        return replace(letter, time=moment)

    def _people_in(self, letter: Letter) -> tuple[str, ...]:
        message = letter.message
        named = (message.person,) if isinstance(message, Feedback) else message.people
        return named if any(named) else (self._store.plans.get(message.plan_id).person,)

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
            with suppress(InputError):
                if person in self._people_in(letter):
                    return True
        return False

    def has_early_steps(self) -> bool:
        return bool(self._early)

    def fill_gaps(self, patience: float) -> list[TrustPlannerError]:
        """Take missing steps as done unseen, where later ones have waited long enough."""
        refusals: list[TrustPlannerError] = []
        limit = time.monotonic() - patience
        for plan_id in self._early.keys() - self.busy_plans():
            for step, letters in sorted(self._early[plan_id].items()):
                if letters[0].guessed or letters[0] in self._overdue:
                    cause = "a step before it never came, and the plan's own does not fit there"
                    refusal = InputError(f"step {step} of plan '{plan_id}': {cause}.")
                    refusals += [refusal for it in self._release(plan_id, step) if not it.guessed]
                elif letters[0].arrived <= limit:
                    self._overdue.add(letters[0])
                    refusals += self.guess(plan_id, step - 1, letters[0].time)
                    break
        return refusals

    def guess(self, plan_id: str, last_step: int, moment: int = 0) -> list[TrustPlannerError]:
        """Take the plan's own steps, up to this one, as done unseen wherever none was reported."""
        try:
            plan = self._store.plans.get(plan_id)
        except InputError:
            return []  # its waiting steps are refused at the next round
        steps = range(len(plan.done) + 1, min(last_step, len(plan.course.moves)) + 1)
        unseen = (Letter.of(Observation(plan_id=plan_id, step=s, unseen=True)) for s in steps)
        return self.take(replace(letter, time=moment, guessed=True) for letter in unseen)

    def _release(self, plan_id: str, step: int) -> list[Letter]:
        steps = self._early.get(plan_id, {})
        letters = steps.pop(step, [])
        self._overdue.difference_update(letters)
        if not steps:
            self._early.pop(plan_id, None)
        return letters
