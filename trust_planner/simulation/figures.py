"""What a shift was like for the people in the building."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from trust_planner.belief.belief import Belief
from trust_planner.belief.mind import Mind
from trust_planner.execution.progress import Progress
from trust_planner.planning.scoring.reasons import SURPRISING
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.privacy import mentions_any, public_view
from trust_planner.scenario.scenario import Scenario
from trust_planner.simulation.recording import Moment
from trust_planner.simulation.sight import WorldView

HOUR = 3600.0
_SENTENCE_END = re.compile(r"[.?!](?:\s|$)")


@dataclass
class Figures:
    seconds: float = 0.0
    errands: int = 0
    """Those that have ended."""
    steps: int = 0
    failed_steps: int = 0
    first_hour_sentences: int = 0
    """Of reasons, as are the later ones."""
    later_sentences: int = 0
    events: int = 0
    most_words: int = 0
    said_to_visitors: int = 0
    leaks: int = 0
    """Utterances with a private name or feature, which a visitor heard."""
    seen_moves: int = 0
    surprise: float = 0.0
    """Σ (1 − expectedness), over the moves that a post saw."""
    surprising_moves: int = 0
    failures: list[str] = field(default_factory=list)
    """How each errand that was not done has ended."""

    @property
    def later_sentences_an_hour(self) -> float | None:
        return self.later_sentences / (self.seconds / HOUR - 1) if self.seconds > HOUR else None


class Tally:
    """Its posts are simulated apart from the robot's own beliefs, from what they see and hear."""

    def __init__(self, scenario: Scenario, places: frozenset[str]) -> None:
        self.figures = Figures()
        self._view = WorldView(scenario)
        self._places = places
        self._minds = {
            post: Mind(prior.parts) for post, prior in scenario.learning.post_priors.items()
        }

    def add(self, moment: Moment) -> None:
        progress = moment.progress
        figures = self.figures
        figures.seconds = moment.seconds
        self._view.follow(progress)
        if progress.kind == "said":
            self._count_words(moment)
            self._tell(progress, progress.people, progress.told)
        elif progress.kind == "done":
            figures.steps += 1
            self._watch(progress)
        elif progress.kind == "failed":
            figures.failed_steps += 1
            self._tell(progress, self._posts_seeing(progress), [progress.news_name])
        elif progress.kind == "ended":
            figures.errands += 1
            if not progress.text.endswith("is done."):
                figures.failures.append(progress.text)

    def _count_words(self, moment: Moment) -> None:
        progress = moment.progress
        figures = self.figures
        figures.most_words = max(figures.most_words, len(progress.text.split()))
        sentences = len(_SENTENCE_END.findall(progress.text)) or 1
        if not progress.told:
            figures.events += 1
        elif moment.seconds < HOUR:
            figures.first_hour_sentences += sentences
        else:
            figures.later_sentences += sentences
        if moment.has_visitor:
            scenario = self._view.scenario(progress)
            public = public_view(scenario, self._places)
            names_too_much = mentions_any(progress.text, scenario, public.hidden_objects)
            figures.said_to_visitors += 1
            figures.leaks += names_too_much or not public.may_tell(progress.told)

    def _tell(self, progress: Progress, hearers: Sequence[str], features: Sequence[str]) -> None:
        scenario = self._view.scenario(progress)
        told = [name for name in features if name in scenario.prior.features]
        for post in self._minds.keys() & hearers:
            self._learn(post, scenario.learning.told(self._belief(post, scenario), told))

    def _watch(self, step: Progress) -> None:
        posts = self._posts_seeing(step)
        expectations = self._view.expectations(step) if posts else None
        if expectations is None:
            return
        scenario = self._view.scenario(step)
        sight = expectations.sight(step.action)
        beliefs = {post: self._belief(post, scenario) for post in posts}
        expectedness = fmean(belief.mean(sight.likelihood) for belief in beliefs.values())
        self.figures.seen_moves += 1
        self.figures.surprise += 1 - expectedness
        self.figures.surprising_moves += expectedness < SURPRISING
        for post, belief in beliefs.items():
            self._learn(post, scenario.learning.watched(belief, sight))

    def _posts_seeing(self, step: Progress) -> list[str]:
        return self._view.base.site.posts_seeing(atom_of(step.action)[1:]) if step.action else []

    def _belief(self, post: str, scenario: Scenario) -> Belief:
        return self._minds[post].belief(scenario.learning.for_person(post).prior)

    def _learn(self, post: str, belief: Belief) -> None:
        self._minds[post] = Mind(belief.parts)
