"""Terminal tables, pictures and HTML."""
