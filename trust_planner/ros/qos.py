"""The node's qualities of service, for its clients too."""

from rclpy.qos import DurabilityPolicy, QoSProfile

EVENTS = QoSProfile(depth=5000)
"""Reliable and volatile, as a plain `ros2 topic pub` offers, and deep enough for a burst."""
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
EVERY_BELIEF = QoSProfile(depth=5000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""For a subscriber that wants the latched belief, and then each one."""
REQUESTS = QoSProfile(depth=400)
