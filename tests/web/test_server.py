"""The commands, against a real server that is killed on the way."""

import csv
import io
import json
import socket
import subprocess
import sys

import psutil
import pytest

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
