"""Where the examples are, and other people's PDDL, which is kept beside the checkout."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
INPUTS = ROOT / "test" / "inputs"
SHARED = Path(os.environ.get("TRUST_PLANNER_SHARED", ROOT.parent / "shared"))

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="other people's files are absent: set TRUST_PLANNER_SHARED"
)
