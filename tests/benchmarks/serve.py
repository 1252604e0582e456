"""`arena serve` under load, and through accidents.

    python -m tests.benchmarks.serve [PART...] [--entrants N] [--matches N]

The parts are `load`, `hogs`, `viewers`, `kills` and `disk`.

`load` fills the ladder's store with copies of a few real matches, which cost as much to read and
rate as any others. All that happens after that is real. `disk` mounts a small file system of its
own, so run it under `unshare --map-root-user --mount`.
"""

import argparse
import asyncio
import contextlib
import http.client
import multiprocessing
import random
import re
import statistics
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import psutil

from arena.formats.format import lines_beyond
from arena.hosting.process import allow_open_files
from arena.league.inputs import LineupKeys
from tests.support import Contest, arena, bot_source
from tests.web.offline import Offline
from tests.web.served import DOUBTER, RANDOM, Server, Visitor, patiently

READERS, READING_SECONDS, LAST_UPLOADS, KILLS, VIEWERS = 50, 30, 60, 20, 2000


def until(condition, seconds=1800):
    began = time.monotonic()
    while not condition():
        assert time.monotonic() < began + seconds, "it never happened"
        time.sleep(0.2)


def filled(folder, entrants, matches):
    """A contest whose ladder has these matches, and wants as many again. Also its tokens."""
    share = 2 * matches // entrants
    contest = Contest(folder).configure(["random", "steady"], 400, seed=None)
    served = Offline(contest)
    real = [
        row for x in served.settle().lineups["perudo-2p"] for r in served.store.rows(x) for row in r
    ]
    served.close()
    served = Offline(contest.configure(["random", "steady"], share, seed=None))
    names = [f"bot-{number:03}" for number in range(entrants)]
    for name in names:
        served.enter(name, f"# {name}\n{RANDOM}")
    served.ladder.seating.update()
    (ladder,) = served.ladder.seating.divisions.values()
    keys, draw = LineupKeys(ladder.inputs, ladder.format), random.Random(1)
    wanted = [keys.keyed(line) for line in lines_beyond({}, ladder.format.wanted)]
    served.store.add(
        draw.choice(real)._replace(
            lineup=line.id, deal=deal, rotation=turn, places=draw.choice([b"\1\2", b"\2\1"])
        )
        for line in served.store.add_step(1, wanted)
        for deal in line.deals
        for turn in (0, 1)
    )
    tokens = {name: served.records.accounts.new_token(served.account(name)) for name in names}
    served.close()
    return contest, share, tokens


def family(server):
    process = psutil.Process(server.process.pid)
    return [process, *process.children(recursive=True)]


def total(processes, measure):
    figure = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            figure += measure(process)
    return figure


def cpu_seconds(server):
    return total(family(server), lambda process: sum(process.cpu_times()[:4]))


def idle_share(server, seconds=20):
    server.settled()
    time.sleep(5)
    before = cpu_seconds(server)
    time.sleep(seconds)
    return (cpu_seconds(server) - before) / seconds


@contextlib.contextmanager
def weighing(server):
    """The peaks in MB (PSS): of the server and its engine, and with all workers and bots."""
    peaks, done = [0, 0], threading.Event()

    def weigh():
        while not done.wait(3):
            everyone = family(server)
            for at, some in enumerate([[everyone[0], *everyone[0].children()], everyone]):
                peaks[at] = max(peaks[at], total(some, lambda p: p.memory_full_info().pss) / 2**20)

    threading.Thread(target=weigh, daemon=True).start()
    yield peaks
    done.set()


