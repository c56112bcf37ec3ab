"""The executor's journal: one SQLite file with all that must outlast a restart."""
