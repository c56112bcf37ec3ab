"""The plan space, and the search for its best plan."""
