"""Telling everyone there of events: waits, failures, trips to charge, and the help it needs."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import dropwhile

from trust_planner.errors import BudgetError, InputError
from trust_planner.execution.journal.history import LONG_WAIT
from trust_planner.execution.logbook import Logbook
from trust_planner.execution.mapping import Drive, Mapping, worded
from trust_planner.execution.speaker import Speaker, Words
from trust_planner.scenario.charging import charging_actions
from trust_planner.scenario.grounding.obstacles import Obstacle, what_blocks_the_goal
from trust_planner.scenario.grounding.task import ground
from trust_planner.scenario.pddl.syntax import atom_of, literals
from trust_planner.scenario.places import destination_of
from trust_planner.scenario.scenario import Scenario
from trust_planner.scenario.wording import say_condition


class EventSpeaker:
    """Without a mapping, as under PlanSys2, every event has its usual words."""

    def __init__(self, logbook: Logbook, speaker: Speaker, mapping: Mapping | None = None) -> None:
        self._logbook = logbook
        self._speaker = speaker
        self._mapping = mapping
        self._charging = charging_actions(logbook.base.domain)
        self._told_of_charging: set[str] = set()
        self._obstacle: tuple[object, Obstacle | None] = (None, None)
        """The last that was looked for, with its world."""

    def say(self, key: str, **values: str) -> bool:
        """An entry of the catalogue that names no object."""
        return self._speaker.say_event(lambda scenario: scenario.language.sentence(key, **values))

    def before_step(self, actions: Sequence[str]) -> None:
        """`actions` are what is left of the plan. Nobody is told twice of one trip to charge."""
        next_task = next(dropwhile(self._is_move, actions), "()")
        if not (self._is_move(actions[0]) and self._charges(next_task)):
            self._told_of_charging.clear()
            return
        hearers = self._logbook.audience.everyone_near(atom_of(actions[0])[1:])
        if not hearers.isdisjoint(self._told_of_charging):
            return
        if self._speaker.say_event(_entry("going_to_charge"), actions[0]):
            self._told_of_charging |= hearers

    def step_lasts(self, action: str, seconds: float) -> None:
        """For a step during which the robot stands still."""
        template = self._mapping.motion(action).waiting if self._mapping else ""
        if seconds <= LONG_WAIT or template is None:
            return
        words: Words = partial(worded, template, action)
        if not template:
            words = _entry("charging" if self._charges(action) else "waiting_for_step", action)
        self._speaker.say_event(words, action)

    def no_headway(self, action: str, seconds: float) -> None:
        template = self._mapping.motion(action).waiting if self._mapping else ""
        if seconds > LONG_WAIT and template is not None:
            words = partial(worded, template, action) if template else _entry("waiting_no_headway")
            self._speaker.say_event(words, action)

    def waiting_for_software(self, text: str) -> None:
        """Call it as `Logbook.waiting`, which gets the text."""
        if self._logbook.waiting(text, "software") > LONG_WAIT:
            self.say("waiting_for_software")

    def waiting_for_a_way(self, seconds_left: float) -> None:
        """The time that is left changes, and does not make it another sentence."""

        def words(scenario: Scenario) -> str:
            duration = scenario.language.duration(seconds_left)
            return scenario.language.sentence("waiting_for_a_way", duration=duration)

        if seconds_left > LONG_WAIT and self._speaker.say_event(words, topic="waiting_for_a_way"):
            self.ask_for_help(is_for_good=False)

    def no_way(self) -> None:
        self.say("no_way")
        self.ask_for_help(is_for_good=True)

    def still_carrying(self, things: Sequence[str], is_cancelled: bool = False) -> None:
        def words(scenario: Scenario) -> str:
            language = scenario.language
            phrases = list(dict.fromkeys(map(scenario.phrase_of, things)))
            opening = language.sentence("errand_cancelled") if is_cancelled else ""
            cargo = language.sentence("still_carrying", things=language.listed(phrases))
            return f"{opening} {cargo}".strip()

        if things:
            self._speaker.say_event(words)

    def left_route(self, action: str) -> None:
        self._speaker.say_event(_entry("left_route"), action)

    def blocking_news(self) -> str:
        """The name of the news that leaves the robot no way to its goal, if there is such."""
        obstacle = self._what_blocks()
        return self._news_about(obstacle) if obstacle else ""

    def step_failed(self, action: str, turns_back: bool = True) -> None:
        mapping = self._mapping
        if mapping is None:
            self._speaker.say_event(_entry("could_not", action), action)
            return
        does = mapping.motion(action).does

        def words(scenario: Scenario) -> str:
            news = mapping.news(action, scenario)
            if turns_back and isinstance(does, Drive) and does.origin:
                return f"{news} {scenario.language.sentence('turning_back')}"
            return news

        self._speaker.say_event(words, action)

    def ask_for_help(self, is_for_good: bool) -> None:
        """For a robot that has no way to its goal: what blocks it, and what people can do."""
        obstacle = self._what_blocks()

        def words(scenario: Scenario) -> str:
            request = scenario.language.sentence("please_help") if is_for_good else ""
            if obstacle is None:
                return request
            if template := self._help_with(obstacle):
                request = worded(template, obstacle.action, scenario)
            return f"{self._cause(obstacle, scenario)} {request}".strip()

        self._speaker.say_event(words, news=self.blocking_news())

    def _what_blocks(self) -> Obstacle | None:
        world = self._logbook.situation.world
        if self._obstacle[0] != world:
            scenario = self._logbook.scenario
            obstacles = []
            with suppress(BudgetError, InputError):
                task = ground(scenario.models, scenario.operator_cache)
                # A hall that has just been shut comes before the many that were never built.
                obstacles = what_blocks_the_goal(
                    task, world.state, lambda obstacle: bool(self._news_about(obstacle))
                )
            self._obstacle = (world, next(iter(obstacles), None))
        return self._obstacle[1]

    def _news_about(self, obstacle: Obstacle) -> str:
        """The name of the news that has brought it about, if any has."""
        atoms = {literal.atom for literal in literals(obstacle.need)} if obstacle.need else set()
        for news in self._logbook.situation.world.news:
            if any(subject in atoms for _, subject, _ in news.undoing):
                return news.name
        return ""

    def _cause(self, obstacle: Obstacle, scenario: Scenario) -> str:
        view = self._speaker.view_here()
        if name := self._news_about(obstacle):
            return view.descriptions.get(name, "")
        if obstacle.need is None or obstacle.says_little or not view.may_name(obstacle.action):
            return ""
        fact = say_condition(scenario, obstacle.need, holds=False)
        return fact and scenario.language.sentence("obstacle", fact=fact)

    def _help_with(self, obstacle: Obstacle) -> str:
        """The mapping's request fits only the facts of that action's own failure."""
        motions = self._mapping.motions if self._mapping else {}
        motion = motions.get(atom_of(obstacle.action)[0])
        if motion is None or obstacle.need is None:
            return ""
        of_failure = {atom_of(fact)[0].lower() for fact in motion.add_facts + motion.drop_facts}
        is_its_failure = any(literal.atom[0] in of_failure for literal in literals(obstacle.need))
        return motion.help if is_its_failure else ""

    def _is_move(self, action: str) -> bool:
        scenario = self._logbook.base
        if scenario.site.moves:
            return scenario.site.is_move(action)
        return bool(destination_of(scenario.domain, action))

    def _charges(self, action: str) -> bool:
        return action[1:-1].partition(" ")[0] in self._charging


def _entry(key: str, action: str = "") -> Words:
    """An entry of the catalogue, which may be about an action."""
    return lambda scenario: scenario.language.sentence(key, action=action and scenario.say(action))
