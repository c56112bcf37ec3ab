"""The compiled inner loops. They work on flat arrays that their callers own and enlarge."""
