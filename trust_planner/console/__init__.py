"""Pages for a watcher, the operator and a study's participants, served from a store."""
