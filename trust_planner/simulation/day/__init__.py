"""A whole day on a simulated clock: the real executor and planner, without ROS."""
