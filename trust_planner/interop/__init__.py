"""Other tools' files and programs: plan files and unified-planning."""
