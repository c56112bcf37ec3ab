"""An `.npz` table, run in an environment whose observation is the number of a state."""

from dataclasses import replace

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.files import YamlFile
from trust_planner.policies.model import Array
from trust_planner.policies.policy import Policy
from trust_planner.policies.sources import tabular
from trust_planner.policies.sources.environment import ROLLOUT_KEYS, environment_in
from trust_planner.policies.sources.function import policy_from_rows
from trust_planner.policies.sources.keys import NAMES, mapping, validated


def read(file: YamlFile, deadline: Deadline) -> Policy:
    keys = validated(file, mapping({**ROLLOUT_KEYS, "action_names": NAMES}))
    table = tabular.read(replace(file, data={}), deadline)
    with environment_in(keys).opened() as env:
        space = env.observation_space
    if getattr(space, "n", None) != len(table):
        raise file.error(
            [], f"has {len(table):,} states, which do not fit the observations, {space}."
        )
    if table.actions is not None:
        output = "action"
        values: Array | None = table.actions
    elif table.probabilities is not None:
        output = "probabilities"
        values = table.probabilities
    else:
        output = "q"
        values = table.solved(deadline)
    assert values is not None
    values = np.where(np.isnan(values), -np.inf if output == "q" else 0, values)
    values = values.reshape(len(table), -1)
    shared = dict(keys)
    if not table.scene.action_names[0].startswith("action "):
        keys.setdefault("action_names", table.scene.action_names)
    policy = policy_from_rows(
        lambda rows: values[rows[:, 0]], keys | {"output": output}, str(file.path), deadline
    )
    policy.keys = shared
    return policy
