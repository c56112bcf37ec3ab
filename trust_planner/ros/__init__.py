"""Nodes and message conversion: the only importers of ROS."""
