"""One page and one WebSocket, on loopback, for whoever has the token. No request names a file."""

import asyncio
import json
import secrets
import struct
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from ..browser import PAGE, bundle
from ..browser.desk import Message, Reply
from .workspace import Workspace

LOOPBACK = "127.0.0.1"

_HOST_NAMES = {LOOPBACK, "localhost"}  # with any port, which a tunnel may change
_REFUSAL = "Open the whole address that fastseg edit printed, with its token."
_POLICY = (
    "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; img-src data:; connect-src 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)


class Server:
    def __init__(self, workspace: Workspace, port: int) -> None:
        self.workspace = workspace
        self.token = secrets.token_urlsafe()
        # Other users can read a browser's command line, so that gets a ticket, which is good for the token once.
        self.ticket: str | None = secrets.token_urlsafe()
        self.views: set[_Socket] = set()
        self.worker = ThreadPoolExecutor(1)  # so that requests keep their order, through reconnections too
        try:
            self._sockets = bind_sockets(port, LOOPBACK)
        except OSError as error:
            raise OSError(f"cannot listen on port {port}: {error.strerror}; leave out --port") from None
        origin = f"http://{LOOPBACK}:{self._sockets[0].getsockname()[1]}"
        self.address, self.launch_address = f"{origin}/?token={self.token}", f"{origin}/?ticket={self.ticket}"

    async def serve(self, on_ready: Callable[[], object]) -> None:
        """Until it is cancelled."""
        loop = asyncio.get_running_loop()

        def announce(news: Message) -> None:
            with suppress(RuntimeError):  # the last save comes after the loop has closed
                loop.call_soon_threadsafe(self.tell_all, news)

        self.workspace.announce = announce
        routes: Any = [("/", _Page), ("/socket", _Socket), (".*", _Nothing)]
        # Tornado's log would print the token.
        http = HTTPServer(Application(routes, server=self, log_function=lambda handler: None))
        http.add_sockets(self._sockets)
        try:
            on_ready()
            await asyncio.Event().wait()
        finally:
            http.stop()
            self.worker.shutdown()

    def tell_all(self, news: Message, but: object = None) -> None:
        for view in self.views - {but}:
            view.tell(_packed(Reply(news, {})))


class _Guarded(RequestHandler):
    @property
    def server(self) -> Server:
        return self.settings["server"]

    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("X-Content-Type-Options", "nosniff")

    def prepare(self) -> None:
        request, server = self.request, self.server
        own = f"http://{request.host}"
        is_local = "Host" in request.headers and request.host_name in _HOST_NAMES
        if not is_local or request.headers.get("Origin", own) != own:
            raise HTTPError(403)
        if server.ticket and self._has("ticket", server.ticket):
            server.ticket = None
            self.redirect(f"/?token={server.token}")
        elif not self._has("token", server.token):
            raise HTTPError(403)

    def write_error(self, status_code: int, **_: Any) -> None:
        self.set_header("Content-Type", "text/plain")
        self.finish(_REFUSAL if status_code == 403 else str(status_code))

    def _has(self, name: str, secret: str) -> bool:
        return secrets.compare_digest(self.request.query_arguments.get(name, [b""])[0], secret.encode())


class _Nothing(_Guarded):
    def get(self) -> None:
        raise HTTPError(404)


class _Page(_Guarded):
    def get(self) -> None:
        nonce = secrets.token_urlsafe()
        style = "".join((PAGE / name).read_text("utf-8") for name in ("editor.css", "standalone.css"))
        self.set_header("Content-Security-Policy", _POLICY.format(nonce))
        page = (PAGE / "standalone.html").read_text("utf-8")
        self.finish(page.format(nonce=nonce, style=style, script=bundle("standalone.js")))


class _Socket(_Guarded, WebSocketHandler):
    def open(self, *_: str, **__: str) -> None:
        self.set_nodelay(True)
        self.server.views.add(self)
        for news in self.server.workspace.greeting():
            self.tell(_packed(Reply(news, {})))

    def on_close(self) -> None:
        self.server.views.discard(self)

    async def on_message(self, text: str | bytes) -> None:
        server, request = self.server, json.loads(text)
        reply = await asyncio.wrap_future(server.worker.submit(server.workspace.answer, request))
        self.tell(_packed(reply))
        if reply.message.get("edited"):
            server.tell_all({"edited": True, "of": request["image"]}, but=self)

    def tell(self, packed: bytes) -> None:
        with suppress(WebSocketClosedError):  # the page asks again
            self.write_message(packed, binary=True).add_done_callback(lambda sent: sent.cancelled() or sent.exception())


def _packed(reply: Reply) -> bytes:
    """The message's length, the message as JSON, and the buffers."""
    message, buffers = reply
    sizes = [buffer.nbytes for buffer in buffers.values()]
    text = json.dumps(message | {"buffers": list(buffers), "sizes": sizes}).encode()
    return b"".join((struct.pack("<I", len(text)), text, *(buffer.tobytes() for buffer in buffers.values())))
