# The errands that an executor knows, oldest first: all that are open, and the last that have ended.

Errand[] errands
