"""Where the examples, configuration and launch files are, however the package was installed."""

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
