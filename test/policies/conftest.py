import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from shared_files import ROOT


@pytest.fixture(scope="session")
def recipe():
    """The literal method, which shares no code with the package."""
    return SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks" / "policies_recipe.py")))


@pytest.fixture
def npz(tmp_path):
    def write(name="table", **arrays):
        np.savez(tmp_path / f"{name}.npz", **arrays)
        return tmp_path / f"{name}.npz"

    return write


@pytest.fixture
def nav2_map(tmp_path):
    """Write pixels, top row first, and the map server's YAML for them."""

    def write(pixels, name="room", suffix="png", **keys):
        image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.uint8(pixels))
        image.save(tmp_path / f"{name}.{suffix}")
        defaults = {"resolution": 0.05, "origin": [0, 0, 0], "negate": 0}
        keys = {**defaults, "occupied_thresh": 0.65, "free_thresh": 0.196, **keys}
        lines = [f"image: {name}.{suffix}", *(f"{key}: {value}" for key, value in keys.items())]
        (tmp_path / f"{name}.yaml").write_text("\n".join(lines))
        return tmp_path / f"{name}.yaml"

    return write
