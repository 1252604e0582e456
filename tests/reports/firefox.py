"""Just enough of Marionette, Firefox's own remote protocol, to drive an installed Firefox.

Playwright needs a Firefox of its own. Here a message is its length, a colon, and JSON.
"""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager

# WebDriver's codes for the keys that are not letters.
KEYS = {"Enter": "\ue007", "End": "\ue010", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}


class Firefox:
    def __init__(self, stream, folder):
        self._stream, self._folder = stream, folder
        self._receive()
        self._send("NewSession")
        self._send("SetWindowRect", width=1366, height=900)

    def _receive(self):
        size = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(size)))

    def _send(self, command, **arguments):
        body = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self._stream.write(b"%d:%s" % (len(body), body))
        self._stream.flush()
        *_, error, result = self._receive()
        assert error is None, error
        return result.get("value") if isinstance(result, dict) else result

    def open(self, path, width):
        """In a frame, since a window cannot be as narrow as a phone."""
        frame = self._folder / "frame.html"
        style = f"border:0;width:{width}px;height:700px"
        frame.write_text(f'<iframe src="{path.as_uri()}" style="{style}"></iframe>')
        self._send("Navigate", url=frame.as_uri())
        self._send("SwitchToFrame", id=0)

    def evaluate(self, expression):
        return self._send("ExecuteScript", script=f"return ({expression})", args=[])

    def click(self, selector):
        (element,) = self._send("FindElement", using="css selector", value=selector).values()
        self.evaluate(f"document.querySelector({selector!r}).scrollIntoView({{block: 'center'}})")
        self._send("ElementClick", id=element)

    def press(self, *keys):
        strokes = [
            {"type": kind, "value": KEYS.get(key, key)}
            for key in keys
            for kind in ("keyDown", "keyUp")
        ]
        self._send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])


@contextmanager
def launch(program, folder):
    (folder / "user.js").write_text('user_pref("marionette.port", 0);')  # any free one
    command = [program, "--headless", "--marionette", "--offline", "--profile", folder]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | {"HOME": str(folder)}, **quiet) as process:
        try:
            port, deadline = folder / "MarionetteActivePort", time.monotonic() + 120
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline, "no Firefox started"
                time.sleep(0.1)
            address = "127.0.0.1", int(port.read_text())
            with socket.create_connection(address, 120) as link, link.makefile("rwb") as stream:
                yield Firefox(stream, folder)
        finally:
            process.terminate()
