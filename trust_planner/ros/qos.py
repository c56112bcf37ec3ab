"""The node's qualities of service, for its clients too."""

from rclpy.qos import DurabilityPolicy, QoSProfile

EVENTS = QoSProfile(depth=5000)
"""Reliable and volatile, as a plain `ros2 topic pub` offers, and deep enough for a burst."""
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
HISTORY = QoSProfile(depth=5000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""For a subscriber that wants what is latched, and then each message."""
REQUESTS = QoSProfile(depth=400)
