"""The executor node, which carries out a plan on a robot."""
