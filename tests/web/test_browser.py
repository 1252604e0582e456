"""A whole contest in a real browser, behind the manual's own nginx: TLS and a path prefix."""

import io
import os
import re
import shutil
import socket
import subprocess
import zipfile
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.reports.browsers import browser  # noqa: F401
from tests.support import ROOT, bot_source, needs_sandbox, wait_until
from tests.web.served import DOUBTER, RANDOM, Server

pytestmark = pytest.mark.slow

expect.set_options(timeout=120_000)
BROKEN = bot_source("if view.last_bid: return view.bids[70]")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


@contextmanager
def proxy(folder, inner):
    """Gives the site's public address, or None where there is no nginx to give it one."""
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not (nginx and shutil.which("openssl")):
        assert not os.environ.get("CI"), "nginx and openssl are needed"
        yield None
        return
    folder.mkdir()
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    files = ["-keyout", "arena.key", "-out", "arena.crt"]
    subprocess.run([*certify.split(), *files], cwd=folder, check=True, capture_output=True)
    outer, manual = free_port(), (ROOT / "docs" / "serve.md").read_text(encoding="utf-8")
    server = re.search(r"```nginx\n(.*?)```", manual, re.S)[1]
    for old, new in {"443": f"127.0.0.1:{outer}", "8000": inner, "/etc/ssl": folder}.items():
        server = re.sub(rf"(?<=[ :]){old}\b", str(new), server, count=2)
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    paths = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}"
        f"http {{ access_log {folder}/access.log; {paths} {server} }}"
    )
    with subprocess.Popen([nginx, "-e", "stderr", "-c", folder / "nginx.conf"]) as running:
        try:
            wait_until(lambda: running.poll() is not None or is_listening(outer))
            yield f"https://127.0.0.1:{outer}/arena"
        finally:
            running.terminate()


def send(page, source):
    file = {"name": "mine.py", "mimeType": "text/plain", "buffer": source.encode()}
    page.set_input_files("[type=file]", file)
    page.get_by_role("button", name="Upload").last.click()


