"""A plan's figures and words."""
