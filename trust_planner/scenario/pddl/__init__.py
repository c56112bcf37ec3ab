"""PDDL text in, a domain and a problem out."""
