"""A scenario as a running robot has it: changed by facts, goals and news, and kept warm."""
