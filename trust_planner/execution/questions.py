"""Answering for a robot at work. Any thread may ask, and none holds up the robot's own."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.execution.audience import is_visitor_id
from trust_planner.execution.journal.entries import append_entry
from trust_planner.execution.journal.errands import ErrandRecord, absent_objects
from trust_planner.execution.journal.file import JournalError
from trust_planner.execution.journal.history import LONG_WAIT, JournalHistory, reading
from trust_planner.execution.logbook import Logbook
from trust_planner.execution.mapping import Mapping, worded
from trust_planner.execution.progress import Progress
from trust_planner.execution.queue_answers import why_not_first
from trust_planner.execution.situation import Situation
from trust_planner.people.messages import Feedback, asked_and_told, check_name
from trust_planner.questions.answer import Answer
from trust_planner.questions.ask import ANSWER_SECONDS, ask, is_question
from trust_planner.questions.conversation import Conversation, Conversations
from trust_planner.questions.foils import Foil, FoilRequest
from trust_planner.questions.snapshot import Course, Errand, Period, Snapshot, Wait
from trust_planner.scenario.errand_kinds import ErrandObject
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.privacy import View, view_for
from trust_planner.scenario.scenario import Scenario
from trust_planner.service.requests import RecordRequest
from trust_planner.world.world import World

_BLOCKED = ("no_way", "retry", "failed")
_LAST_FAILURE_SECONDS = 3600.0
_CACHED_SCENARIOS = 4


@dataclass(kw_only=True)
class QuestionDesk:
    logbook: Logbook
    find_foil: Callable[[World, FoilRequest, Deadline], Foil]
    """Searches in another process. Raises BusyError if that cannot be done now."""
    voice: Callable[[str], bool]
    strategy: str = "spoken"
    mapping: Mapping | None = None
    seconds_without_headway: Callable[[], float] = float
    wake_word: str = ""
    _conversations: Conversations = field(default_factory=Conversations)

    def ask(
        self,
        question: str,
        person: str = "",
        is_visitor: bool = False,
        conversation: str = "",
        time_limit: float = ANSWER_SECONDS,
    ) -> Answer:
        """Without a person it is the operator who asks, from whom nothing is hidden."""
        check_name(person, "person")
        check_name(conversation, "conversation")
        is_visitor = is_visitor or is_visitor_id(person)
        is_staff = not is_visitor and (
            not person or self.logbook.audience.is_staff(person, self.logbook.base.site)
        )
        post = self.logbook.base.site.posts.get(person)
        last = self._conversations.of((person, conversation), not is_staff)
        situation = self.logbook.situation
        view = self._view(situation, is_staff)
        answer = self._answer(
            question, situation, view, last, post.sees if post else (), time_limit
        )
        askers = [person] if person and not is_visitor else []
        self._record(answer, situation, askers, askers)
        return answer

    def overhear(self, words: str) -> Answer | None:
        """Answer aloud, to whoever is there. What is no question to the robot is let pass."""
        logbook = self.logbook
        audience = logbook.audience
        situation = logbook.situation
        words = self._addressed(words)
        people = audience.near([situation.place])
        is_staff = audience.are_only_staff(people, logbook.base.site)
        view = self._view(situation, is_staff)
        if not (words and is_question(words, view)):
            return None
        everyone = frozenset([*people, *audience.visitors()])
        last = self._conversations.of(everyone, not is_staff)
        answer = self._answer(words, situation, view, last, [situation.place], ANSWER_SECONDS)
        hearers = audience.near([logbook.situation.place])
        if is_staff and not audience.are_only_staff(hearers, logbook.base.site):
            return self.overhear(f"{self.wake_word} {words}")  # a stranger has come meanwhile
        if not self.voice(answer.answer):
            self._record(answer, situation, [], [])
            return answer
        audience.overheard(answer.features, audience.visitors())
        said = Progress(
            kind="said",
            text=answer.answer,
            place=situation.place,
            floor=logbook.floors.get(situation.place, ""),
            plan_id=situation.plan_id,
            errands=[errand.id for errand in logbook.errands.active()],
            people=hearers,
            told=answer.features,
            world=situation.world,
        )
        # Of several who are there, nobody knows which has asked.
        self._record(answer, situation, people if len(everyone) == 1 else [], hearers, said)
        return answer

    def _addressed(self, words: str) -> str:
        """Without the wake word. Empty if that is needed, and is not there."""
        if not self.wake_word:
            return words.strip()
        rest, count = re.subn(rf"(?<!\w){re.escape(self.wake_word)}(?!\w)", " ", words, flags=re.I)
        return rest.strip() if count else ""

    def _view(self, situation: Situation, is_staff: bool) -> View:
        places = frozenset(self.mapping.places if self.mapping else ())
        scenario = situation.world.scenario(self.logbook.base)
        absent = absent_objects(scenario, self.logbook.errands.listed())
        return view_for(_with_objects(scenario, absent), is_staff, places)

    def _answer(
        self,
        question: str,
        situation: Situation,
        view: View,
        conversation: Conversation,
        at: Sequence[str],
        time_limit: float,
    ) -> Answer:
        logbook = self.logbook
        world = situation.world
        deadline = Deadline(time_limit)
        errands = logbook.errands.listed()
        make_course = partial(self._course, deadline=deadline)
        with reading(logbook.journal) as query:
            history = JournalHistory(query, make_course, list(view.scenario.problem.objects))
            rest = self._rest_of_plan(situation, history, errands)
            course = None
            if rest:
                with suppress(InputError):  # the world has changed, and a new plan is on its way
                    course = make_course(world, rest)
            step = situation.step
            snapshot = Snapshot(
                scenario=world.scenario(logbook.base),
                state=world.state,
                course=course,
                history=history,
                search=partial(self._search, world, deadline),
                errands=[self._errand(each, errands, history, view) for each in errands],
                wait=self._wait(
                    situation, view, history, errands, course is None and bool(rest), course
                ),
                step_seconds=logbook.journal.now() - step.began if step else 0.0,
                now=time.time(),
            )
            return ask(question, snapshot, view, conversation, at)

    def _errand(
        self,
        errand: ErrandRecord,
        errands: Sequence[ErrandRecord],
        history: JournalHistory,
        view: View,
    ) -> Errand:
        is_queued = errand.status == "queued"
        turn = why_not_first(errand, errands, view, self.logbook.journal.now()) if is_queued else ""
        return Errand(history.names_in(errand.goal), errand.status, turn)

    def _search(self, world: World, deadline: Deadline, request: FoilRequest) -> Foil:
        return self.find_foil(world, request, deadline)

    def _course(self, world: World, actions: Sequence[str], deadline: Deadline) -> Course:
        """Raises InputError unless the actions lead to the goal in that world."""
        course = Course(
            scenario=world.scenario(self.logbook.base),
            start=world.state,
            actions=tuple(actions),
            search=partial(self._search, world, deadline),
            strategy=self.strategy,
            goal=world.goal,
        )
        course.check()
        return course

    def _rest_of_plan(
        self, situation: Situation, history: JournalHistory, errands: Sequence[ErrandRecord]
    ) -> list[str]:
        """Empty unless the last plan is for just the errands that are under way."""
        plan = history.plan_under_way(situation.plan_id)
        if plan is None or (situation.step and situation.step.outcome == "failed"):
            return []
        actions, planned_for = plan
        active = {each.id for each in errands if each.status == "active" and not each.is_cancelled}
        return actions[situation.steps_done :] if active == set(planned_for) else []

    def _wait(
        self,
        situation: Situation,
        view: View,
        history: JournalHistory,
        errands: Sequence[ErrandRecord],
        is_plan_stale: bool,
        course: Course | None,
    ) -> Wait | None:
        step = situation.step
        active = [errand for errand in errands if errand.status == "active"]
        if waiting := self.logbook.current_wait():
            wait = Wait(*waiting)
        elif step and step.outcome == "failed":
            wait = Wait("failed")
        elif step and (seconds := self.seconds_without_headway()) > LONG_WAIT:
            wait = Wait("no_headway", seconds)
        elif active and all(errand.is_cancelled for errand in active):
            wait = Wait("cancelled")
        elif is_plan_stale or (course is None and (active or step)):
            wait = Wait("planning")
        else:
            return None
        return (
            self._with_obstacle(wait, situation, view, history) if wait.cause in _BLOCKED else wait
        )

    def _with_obstacle(
        self, wait: Wait, situation: Situation, view: View, history: JournalHistory
    ) -> Wait:
        """The latest news that still holds, and the call for help of the step that found it."""
        current = {news.sentence for news in situation.world.news}
        troubles = history.troubles(Period("", time.time() - _LAST_FAILURE_SECONDS))
        cause = next((trouble for trouble in troubles if trouble.news in current), None)
        if cause is None or not view.may_tell_news(cause.news_name, cause.news):
            return wait
        motions = self.mapping.motions if self.mapping else {}
        motion = motions.get(atom_of(cause.action)[0]) if cause.action else None
        is_needed = motion and motion.help and wait.cause == "no_way"
        request = worded(motion.help, cause.action, view.scenario) if motion and is_needed else ""
        return wait._replace(explanation=cause.news, request=request)

    def _record(
        self,
        answer: Answer,
        situation: Situation,
        askers: Sequence[str],
        hearers: Sequence[str],
        said: Progress | None = None,
    ) -> None:
        """The question goes in a report of its own, so that nothing ties it to a person."""
        logbook = self.logbook
        # News that has become false since a past plan is no feature any more.
        current = situation.world.scenario(logbook.base).prior.features
        features = [name for name in answer.features if name in current]
        feedback: list[Feedback] = []
        for person in hearers:
            events = asked_and_told(features, person=person, scenario=logbook.base.name)
            feedback += (
                each.checked() for each in events if person in askers or each.kind == "told"
            )
        reports = (
            [RecordRequest(feedback=tuple(feedback), world=situation.world)] if feedback else []
        )
        if answer.open_question:
            reports.append(RecordRequest(questions=(answer.open_question,)))
        logbook.audience.heard(features, hearers)
        # With a full disk the answer is still worth giving.
        with suppress(JournalError), logbook.journal.transaction():
            for report in reports:
                logbook.outbox.add(report)
            append_entry(logbook.journal, Progress(kind="asked", text=answer.kind))
            if said:
                append_entry(logbook.journal, said)
        if said:
            chances = logbook.audience.mean_chances(hearers)
            logbook.reporter.report(
                replace(said, features=list(chances), knows=list(chances.values()))
            )


@lru_cache(_CACHED_SCENARIOS)
def _with_objects(scenario: Scenario, objects: tuple[ErrandObject, ...]) -> Scenario:
    """The same scenario each time, so that what is worked out for it is kept."""
    return scenario.with_objects(objects)
