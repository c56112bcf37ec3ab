"""Reading a file of labelled questions, and scoring the answers to them."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from shared_files import ROOT

import trust_planner as tp


class Labelled(NamedTuple):
    site: str
    after_step: int
    turns: list[str]
    kinds: list[str]
    names: list[set[str]]
    """The answer is to be about one of each."""


class Score(NamedTuple):
    question: Labelled
    answer: object
    is_right: bool

    @property
    def is_confidently_wrong(self):
        return self.answer.answered and not self.is_right


def read_questions(path) -> Iterator[Labelled]:
    for line in path.read_text().splitlines():
        if line.startswith("["):
            site, after_step = line.strip("[]").split(", ")
        elif line and not line.startswith("#"):
            text, kinds, *names = line.split(" | ")
            slots = [set(slot.split("/")) for slot in "".join(names).split()]
            yield Labelled(site, int(after_step), text.split(" >> "), kinds.split("/"), slots)


@cache
def planned(site):
    planner = tp.Planner(tp.load_scenario(ROOT / site))
    return planner, planner.plan([], "optimal", time_limit=600)


def score(question: Labelled, time_limit=600) -> Score:
    """Right if the kind is, each labelled name was matched, and no other object was."""
    planner, plan = planned(question.site)
    conversation = tp.Conversation()
    for turn in question.turns:
        answer = planner.ask(
            plan, turn, question.after_step, conversation=conversation, time_limit=time_limit
        )
    objects = planner.scenario.problem.objects.keys() & answer.about
    has_names = all(slot.intersection(answer.about) for slot in question.names)
    has_no_others = objects <= set().union(*question.names)
    return Score(question, answer, answer.kind in question.kinds and has_names and has_no_others)
