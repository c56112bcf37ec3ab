"""A policy's critical states, or random ones, and then a quiz on states that nobody was shown."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from typing import Any

import numpy as np

from trust_planner.console.responder import Responder
from trust_planner.console.studies.design import QUIZ, Option, Question, Study
from trust_planner.console.studies.material import Material, Page
from trust_planner.deadline import Deadline
from trust_planner.people.answer_table import StudyAnswer
from trust_planner.policies.behaviour import behaviour_of
from trust_planner.policies.examples import example_of
from trust_planner.policies.explain import explain_policy
from trust_planner.policies.explanation import Example
from trust_planner.policies.load import load_policy
from trust_planner.policies.policy import Policy
from trust_planner.policies.sources.observations import ObservationScene
from trust_planner.reports.policy_pictures import state_png
from trust_planner.reports.route_map import RouteMap

DEFAULT_COUNT = 5
_MOST_READINGS = 12
_CANDIDATES = 2000  # states that are tried for the quiz


def policy_materials(study: Study) -> dict[str, Material]:
    conditions = study.conditions
    files = {name: keys.get("policy", study.text("policy")) for name, keys in conditions.items()}
    most = max(int(keys.get("count", DEFAULT_COUNT)) for keys in conditions.values())
    loaded = {file: _PolicyStates(study, file, most) for file in dict.fromkeys(files.values())}
    return {
        name: PolicyMaterial(study, loaded[files[name]], keys) for name, keys in conditions.items()
    }


class _PolicyStates:
    """A policy's states, by their row in its behaviour."""

    def __init__(self, study: Study, file: str, most: int) -> None:
        policy = load_policy(study.path(file))
        if not isinstance(policy, Policy):
            raise study.file.error(["policy"], f"{file} is a scenario. Give it as `scenario`.")
        if policy.outcomes:  # the examples must not depend on how many episodes there is time for
            policy = replace(policy, outcomes=replace(policy.outcomes, is_open_ended=False))
        self.policy = policy
        self.behaviour = behaviour_of(policy, Deadline())
        shown = [example.index for example in explain_policy(policy, most, estimate=False)]
        self.critical: list[int] = np.searchsorted(self.behaviour.states, shown).tolist()
        self.picture = lru_cache(256)(self._picture)
        count = int(study.file.data.get(QUIZ, 0))
        rows = range(len(self.behaviour.states))
        drawn = random.Random(0).sample(rows, min(len(rows), _CANDIDATES)) if count else []
        usable = (row for row in drawn if row not in self.critical and self._has_wrong_answer(row))
        self.quiz = list(islice(usable, count))
        if len(self.quiz) < count or len(rows) < count + most:
            raise study.file.error(
                [QUIZ],
                f"{file} has too few states with a choice of named actions for {most} examples "
                f"and a quiz of {count}. Ask for fewer.",
            )

    def example(self, row: int) -> Example:
        return example_of(self.policy, self.behaviour, row, 0, 1)

    def readings(self, row: int) -> str:
        """What the policy goes by and a still picture cannot show, such as a speed."""
        scene = self.policy.scene
        if not isinstance(scene, ObservationScene) or scene.observation_names is None:
            return ""
        values = np.ravel(self.example(row).observation or []).tolist()
        if len(values) > _MOST_READINGS:
            return ""
        pairs = zip(scene.observation_names, values, strict=True)
        return f"It senses: {', '.join(f'{name} {value:+.2g}' for name, value in pairs)}.\n\n"

    def options(self, row: int) -> tuple[Option, ...]:
        """An action is right if the policy takes it, or is just as likely to."""
        example = self.example(row)
        chances = example.action_probabilities
        values = example.action_values or example.action_probabilities
        return tuple(
            Option(name, name, float(name == example.action or chance > max(chances) - 1e-9))
            for name, chance, value in zip(example.action_names, chances, values, strict=False)
            if value is not None
        )

    def _has_wrong_answer(self, row: int) -> bool:
        return any(not option.score for option in self.options(row))

    def _picture(self, row: int, answered: bool) -> bytes:
        return state_png(self.policy, self.example(row), answered)


class PolicyMaterial:
    start: RouteMap | None = None
    last_words: Sequence[str] = ()

    def __init__(self, study: Study, states: _PolicyStates, keys: dict[str, Any]) -> None:
        self._study = study
        self._states = states
        self._is_random = keys["examples"] == "random"
        # A control shows as many as there are critical states, which may be fewer than asked for.
        self._critical = states.critical[: int(keys.get("count", DEFAULT_COUNT))]
        self.outline: object = self._is_random, self._critical, states.quiz

    def pages(self, person: str) -> list[Page]:
        """Each participant has their own draw, so that no lucky one stands for all of chance."""
        states = self._states
        rng = random.Random(person)
        rows = self._critical
        if self._is_random:
            drawn = rng.sample(range(len(states.behaviour.states)), len(rows) + len(states.quiz))
            rows = [row for row in drawn if row not in states.quiz][: len(rows)]
        quiz = rng.sample(states.quiz, len(states.quiz))
        return [
            *(
                self._example(row, f"Example {number} of {len(rows)}")
                for number, row in enumerate(rows, 1)
            ),
            *(
                self._quiz(row, f"Quiz {number} of {len(quiz)}")
                for number, row in enumerate(quiz, 1)
            ),
        ]

    def record(self, responder: Responder, answers: Sequence[StudyAnswer]) -> None:
        """A policy has no features, so there are no events."""

    def _example(self, row: int, heading: str) -> Page:
        states = self._states
        scene = self._states.policy.scene
        state = int(states.behaviour.states[row])
        action = int(states.behaviour.actions[row])
        return Page(
            "example",
            heading,
            text=f"{states.readings(row)}Here the robot chooses: {scene.words_for(state, action)}.",
            shown=scene.name(state),
            questions=self._study.after_each,
            picture=partial(states.picture, row, True),
            alt=scene.doing(state, action),
        )

    def _quiz(self, row: int, heading: str) -> Page:
        states = self._states
        name = states.policy.scene.name(int(states.behaviour.states[row]))
        return Page(
            QUIZ,
            heading,
            text=states.readings(row),
            shown=name,
            questions=[Question(QUIZ, QUIZ, "What will it do here?", states.options(row))],
            picture=partial(states.picture, row, False),
            alt=f"The robot in {name}",
        )
