"""The one door to the app. Every page, route, asset and socket passes through it."""

from collections.abc import Collection
from urllib.parse import urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from curator.marks.raters import Rater, rater_with_token
from curator.project.errors import CuratorError
from curator.project.folder import Project

TOKEN_HEADER = "x-curator-token"
COOKIE_LIFE_S = 365 * 24 * 3600
OPEN_TO_ALL_ROLES = ("/_stcore/stream", "/_stcore/health", "/_stcore/host-config")
OWNERS_ONLY = ("/media", "/_stcore", "/app/static", "/component")
"""Streamlit serves these to anyone who asks."""

SAFETY_HEADERS = {
    # Nothing loads from, or is sent to, another host. Streamlit needs inline styles and blob modules.
    "Content-Security-Policy": "default-src 'self'; script-src 'self' blob:; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
    "frame-ancestors 'none'; form-action 'self'; base-uri 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
NO_LINK = (
    "This is FER Curator. Open it with your own link: `curator serve` prints the owner's, "
    "and `curator invite NAME` prints anyone else's. A link that was revoked no longer works."
)


class Gate:
    def __init__(self, app: ASGIApp, project: Project, host_names: Collection[str], *, secure: bool) -> None:
        self._app, self._project, self._host_names, self._secure = app, project, host_names, secure
        # Cookies ignore the port, and one browser may have several projects open.
        self._cookie = f"curator-{project.id}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        try:
            outcome = await self._admit(HTTPConnection(scope))
        except CuratorError:
            outcome = PlainTextResponse("The project cannot be read just now.", 503)
        if isinstance(outcome, Response):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await outcome(scope, receive, _with_safety_headers(send))
        MutableHeaders(scope=scope)[TOKEN_HEADER] = outcome.token
        scope["rater"] = outcome
        if scope["type"] == "websocket":
            receive = self._while_unchanged(outcome, receive, send)
        return await self._app(scope, receive, _with_safety_headers(send))

    async def _admit(self, connection: HTTPConnection) -> Rater | Response:
        if not self._is_from_our_own_page(connection):
            return PlainTextResponse("This server does not answer to that host name or origin.", 403)
        linked = connection.query_params.get("token")
        rater = await self._rater(linked or connection.cookies.get(self._cookie, ""))
        if not rater:
            return PlainTextResponse(NO_LINK, 401)
        if linked:
            return self._traded_for_cookie(connection, rater)
        path = "/" + connection.scope["path"].lstrip("/")
        if path.startswith(OWNERS_ONLY) and path not in OPEN_TO_ALL_ROLES and rater.role != "owner":
            return PlainTextResponse("Only an owner may do that.", 403)
        return rater

    def _is_from_our_own_page(self, connection: HTTPConnection) -> bool:
        host, origin = connection.headers.get("host", "").lower(), connection.headers.get("origin")
        try:
            known_host = urlsplit(f"//{host}").hostname in self._host_names
            return known_host and (origin is None or urlsplit(origin.lower()).netloc == host)
        except ValueError:
            return False

    def _traded_for_cookie(self, connection: HTTPConnection, rater: Rater) -> Response:
        """So that the token stays out of the address bar and of screenshots."""
        rest = urlencode([item for item in connection.query_params.multi_items() if item[0] != "token"])
        path = "/" + connection.scope["path"].lstrip("/\\")
        response = RedirectResponse(f"{path}?{rest}" if rest else path, 303)
        response.set_cookie(self._cookie, rater.token, COOKIE_LIFE_S, secure=self._secure, httponly=True)
        return response

    def _while_unchanged(self, rater: Rater, receive: Receive, send: Send) -> Receive:
        """An open page must not outlive its link or its role."""

        async def checked() -> Message:
            message = await receive()
            if message["type"] == "websocket.receive" and await self._rater(rater.token) != rater:
                await send({"type": "websocket.close", "code": 1008})
                return {"type": "websocket.disconnect", "code": 1008}
            return message

        return checked

    async def _rater(self, token: str) -> Rater | None:
        return await run_in_threadpool(rater_with_token, self._project, token)


def _with_safety_headers(send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(SAFETY_HEADERS)
        await send(message)

    return sending
