"""People's ids, as they are typed, tracked and searched for."""

import unicodedata


def normal_id(text: str) -> str:
    """Ids that differ only in their spacing, or in how an accent is encoded, are one."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def search_form(text: str) -> str:
    """Without letter case and accents."""
    letters = unicodedata.normalize("NFKD", normal_id(text).casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
