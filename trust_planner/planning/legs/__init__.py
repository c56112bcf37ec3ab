"""Spoken plans for people who see only part of an errand, and know at most the next stop."""