def read_pages(where, names, pause):
    """Each reader keeps its connection, and asks again after about `pause` seconds."""
    port, server = where[0], psutil.Process(where[1])
    end, used = time.monotonic() + READING_SECONDS, sum(server.cpu_times()[:2])

    def reader(number):
        draw, seen = random.Random(number), []
        connection = http.client.HTTPConnection("127.0.0.1", port)
        time.sleep(draw.uniform(0, pause))
        while (began := time.monotonic()) < end:
            bot = f"/bot?name={draw.choice(names)}"
            path = draw.choice(
                ["/", "/ladder", "/ladder", bot, bot, "/projector", "/api/leaderboard"]
            )
            connection.request("GET", path)
            answer = connection.getresponse()
            answer.read()
            seen.append((time.monotonic() - began, answer.status))
            time.sleep(draw.uniform(0, 2 * pause))
        return seen

    with ThreadPoolExecutor(READERS) as pool:
        seen = [each for some in pool.map(reader, range(READERS)) for each in some]
    slow = statistics.quantiles([seconds for seconds, _ in seen], n=20)[-1]
    errors = sum(status != 200 for _, status in seen)
    each = (sum(server.cpu_times()[:2]) - used) / len(seen)
    return (
        f"95% within {1000 * slow:.0f} ms, {errors} errors in {len(seen):,} pages, "
        f"{1000 * each:.1f} ms of CPU each"
    )


def one_upload(server, name, token):
    began, visitor = time.monotonic(), Visitor(server, token)
    used = cpu_seconds(server)
    number = visitor.upload(DOUBTER).json()["version"]
    taken = time.monotonic() - began
    assert visitor.verdicts()[-1]["status"] == "accepted"
    verdict = time.monotonic() - began
    until(
        lambda: (
            (line := server.ranking().get(name)) and line["version"] == number and line["matches"]
        )
    )
    rated, used = time.monotonic() - began, cpu_seconds(server) - used
    times = f"taken in {taken:.1f} s, verdict in {verdict:.1f} s, rated in {rated:.1f} s"
    return f"{times}, after {used:.1f} CPU s"


def last_minute(server, tokens):
    """Gives the versions that were taken."""
    deadline = time.time() + 62
    written = f"{datetime.fromtimestamp(deadline, UTC):%Y-%m-%d %H:%M:%S} UTC"
    assert server.organiser.sign_in().post("/organiser/deadline", deadline=written).status == 200

    def upload(name):
        time.sleep(random.Random(name).uniform(0, max(0, deadline - time.time() - 3)))
        answer = Visitor(server, tokens[name]).upload(f"# late {name}\n{RANDOM}")
        return name, answer.json().get("version")

    with ThreadPoolExecutor(LAST_UPLOADS) as pool:
        return dict(pool.map(upload, list(tokens)[-LAST_UPLOADS:]))