@needs_sandbox
def test_a_whole_contest(browser, contest, tmp_path):  # noqa: F811
    contest.configure(["random", "steady"], seed=None, contest={"joining": "code"})
    port, troubles = free_port(), []
    with (
        proxy(tmp_path / "nginx", port) as url,
        Server(contest, *(["--url", url] if url else []), port=port) as server,
    ):

        def visit(address, width=1280):
            size = {"width": width, "height": 800}
            page = browser.new_context(ignore_https_errors=True, viewport=size).new_page()
            page.set_default_timeout(120_000)
            page.on("pageerror", lambda error: troubles.append(error))
            page.on("console", lambda said: troubles.append(said.text))
            page.on("request", lambda r: r.url.startswith(server.url) or troubles.append(r.url))
            page.on("dialog", lambda dialog: dialog.accept("Copied."))
            page.goto(address)
            return page

        organiser = visit(server.link)
        code = organiser.locator(".code").inner_text()
        assert organiser.url == f"{server.url}/organiser"
        if url:
            (cookie,) = organiser.context.cookies()
            assert (cookie["path"], cookie["secure"], cookie["httpOnly"]) == ("/arena", True, True)
        organiser.get_by_role("button", name="Hold the results back").click()

        ada = visit(f"{server.url}/", width=360)
        ada.get_by_role("link", name="Take part").click()
        ada.get_by_label("join code").fill(code)
        ada.get_by_label("Your name").fill("<Ada> & co")
        ada.get_by_role("button", name="Join").click()
        send(ada, RANDOM)
        expect(ada.locator("#version-1 .pill")).to_have_text("Active")
        send(ada, BROKEN)
        expect(ada.locator("#version-2 .pill")).to_have_text("Rejected")
        for part in ("The position", "view.bids[70]", "IndexError", "Fix the error"):
            expect(ada.locator("#version-2")).to_contain_text(part)
        expect(ada.locator("#version-1 .pill")).to_have_text("Active")
        send(ada, DOUBTER)
        expect(ada.locator("#version-3 .gain")).to_contain_text("Better than version 1")
        for number in (1, 3):
            ada.locator(f"#version-{number} button").click()
            expect(ada.locator(f"#version-{number} .pill")).to_have_text("Active")
        assert ada.evaluate("document.documentElement.scrollWidth <= innerWidth")

        link = ada.get_by_label("Link").input_value()
        mate = visit(link)
        expect(mate.locator("h1")).to_have_text("<Ada> & co")
        mate.get_by_role("link", name="Ladder", exact=True).click()
        mate.locator(".ranking .mine a").click()
        mate.locator(".meets a").first.click()
        mate.get_by_label("Last step").click()
        expect(mate.locator(".caption")).to_contain_text("wins")

        projector = visit(f"{server.url}/projector")
        expect(projector.locator("tbody tr")).to_have_count(3)
        organiser.get_by_role("button", name="Close now").click()
        expect(organiser.locator("#state")).to_contain_text("results are held back")
        expect(ada.locator("#closed")).to_contain_text("The deadline has passed")
        organiser.get_by_role("button", name="Publish the results").click()

        expect(projector.locator(".veiled")).to_have_count(3)
        ranking = [line["bot"] for line in contest.report()["divisions"][0]["ranking"]]
        assert ranking[-1] == "random" and "<Ada> & co" in ranking
        for shown in (1, 2, 3):
            projector.keyboard.press(" ")
            expect(projector.locator("tbody .name a:visible")).to_have_text(ranking[-shown:])
        projector.keyboard.press(" ")
        expect(projector.locator(".felt")).to_contain_text(ranking[0])

        organiser.get_by_text("Add a round", exact=True).click()
        organiser.get_by_label("Its name").fill("week 2")
        organiser.get_by_label("Its deadline").fill("2090-01-01 18:00 Europe/Berlin")
        organiser.get_by_role("button", name="Add the round").click()
        organiser.get_by_role("link", name="<Ada> & co").click()
        form = organiser.locator("form[action*=disqualify]")
        form.get_by_label("From this round on").select_option("final")
        form.get_by_label("public note").fill("See rule 4.")
        form.get_by_role("button", name="Disqualify").click()
        mate.goto(f"{server.url}/ladder")
        mate.get_by_role("link", name="final", exact=True).click()
        expect(mate.locator(".notices")).to_contain_text("was disqualified. See rule 4.")
        mate.get_by_role("link", name="Edition 1").click()
        expect(mate.locator(".ranking .mine")).to_have_count(1)
        backup = organiser.request.get(f"{server.url}/organiser/everything.zip").body()
        assert zipfile.ZipFile(io.BytesIO(backup)).testzip() is None
        for context in list(browser.contexts):
            context.close()

    assert troubles == []
    logs = "".join(path.read_text() for path in tmp_path.rglob("*.log"))
    assert not url or "POST /arena/enter" in logs
    assert link.partition("#")[2] not in logs and server.organiser.token not in logs


@pytest.mark.no_hosts
def test_no_held_result_is_drawn_before_the_script_runs(browser, offline):  # noqa: F811
    served = offline(matches=4)
    served.enter("ada", DOUBTER)
    organiser = served.client("organiser")
    organiser.send("/organiser/hold", hold="")
    organiser.send("/organiser/deadline", now="")
    served.settle()

    def answer(route):
        if route.request.resource_type == "script":
            return route.abort()
        reply = organiser.get(route.request.url.removeprefix("http://localhost"))
        return route.fulfill(body=reply.data, content_type=reply.content_type)

    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/*", answer)
        page.goto("http://localhost/projector")
        assert "ada" in page.content()
        assert not re.search("ada|steady|random", page.inner_text("body"))
