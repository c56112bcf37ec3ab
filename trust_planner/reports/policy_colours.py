"""The colours of the pictures and pages about policies."""

CHOSEN = "#0b62c4"
OTHER = "#8e1fa8"
PLAIN = "#a9b4c2"
INK = "#1c2430"
GOOD = "#14823b"
HARM = "#c62828"
TIME_OUT = "#b26a00"


def outcome_colour(has_failed: bool, is_time_out: bool) -> str:
    if not has_failed:
        return GOOD
    return TIME_OUT if is_time_out else HARM
