"""What a request may choose from. Kept apart so that `--help` need not import the planner."""

import os

STRATEGIES = ("optimal", "explicable", "active", "spoken")
BACKENDS = ("auto", "counting", "symk")
DEFAULT_MEMORY_LIMIT = 3 * 2**30
THREADS = min(4, os.cpu_count() or 1)
PLAN_FORMATS = ("ipc", "plansys2")

# How the memory is divided. Growing an array takes its old and its new size for a moment.
TABLES_SHARE = 0.65
SPACE_SHARE = 0.2
SEARCH_SHARE = 0.15
