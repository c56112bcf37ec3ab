"""What each model expects, the search, and a plan's scores and reasons."""
