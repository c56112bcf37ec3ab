"""`python -m trust_planner` is the command `trust-planner`."""

import sys

from trust_planner.cli.main import command

if __name__ == "__main__":
    sys.exit(command())
