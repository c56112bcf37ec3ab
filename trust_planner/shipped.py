"""Where the examples, configuration and launch files are, however the package was installed."""

import sys
from pathlib import Path

from trust_planner.errors import TrustPlannerError


def shipped(folder: str = "examples") -> Path:
    """Return `examples`, `config` or `launch`: a checkout's own, or the one in a prefix's share."""
    above = Path(__file__).parents
    if (above[1] / "package.xml").is_file():
        return above[1] / folder
    for prefix in above:
        if (found := prefix / "share" / "trust_planner" / folder).is_dir():
            return found
    raise TrustPlannerError(f"the package's {folder} folder is missing. Install the package again.")


def module_command(name: str) -> list[str]:
    """`python -m NAME`, but no file in the working folder can stand in for a module."""
    run = f"runpy.run_module({name!r}, run_name='__main__', alter_sys=True)"
    clean = "import sys; sys.path[:] = filter(None, sys.path)"
    return [sys.executable, "-c", f"{clean}; import runpy; {run}"]
