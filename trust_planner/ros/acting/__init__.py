"""The executor, and the nodes that stand in for a robot and a person."""
