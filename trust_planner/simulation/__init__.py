"""The simulated person, robot and worlds. Nothing here needs ROS."""
