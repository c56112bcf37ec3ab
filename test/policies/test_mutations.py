"""A damaged file gives a result or our own error, never another exception."""

import json
import re
import shutil

import numpy as np
import pytest
from shared_files import EXAMPLES

from trust_planner import TrustPlannerError, explain_policy, load_policy

ROUNDS = 120
WORDS = ["", "0", "-1", "1e99", "1e-99", ".nan", ".inf", "[]", "{}", "null", "true", "x", '"\\0"']


def damaged(data, is_text, rng):
    if is_text and rng.random() < 0.7:
        words = list(re.finditer(rb"[\w.-]+", data))
        word = words[rng.integers(len(words))]
        return data[: word.start()] + str(rng.choice(WORDS)).encode() + data[word.end() :]
    place = rng.integers(min(len(data), rng.choice([200, len(data)])))
    return data[:place] + rng.bytes(rng.integers(3)) + data[place + rng.choice([1, 2, len(data)]) :]


def is_refused(path):
    try:
        json.dumps(explain_policy(load_policy(path), budget=2).to_json(), allow_nan=False)
    except TrustPlannerError:
        return True
    return False


@pytest.mark.parametrize(
    "name", ["worlds.yaml", "floor.yaml", "room.yaml", "room.png", "mask.pgm", "table.npz"]
)
def test_damaged_files(name, tmp_path, nav2_map, npz):
    shutil.copy(EXAMPLES / "grids" / "worlds.yaml", tmp_path)
    nav2_map(np.pad(np.full((24, 30), 254), 2), mode="trinary")
    nav2_map(np.full((4, 4), 200), "mask", "pgm")
    (tmp_path / "floor.yaml").write_text(
        "map: room.yaml\nkeepout: mask.yaml\ngoals: [[0.8, 0.7]]\nrobot_radius: 0.2\nslip: 0.1\n"
        "collision_penalty: 20\ncell_size: 0.1\n"
    )
    npz(q=np.eye(3), state_names=list("abc"))
    file = tmp_path / name
    source = file if name in ("worlds.yaml", "table.npz") else tmp_path / "floor.yaml"
    assert not is_refused(source)
    rng = np.random.default_rng(0)
    original = file.read_bytes()
    refusals = 0
    for _ in range(ROUNDS):
        file.write_bytes(damaged(original, name.endswith(".yaml"), rng))
        refusals += is_refused(source)
    assert refusals > 0


def test_arrays_of_wrong_kinds(npz):
    rng = np.random.default_rng(0)
    sound = {
        "q": rng.normal(size=(4, 2)),
        "probabilities": rng.dirichlet([1, 1], 4),
        "actions": np.zeros(4),
        "transitions": rng.dirichlet(np.ones(4), (2, 4)),
        "rewards": rng.normal(size=(4, 2)),
        "discount": np.array(0.9),
        "observations": rng.normal(size=(4, 8)),
        "features": rng.normal(size=(4, 2)),
        "terminal": np.arange(4) == 3,
        "state_names": np.arange(4),
    }
    changes = [
        *(np.transpose, np.ravel, np.zeros_like, np.ones_like, np.atleast_3d, np.float16),
        *(
            lambda array, kind=kind: array.astype(kind)
            for kind in (str, bytes, complex, bool, ">f4")
        ),
        *(
            lambda array, value=value: np.where(rng.random(array.shape) < 0.4, value, array)
            for value in (np.nan, -np.inf, -1)
        ),
        *(
            lambda array: array.ravel()[:0],
            lambda array: array.ravel()[0],
            lambda array: array * 1e99,
            lambda array: array * 1e-99,
        ),
    ]
    outcomes = set()
    for _ in range(3 * ROUNDS):
        arrays = {name: array for name, array in sound.items() if rng.random() < 0.7}
        name = rng.choice(list(arrays))
        arrays[name] = changes[rng.integers(len(changes))](arrays[name])
        outcomes.add(is_refused(npz(**arrays)))
    assert outcomes == {False, True}
