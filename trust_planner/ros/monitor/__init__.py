"""The node that warns a supervisor of critical and unfamiliar states."""
