"""What the doors share: requests, caches, deadlines and worker processes. No ROS."""
