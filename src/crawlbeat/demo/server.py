"""A keep-alive HTTP server in a thread, which can be stopped and started on one port."""

import hashlib
import socket
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any


@dataclass(slots=True)
class Request:
    method: str
    path: str  # with its query
    headers: Message
    body: bytes


@dataclass(slots=True)
class Reply:
    body: str | bytes = b""
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def content(self) -> bytes:
        return self.body.encode() if isinstance(self.body, str) else self.body


def with_etag(reply: Reply, request: Request) -> Reply:
    """The reply with an ETag, or 304 if the client already has it."""
    if reply.status != 200:
        return reply
    etag = f'"{hashlib.blake2b(reply.content, digest_size=8).hexdigest()}"'
    headers = {**reply.headers, "ETag": etag}
    if request.headers["If-None-Match"] == etag:
        return Reply(status=304, headers=headers)
    return Reply(reply.body, 200, reply.content_type, headers)


class ShopServer(ThreadingHTTPServer):
    """Serves `answer` from the moment it is made until `stop`."""

    request_queue_size = 256
    daemon_threads = True

    def __init__(self, host: str, port: int, answer: Callable[[Request], Reply]) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.answer = answer
        self._clients: set[socket.socket] = set()
        super().__init__((host, port), _Handler)
        self.port: int = self.server_address[1]
        self.url = f"http://[{host}]:{self.port}/" if ":" in host else f"http://{host}:{self.port}/"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()
        for client in list(self._clients):  # kept-alive connections would go on being served
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # without HTTPServer's reverse look-up, which can take seconds

    def process_request(self, request: Any, client_address: Any) -> None:
        self._clients.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        self._clients.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # clients may hang up
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ShopServer

    def do_GET(self) -> None:
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        reply = self.server.answer(Request(self.command, self.path, self.headers, sent))
        content = reply.content
        headers = {"Content-Type": reply.content_type, "Content-Length": str(len(content))}
        self.send_response(reply.status)
        for name, value in {**headers, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal belongs to the command that started the server."""
