"""Turns away every request that is not from our own page, in the user's own browser."""

from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_REFUSAL = "Open the address that `oddsmith open` printed, with its token."


class Guard:
    """The token comes in the address once, and then in a cookie."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token, self._cookie = app, token, f"oddsmith-{port}"
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                cookie = f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict"
                headers.append("Set-Cookie", cookie)
                headers["X-Frame-Options"], headers["Referrer-Policy"] = "DENY", "same-origin"
            await send(message)

        if scope["type"] == "lifespan" or self._admits(HTTPConnection(scope)):
            await self._app(scope, receive, send_guarded)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send)

    def _admits(self, request: HTTPConnection) -> bool:
        host = request.headers.get("host")
        if host not in self._hosts or request.headers.get("origin") not in (None, f"http://{host}"):
            return False
        # A page on another port of this computer is sent our cookie too.
        with_cookie = request.headers.get("sec-fetch-site") in (None, "none", "same-origin")
        offered = (
            request.query_params.get("token"),
            with_cookie and request.cookies.get(self._cookie),
        )
        return any(compare_digest(each.encode(), self._token.encode()) for each in offered if each)
