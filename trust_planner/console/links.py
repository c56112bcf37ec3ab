"""Links that are their own keys. Nothing is kept in a cookie, which other ports would be sent."""

import secrets
from typing import Any, NoReturn

from flask import abort
from itsdangerous import BadData, URLSafeSerializer

from trust_planner.people.messages import person_id
from trust_planner.people.store import Store


class Links:
    """The operator's token lasts as long as the process, and the others as long as the store."""

    def __init__(self, key: bytes) -> None:
        self._signer = URLSafeSerializer(key)
        self.operator = secrets.token_urlsafe(24)

    def token(self, role: str, name: str) -> str:
        return self._signer.dumps(name, salt=role)

    def name(self, role: str, token: str) -> str:
        """Which study or participant a token is for. Any other token ends the request."""
        return str(self._contents(role, token))

    def watcher_token(self, store: Store, person: str) -> str:
        """Inside `reading`."""
        number = store.wishes.of(person).link_number
        return self._signer.dumps([person, number] if number else person, salt="watcher")

    def watcher(self, store: Store, token: str) -> str:
        """Inside `reading`: whose token it is. One that was withdrawn ends the request."""
        contents = self._contents("watcher", token)
        name, number = (contents, 0) if isinstance(contents, str) else contents
        person = person_id(name)
        if number != store.wishes.of(person).link_number:
            _refuse()
        return person

    def check_operator(self, token: str) -> None:
        if not secrets.compare_digest(token.encode(), self.operator.encode()):
            abort(403, "This page needs the link that the console printed when it last started.")

    def _contents(self, role: str, token: str) -> Any:
        try:
            return self._signer.loads(token, salt=role)
        except BadData:
            _refuse()


def _refuse() -> NoReturn:
    abort(403, "This link is not valid. Ask whoever gave it to you for a new one.")
