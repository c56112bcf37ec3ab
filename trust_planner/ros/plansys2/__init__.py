"""The node that takes the place of PlanSys2's planner."""

READY = "Ready for PlanSys2."
"""The line of its log that the launch file waits for."""
