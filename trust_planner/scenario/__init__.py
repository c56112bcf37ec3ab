"""PDDL and YAML in, ground models out."""
