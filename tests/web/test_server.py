"""The commands, against a real server that is killed on the way."""

import csv
import errno
import io
import json
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, closing
from types import SimpleNamespace

import psutil
import pytest
from distributed import Client
from waitress.server import create_server

from arena.hosting.process import allow_open_files
from arena.web.connections import Connection
from tests.league.loopback import Cluster
from tests.support import arena, bot_source, needs_sandbox, wait_until
from tests.web.served import DOUBTER, Server, Visitor


@pytest.mark.slow
@needs_sandbox
def test_invite_submit_and_a_kill(contest):
    contest.configure(["random"], matches=20)
    invited = arena("invite", contest.config, "Ada, B", "--out", contest.results).stdout
    (row,) = csv.DictReader(io.StringIO(invited))
    assert row["name"] == "Ada, B" and row["link"].endswith(row["token"])

    with Server(contest) as server:
        ada = Visitor(server, row["token"])
        assert ada.upload(DOUBTER).status == 202
        wait_until(lambda: ada.versions()[0]["status"] != "queued")
        children = psutil.Process(server.process.pid).children(recursive=True)
        server.kill()
        wait_until(lambda: not any(map(is_alive, children)))
        server.start()
        assert server.settled(**{"Ada, B": 1})["Ada, B"]["faults"] == {}

        accounts = str(contest.results / "site" / "accounts.sqlite")
        contest.add("spy/bot.py", bot_source(top=f"open({accounts!r}, 'rb').read()"))
        with_token = {"ARENA_TOKEN": row["token"], "no_proxy": "*"}
        refused = arena(
            "submit", contest.bots / "spy", "--to", server.url, env=with_token, status=1
        )
        assert "Loads: FAILED" in refused.stdout and "Version 2 is rejected" in refused.stdout
        assert [version["active"] for version in ada.versions()] == [True, False]

        # Refused by its header, so none of it needs to be sent.
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall(b"POST /api/versions HTTP/1.1\r\nContent-Length: 200000000\r\n\r\n")
            head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
        assert b" 413 " in head and "100 MB" in json.loads(body)["error"]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_only_the_server_imports_flask():
    code = (
        "import sys, arena.cli, arena.web.client, arena.contest.engine.check; arena.cli.make_app();"
        "assert 'flask' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
@needs_sandbox
def test_the_ladder_and_the_final_play_on_a_cluster(contest, tmp_path):
    contest.configure(["random", "steady"], matches=20, seed=None)
    with closing(Cluster(tmp_path)) as cluster:
        cluster.add_worker("only")
        with Server(contest, "--cluster", cluster.address) as server:
            (ada,) = server.invite("ada")
            ada.upload(DOUBTER)
            assert server.settled(ada=1)["ada"]["matches"] == 20
            (shipped,) = tmp_path.rglob("arena-submissions/*/bot.py")
            assert shipped.read_text() == DOUBTER
            server.organiser.post("/organiser/deadline", now="")
            assert server.final()["ada"]["matches"] == 20
            with Client(cluster.address, set_as_default=False) as client:
                (done,) = client.run(lambda dask_worker: dask_worker.state.executed_count).values()
    assert done >= 2 * 4  # for each, three qualifiers and at least one unit
    assert "exactly as stored" in arena("verify", contest.results, "--bots").stdout


@pytest.mark.slow
@needs_sandbox
def test_two_thousand_viewers_leave_uploads_working(contest):
    assert allow_open_files(2500) >= 2500
    with Server(contest.configure(["random", "steady"], matches=4)) as server, ExitStack() as stack:
        (ada,) = server.invite("ada")
        for _ in range(2000):
            viewer = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 60))
            viewer.sendall(b"GET /ladder HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert ada.upload(DOUBTER).status == 202
        assert viewer.recv(100).startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize("size", [100, 2 << 20])
@pytest.mark.no_hosts
def test_an_upload_of_any_size_gets_a_clear_answer_on_a_full_disk(offline, monkeypatch, size):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    served = offline()
    server = create_server(served.app, host="127.0.0.1", port=0)
    server.channel_class = Connection
    threading.Thread(target=server.run, daemon=True).start()
    there = SimpleNamespace(url=f"http://127.0.0.1:{server.effective_port}")
    ada = Visitor(there, served.client("ada").token)
    for maker in ("TemporaryFile", "mkdtemp"):
        monkeypatch.setattr(tempfile, maker, full)
    answer = ada.upload(bytes(size))
    server.trigger.pull_trigger(server.close)
    assert answer.status == 503 and "(No space left on device)" in answer.json()["error"]
