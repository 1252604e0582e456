"""`arena submit` on a poor network, played by listeners of the test's own on loopback."""

import json
import os
import socket
import threading
import time
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from arena.web import client
from tests.support import arena

VERSIONS = [{"status": "accepted", "check": "Fine."}]


@contextmanager
def listening(answer):
    """Serve `answer(request)`, which gives a status, headers and JSON. Yield its URL and log."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.command)
            status, headers, body = answer(self)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", heard
        server.shutdown()


def site(request, pause=0):
    left = int(request.headers["Content-Length"] or 0)
    while left and (block := request.rfile.read(min(left, 1 << 18))):
        left -= len(block)
        time.sleep(pause)
    return 200, {}, {"version": 1} if request.command == "POST" else VERSIONS


@pytest.fixture
def submit(tmp_path):
    def submit(url, size=10, **more):
        (tmp_path / "bot.zip").write_bytes(bytes(size))
        return arena("submit", tmp_path / "bot.zip", "--to", url, "--token", "abc", **more)

    return submit


@pytest.mark.slow
def test_a_slow_but_steady_upload_finishes(submit, monkeypatch):
    monkeypatch.setattr(client, "_PATIENCE", 2)
    monkeypatch.setattr(client, "_MOST_BUFFERED", 0)
    with listening(lambda request: site(request, pause=0.02)) as (url, _):  # for five seconds
        assert "Version 1 is accepted" in submit(url, size=60 << 20).stdout


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_gives_the_new_address_and_is_not_followed(submit, status):
    with ExitStack() as stack:
        new, reached = stack.enter_context(listening(site))
        moved = status, {"Location": f"{new}/arena/api/versions"}, ""
        old, heard = stack.enter_context(listening(lambda _: moved))
        said = " ".join(submit(old, size=20 << 20, status=1).stderr.split())
    assert said.endswith(f"--to {new}/arena") and (heard, reached) == (["GET"], [])


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_proxy_never_sees_what_is_for_this_machine(submit, monkeypatch, host):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with listening(site) as (proxy, proxied), listening(site) as (url, heard):
        submit(url.replace("127.0.0.1", host), env={"http_proxy": proxy})
        assert "POST" in heard and proxied == []
        submit("http://arena.invalid", env={"http_proxy": proxy})  # which only the proxy hears of
        assert "POST" in proxied
