"""Every sentence that a watcher hears or reads, in each language."""
