"""Critical states: sources of a policy, clustering and selection."""
