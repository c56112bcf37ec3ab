"""The trust_planner node, which plans and holds beliefs."""
