"""Links that are their own keys. Nothing is kept in a cookie, which other ports would be sent."""

import secrets

from flask import abort
from itsdangerous import BadData, URLSafeSerializer


class Links:
    """The operator's token lasts as long as the process, and the others as long as the store."""

    def __init__(self, key: bytes) -> None:
        self._signer = URLSafeSerializer(key)
        self.operator = secrets.token_urlsafe(24)

    def token(self, role: str, name: str) -> str:
        return self._signer.dumps(name, salt=role)

    def name(self, role: str, token: str) -> str:
        """Whom, or which study, a token is for. Any other token ends the request."""
        try:
            return str(self._signer.loads(token, salt=role))
        except BadData:
            abort(403, "This link is not valid. Ask whoever gave it to you for a new one.")

    def check_operator(self, token: str) -> None:
        if not secrets.compare_digest(token.encode(), self.operator.encode()):
            abort(403, "This page needs the link that the console printed when it last started.")
