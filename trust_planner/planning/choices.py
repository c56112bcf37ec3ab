"""What a request may choose from. Kept apart so that `--help` need not import the planner."""

STRATEGIES = ("optimal", "explicable", "active")
BACKENDS = ("auto", "counting", "symk")
DEFAULT_MEMORY_LIMIT = 3 * 2**30
PLAN_FORMATS = ("ipc", "plansys2")
