"""Adjusting waitress, the web server, for a crowd of viewers and for uploads it cannot take."""

import contextlib
import io
import json
from itertools import takewhile
from typing import Any, cast

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ErrorTask, ThreadedTaskDispatcher, WSGITask
from waitress.utilities import RequestEntityTooLarge

from arena.web.pages.uploading import TOO_LARGE, LostBody

_MOST_KEPT_ALIVE = 200


class _Body(OverflowableBuffer):
    """A request's body, which is read to its end even if the disk has no room for it.

    Otherwise the connection would be reset, and the client would never see the error page.
    """

    failure: OSError | None = None

    def append(self, s: bytes) -> None:
        if self.failure is None:
            try:
                super().append(s)
            except OSError as error:
                self.failure = error
                self.close()

    def __len__(self) -> int:
        return 0 if self.failure else super().__len__()

    def getfile(self) -> io.BytesIO:
        return LostBody(self.failure) if self.failure else super().getfile()

    def close(self) -> None:
        with contextlib.suppress(OSError):  # closing tries to write what is left
            super().close()


class _Request(HTTPRequestParser):
    """A request whose body is a `_Body`."""

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(self.adj.inbuf_overflow)


class _Refusal(ErrorTask):
    """An error response that reports an oversized upload in the API's JSON form.

    waitress rejects such a request from its Content-Length header, before Flask sees it.
    """

    def execute(self) -> None:
        error = cast(Any, self.request).error
        if isinstance(error, RequestEntityTooLarge):
            body = json.dumps({"error": TOO_LARGE}).encode()
            headers = [("Content-Type", "application/json")]
            error.to_response = lambda _: ("413 Request Entity Too Large", headers, body)  # type: ignore[method-assign,assignment,misc]
        super().execute()


class _Answer(WSGITask):
    """A response that closes its connection in a crowd, so that idle viewers hold none open."""

    def build_response_header(self) -> bytes:
        if len(cast(Any, self.channel).server.active_channels) > _MOST_KEPT_ALIVE:
            cast(Any, self.request).headers["CONNECTION"] = "close"
        return super().build_response_header()


class Connection(HTTPChannel):
    """One client's connection."""

    parser_class, task_class, error_task_class = _Request, _Answer, _Refusal


class UploadsFirst(ThreadedTaskDispatcher):
    """The queue for the server's threads, in which uploads and forms go ahead of viewers."""

    def add_task(self, task: Any) -> None:
        with self.lock:
            ahead = takewhile(_is_post, self.queue) if _is_post(task) else self.queue
            self.queue.insert(len(list(ahead)), task)
            self.queue_cv.notify()


def _is_post(connection: Any) -> bool:
    return any(getattr(each, "command", "") == "POST" for each in connection.requests)
