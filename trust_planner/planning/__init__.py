"""Belief, scores, search and reasons."""
