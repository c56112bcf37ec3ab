"""Finding the programs of other ROS packages, where those are installed."""

from pathlib import Path

from ament_index_python import PackageNotFoundError, get_package_prefix


def program(package, name):
    """Its path, or nothing."""
    try:
        path = Path(get_package_prefix(package), "lib", package, name)
    except (PackageNotFoundError, OSError):
        return ""
    return str(path) if path.exists() else ""
