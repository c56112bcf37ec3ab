"""Carrying out a plan, the simulated person and the built-in robot. Nothing here needs ROS."""
