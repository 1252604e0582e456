"""A real Dask scheduler and its workers, on loopback only."""

import contextlib
import json
import sys

import psutil

from tests.support import wait_until

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        described = folder / "scheduler.json"
        self.dask("scheduler", "--port", "0", "--scheduler-file", described)

        def address():
            with contextlib.suppress(OSError, ValueError):
                return json.loads(described.read_text())["address"]

        self.address = wait_until(address)

    def dask(self, *arguments, first=""):
        code = f"{first}\nfrom dask.__main__ import main; main()"
        log = self.folder / f"{len(self.processes)}.log"
        with log.open("w") as output:
            command = [sys.executable, "-c", code, *arguments, *LOOPBACK]
            self.processes.append(psutil.Popen(command, cwd=self.folder, stderr=output))
        return log

    def add_worker(self, name, first="", port="0"):
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", self.folder]
        options += ["--worker-port", port]
        log = self.dask("worker", self.address, "--name", name, *options, first=first)
        wait_until(lambda: "Registered to" in log.read_text())
        return self.processes[-1]

    def close(self):
        for process in self.processes:
            if process.poll() is None:
                process.kill()
                process.wait()
