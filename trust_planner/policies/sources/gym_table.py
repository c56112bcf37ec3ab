"""A Gymnasium environment that has its own transition table, such as FrozenLake."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from trust_planner.deadline import Deadline
from trust_planner.files import YamlFile
from trust_planner.policies.agent import Agent
from trust_planner.policies.explanation import amount, points
from trust_planner.policies.model import Array, Model
from trust_planner.policies.policy import Policy, Scene, numbered_actions
from trust_planner.policies.sources.environment import (
    ENVIRONMENT_KEYS,
    EPISODE_KEYS,
    Environment,
    environment_in,
)
from trust_planner.policies.sources.keys import DISCOUNT, NAMES, POSITIVE, mapping, validated
from trust_planner.policies.sources.simulated import simulate, too_few_note
from trust_planner.policies.sources.vocabulary import vocabulary_of
from trust_planner.policies.spaces import ActionSpace, ObservationLayout

_SCHEMA = mapping(
    {
        **ENVIRONMENT_KEYS,
        **EPISODE_KEYS,
        "discount": DISCOUNT,
        "temperature": POSITIVE,
        "action_names": NAMES,
    }
)
Table = dict[int, dict[int, list[tuple[float, int, float, bool]]]]
"""For each state and action: chance, next state, reward, and whether the episode ends."""


class TableScene(Scene):
    def __init__(
        self, names: Sequence[str], environment: Environment, table: Table, columns: int | None
    ) -> None:
        super().__init__(names)
        self._environment = environment
        self._table = table
        self._columns = columns
        self.words = vocabulary_of(environment.name, len(names))

    def name(self, state: int) -> str:
        if self._columns is None:
            return super().name(state)
        return "row {}, column {}".format(*divmod(state, self._columns))

    def observation(self, state: int) -> list[int]:
        return [state]

    def doing(self, state: int, action: int) -> str:
        if self.words.describe is None:
            return super().doing(state, action)
        return f"{self.words.describe(state)}, the robot chooses {self.action_names[action]}"

    def instead(self, state: int, action: int, loss: float) -> str:
        outcomes = self._table[state][action]
        ending = sum(chance for chance, _, _, ends in outcomes if ends)
        reward = sum(chance * reward for chance, _, reward, _ in outcomes)
        effects = []
        if ending:
            effects.append(f"end the episode with a chance of {ending:.0%}")
        if reward:
            effects.append(f"{'earn' if reward > 0 else 'lose'} {amount(abs(reward))} at once")
        effects.append(f"cost it {points(loss)} in the long run")
        return f"Choosing {self.action_names[action]} would {', and '.join(effects)}"

    def frames(self, state: int, action: int) -> tuple[Array, Array] | None:
        """The picture of a state, and that of the action's likeliest outcome."""
        chances: dict[int, float] = {}
        for chance, target, _, _ in self._table[state][action]:
            chances[target] = chances.get(target, 0) + chance
        with self._environment.opened(render_mode="rgb_array") as env:
            env.reset(seed=0)
            if "rgb_array" not in env.metadata["render_modes"] or not hasattr(env.unwrapped, "s"):
                return None
            env.unwrapped.s = state
            before = np.array(env.render())
            env.unwrapped.s = max(chances, key=chances.__getitem__)
            env.unwrapped.lastaction = action
            return before, np.array(env.render())


def read(file: YamlFile, deadline: Deadline) -> Policy:
    keys = validated(file, _SCHEMA)
    environment = environment_in(keys)
    with environment.opened() as env:
        world = env.unwrapped
        spaces = env.observation_space, env.action_space
    if not isinstance(getattr(world, "P", None), dict):
        raise file.error(
            ["environment"], f"'{environment.name}' has no transition table. Name a `network`."
        )
    count = len(world.P)
    width = int(world.action_space.n)
    words = vocabulary_of(environment.name, width)
    names = keys.get("action_names") or words.actions or numbered_actions(width)
    if len(names) != width:
        raise file.error(["action_names"], f"the environment has {width} actions to name.")
    columns = getattr(world, "ncol", getattr(world, "shape", [None])[-1])
    starts = np.flatnonzero(getattr(world, "initial_state_distrib", np.ones(count)))
    model = _model(world.P, width, starts, float(keys.get("discount", 0.99)))
    q = np.nan_to_num(model.optimal_q(deadline))
    agent = Agent(
        name=environment.name,
        function=lambda rows: q[rows[:, 0]],
        output="q",
        layout=ObservationLayout.of_space(spaces[0]),
        actions=ActionSpace.of_space(spaces[1]),
    )
    outcomes = simulate(agent, keys, deadline)
    return Policy(
        scene=TableScene(list(map(str, names)), environment, world.P, columns),
        model=model,
        agent=agent,
        outcomes=outcomes,
        temperature=keys.get("temperature"),
        notes=[
            "The policy is the optimal one for the environment's own table.",
            *too_few_note(outcomes, keys),
        ],
    )


def _model(table: Table, width: int, starts: Array, discount: float) -> Model:
    """States where the agent never has to act, such as holes and the cliff, are terminal."""
    count = len(table)
    entries = [
        (state * width + action, *outcome)
        for state, actions in table.items()
        for action, outcomes in actions.items()
        for outcome in outcomes
    ]
    rows, chances, targets, rewards, ends = map(np.array, zip(*entries, strict=True))
    expected = np.bincount(rows, chances * rewards, count * width).reshape(count, width)
    goes_on = ~ends.astype(np.bool_) & (chances > 0)
    rows = rows[goes_on]
    chances = chances[goes_on].astype(np.float64)
    targets = targets[goes_on]
    moves = sparse.csr_matrix((chances, (rows // width, targets)), shape=(count, count))
    expected[np.isinf(dijkstra(moves, indices=starts, min_only=True))] = np.nan
    matrix = sparse.csr_matrix((chances, (rows, targets)), shape=(count * width, count))
    return Model(matrix, expected, discount)
