"""Carrying out a plan on a robot: errands, the mapping and steering. Nothing here needs ROS."""
