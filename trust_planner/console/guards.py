"""What keeps other sites from the console: checks on each request, and headers on each answer."""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from flask import Response, abort, request

CONTENT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'"
)
_HEADERS = {
    "Content-Security-Policy": f"{CONTENT_POLICY}; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def check_request(addresses: Collection[str]) -> None:
    """`addresses` are those that the console's links begin with."""
    # Against DNS rebinding: another site can point a host name at us, but not an IP address.
    name = urlsplit(f"//{request.host}").hostname or ""
    if name not in ("localhost", *(urlsplit(address).hostname for address in addresses)):
        try:
            ipaddress.ip_address(name)
        except ValueError:
            abort(403, "The console does not go by that name. Start it with --url to allow one.")
    headers = request.headers
    is_same_origin = headers.get("Origin") in (None, f"http://{request.host}", *addresses)
    is_same_origin &= headers.get("Sec-Fetch-Site") in (None, "none", "same-origin")
    is_followed_link = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
    if not (is_same_origin or is_followed_link):
        abort(403, "Another site's page may not use the console.")


def with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