def load(folder, entrants, matches):
    weights = []
    for size in (matches // 10, matches):
        contest, share, tokens = filled(folder / str(size), entrants, size)
        names, whole = list(tokens), size == matches
        if whole:
            with Server(contest, workers=2) as server:
                until(lambda s=server: len(s.ranking()) > entrants)
                yield "CPU when idle", f"{idle_share(server):.2%}"
        contest.configure(["random", "steady"], 10 * share, seed=None)
        with Server(contest, workers=2) as server, multiprocessing.Pool(1) as readers:
            until(lambda s=server: len(s.ranking()) > entrants and not s.leaderboard()["settled"])
            stored = sum(line["matches"] for line in server.ranking().values()) // 2
            where = server.port, server.process.pid
            with weighing(server) as peaks:
                paced = readers.apply(read_pages, (where, names, 1.0))
            weights.append(peaks)
            yield f"MB at {stored:,} matches", f"{peaks[0]:.0f}, and {peaks[1]:.0f} with the bots"
            if whole:
                yield "Fifty readers, a page a second each", paced
                yield "Fifty readers, no pause", readers.apply(read_pages, (where, names, 0))
                for name in names[:3]:
                    yield "A trivial upload", one_upload(server, name, tokens[name])
                taken = last_minute(server, tokens)
                for name in taken:
                    Visitor(server, tokens[name]).verdicts()
    ratios = [large / small for small, large in zip(*weights, strict=True)]
    yield "Memory at ten times the matches", "{:.2f}, and {:.2f} with the bots".format(*ratios)
    with Server(contest.configure(["random", "steady"], 2, seed=None), workers=2) as server:
        until(lambda: server.leaderboard()["final"])  # a short one: only its entries matter here
        final = server.ranking()
    played = sum(final[name]["version"] == number for name, number in taken.items())
    yield (
        "The last minute's uploads",
        f"{sum(map(bool, taken.values()))} taken, {played} in the final",
    )


HOGS = {
    "thinks 2 s late in each match": bot_source("""
        if view.total_dice <= 4 and not hasattr(self, "thought"):
            self.thought = time.process_time() + 2
            while time.process_time() < self.thought:
                pass
        if view.last_bid and view.last_bid.quantity > view.total_dice / 3:
            return perudo.Challenge()
        return view.legal_actions[0]
    """),
    "loads in 2 s and dies at its second match": bot_source(
        top="STARTED = []\nwhile time.process_time() < 2: pass",
        more="def __init__(self): STARTED.append(1); len(STARTED) > 1 and os._exit(1)",
    ),
}


def hogs(folder, *_):
    for number, (habit, source) in enumerate(HOGS.items()):
        contest = Contest(folder / str(number))
        contest.configure(["random", "steady"], 1000, seed=None, limits={"move_seconds": 3})
        with Server(contest, workers=2) as server:
            hog, *rivals = server.invite("hog", "a", "b", "c")
            server.settled()
            hog.upload(source)
            (verdict,) = hog.verdicts()
            yield f"A bot that {habit}", f"{verdict['status']}. {verdict['check'].splitlines()[-1]}"
            for name, rival, wait in zip("abc", rivals, (0, 5, 15), strict=True):
                time.sleep(wait)
                yield "  A rival", one_upload(server, name, rival.token)
            server.organiser.post("/organiser/deadline", now="")
            time.sleep(10)
            began = time.monotonic()
            server.organiser.post("/organiser/disqualify?of=1")
            server.final()
            yield "  The final, after its disqualification", f"{time.monotonic() - began:.1f} s"


def watch(port, count, seconds):
    """Viewers that ask for the ladder as site.js does. Gives how many answers each had."""

    async def viewer(number):
        answers, end, tag = 0, time.monotonic() + seconds, b'""'
        await asyncio.sleep(4 * number / count)
        while (began := time.monotonic()) < end:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(b"GET /ladder HTTP/1.1\r\nHost: x\r\nIf-None-Match: %b\r\n\r\n" % tag)
            head = await reader.readuntil(b"\r\n\r\n")
            if length := re.search(rb"Content-Length: (\d+)", head):
                await reader.readexactly(int(length[1]))
            answers, tag = answers + 1, re.search(rb"Etag: (\S+)", head)[1]
            pause = 4 + min(10 * (time.monotonic() - began), 30)
            await asyncio.sleep(min(pause, end - time.monotonic()))
            writer.close()
        return answers

    async def crowd():
        return await asyncio.gather(*map(viewer, range(count)))

    allow_open_files(count + 100)
    return asyncio.run(crowd())


def viewers(folder, *_):
    with Server(small_contest(folder, 1000), workers=2) as server, multiprocessing.Pool(1) as pool:
        visitors = server.invite(*(f"bot-{number}" for number in range(3)))
        server.settled()
        crowd = pool.apply_async(watch, (server.port, VIEWERS, 70))
        time.sleep(5)
        for number, visitor in enumerate(visitors):
            yield f"Among {VIEWERS:,} viewers", one_upload(server, f"bot-{number}", visitor.token)
        assert not crowd.ready()
        answers = crowd.get()
        yield "Answers to each viewer in 70 s", f"{min(answers)} to {max(answers)}"


def unharmed(server, visitors, acknowledged):
    """Every upload that got a 202 is there and accepted, and no bot has a fault."""
    for visitor in visitors:
        assert {version["status"] for version in visitor.verdicts()} == {"accepted"}
    for visitor, number, source in acknowledged:
        assert visitor.sign_in().ask(f"/entry/versions/{number}").text == source
    ranking = server.settled(**{f"bot-{n}": len(v.versions()) for n, v in enumerate(visitors)})
    assert not any(line["faults"] for line in ranking.values())


def small_contest(folder, matches):
    config = {"seed": None, "contest": {"uploads_per_day": 1000}}
    return Contest(folder).configure(["random", "steady"], matches, **config)


def finished(server):
    assert not any(line["faults"] for line in server.final().values())
    assert not server.contest.report()["excluded"]
    return arena("verify", server.folder, "--bots").stdout.splitlines()[-1]


def kills(folder, *_):
    draw, acknowledged = random.Random(1), []
    with Server(small_contest(folder, 1500), workers=2) as server:
        visitors = server.invite(*(f"bot-{number}" for number in range(3)))

        def keep_uploading(stop):
            while not stop.is_set():
                visitor, source = visitors[len(acknowledged) % 3], f"# {time.time()}\n{DOUBTER}"
                with contextlib.suppress(OSError, http.client.HTTPException):
                    acknowledged.append((visitor, visitor.upload(source).json()["version"], source))
                stop.wait(draw.uniform(0, 6))

        for kill in range(KILLS):
            stop = threading.Event()
            if kill == KILLS - 4:
                unharmed(server, visitors, acknowledged)
                server.organiser.sign_in().post("/organiser/deadline", now="")
            elif kill < KILLS - 4:
                threading.Thread(target=keep_uploading, args=[stop]).start()
            time.sleep(draw.uniform(0, 7) if kill % 4 else draw.uniform(0, 0.02))
            for process in family(server)[: None if kill % 2 else 1]:  # it alone, or all
                with contextlib.suppress(psutil.Error):
                    process.kill()
            stop.set()
            server.kill()
            server.start()
        yield f"{KILLS} kills", f"{len(acknowledged)} uploads kept, no fault. {finished(server)}"


def disk(folder, *_):
    contest, acknowledged = small_contest(folder, 100), []
    contest.results.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", contest.results], check=True)
    with contextlib.ExitStack() as stack:
        stack.callback(subprocess.run, ["umount", "--lazy", contest.results])
        server = stack.enter_context(Server(contest))
        visitors = server.invite("bot-0", "bot-1")
        for visitor in [*visitors, visitors[0]]:
            source = f"# {len(acknowledged)}\n{DOUBTER}"
            acknowledged.append((visitor, visitor.upload(source).json()["version"], source))
        patiently(lambda: "bot-0" in server.ranking())
        with contextlib.suppress(OSError):
            (contest.results / "filler").write_bytes(bytes(41 << 20))
        refused = visitors[0].upload(f"# {'x' * 2_000_000}\n{DOUBTER}")
        time.sleep(5)
        server.kill()
        server.start()
        time.sleep(5)
        pages = {Visitor(server).ask(path).status for path in ("/", "/ladder", "/api/leaderboard")}
        (contest.results / "filler").unlink()
        unharmed(server, visitors, acknowledged)
        yield "On a full disk", f"an upload gets {refused.status}, and pages get {pages}"
        server.organiser.sign_in().post("/organiser/deadline", now="")
        yield "With room again", f"{len(acknowledged)} uploads kept, no fault. {finished(server)}"


def main():
    parts = {part.__name__: part for part in (load, hogs, viewers, kills, disk)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["load", "kills"])
    parser.add_argument("--entrants", type=int, default=200)
    parser.add_argument("--matches", type=int, default=1_000_000)
    given = parser.parse_args()
    for name in given.parts:
        with tempfile.TemporaryDirectory() as folder:
            for measure, figure in parts[name](Path(folder), given.entrants, given.matches):
                print(f"{measure}: {figure}", flush=True)


if __name__ == "__main__":
    main()
