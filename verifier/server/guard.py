"""What every request passes before a route sees it: its size, its Host and its credentials."""

from __future__ import annotations

import base64
from collections.abc import Callable
from traceback import extract_tb

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from verifier.output.json_report import dump_json
from verifier.server.access import OPERATOR, AccessRules, Viewer
from verifier.server.addresses import Hosts, is_ip_address
from verifier.server.connections import MOST_HEAD_BYTES

HEALTH_PATH = "/healthz"
_SAFE_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def error_response(error: HTTPException) -> Response:
    return Response(dump_json({"error": error.detail}), error.status_code, error.headers, "application/json")


class Guard:
    def __init__(self, routes: ASGIApp, hosts: Hosts, access: AccessRules | None, log: Callable[[str], None]) -> None:
        self._routes, self._hosts, self._access, self._log = routes, hosts, access, log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def send_safely(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun, headers = True, MutableHeaders(scope=message)
                for name, value in _SAFE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            self._admit(scope)
            await self._routes(scope, receive, send_safely)
        except HTTPException as error:
            await error_response(error)(scope, receive, send_safely)
        except Exception as error:  # Its text may quote a secret, so only its type and place are logged.
            place = extract_tb(error.__traceback__)[-1]
            self._log(f"Internal error ({type(error).__name__}) at {place.filename}:{place.lineno}.")
            if not has_begun:
                await error_response(HTTPException(500, "internal error"))(scope, receive, send_safely)

    def _admit(self, scope: Scope) -> None:
        """Raises HTTPException."""
        sizes = (len(name) + len(value) for name, value in scope["headers"])
        if len(scope["raw_path"]) + len(scope["query_string"]) + sum(sizes) > MOST_HEAD_BYTES:
            raise HTTPException(431, "the URL and the headers are too large", {"Connection": "close"})
        headers, is_probe = Headers(scope=scope), scope["path"] == HEALTH_PATH
        host, reached_at = headers.get("host", ""), scope["server"][0] if scope["server"] else None
        if not self._hosts.accepts(host, reached_at) and not (is_probe and is_ip_address(host)):
            raise HTTPException(421, "this server does not answer to that Host; name it with --url or --allow-host")
        if not is_probe:
            scope["user"] = self._viewer(headers)

    def _viewer(self, headers: Headers) -> Viewer:
        if self._access is None:
            return OPERATOR
        if (rules := self._access.current()) is None:
            raise HTTPException(503, "the access rules cannot be read; the server's log says why")
        viewer = rules.viewer(_token(headers), lambda name: list(map(_as_utf8, headers.getlist(name))))
        if viewer is None:
            # A browser asks for a password only if the challenge is Basic.
            challenge = {"WWW-Authenticate": 'Basic realm="verifier", charset="UTF-8"'}
            raise HTTPException(401, "send a token, as a bearer token or as the password", challenge)
        if not viewer.tenants:
            raise HTTPException(403, "the access rules name none of your groups")
        return viewer


def _token(headers: Headers) -> str:
    lines = headers.getlist("authorization")
    scheme, _, value = lines[0].partition(" ") if len(lines) == 1 else ("", "", "")
    if scheme.lower() != "basic":
        return value.strip() if scheme.lower() == "bearer" else ""
    try:
        # A proxy puts its user's name first, and that may hold a colon.
        return base64.b64decode(value.strip(), validate=True).rpartition(b":")[2].decode()
    except ValueError:
        return ""


def _as_utf8(value: str) -> str:
    return value.encode("latin-1").decode(errors="replace")
