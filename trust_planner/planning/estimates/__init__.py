"""A good plan and estimated scores at once, where exact ones take too long."""
