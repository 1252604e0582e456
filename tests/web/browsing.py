"""Showing a contest that runs in this process to a real browser, with no server between them."""

from contextlib import contextmanager

SITE = "http://localhost"


@contextmanager
def browsing(browser, client, width=390, height=740):
    """Yield a page whose requests go to a test client. Set `page.is_down` to refuse them."""

    def answer(route):
        sent = route.request
        if page.is_down:
            return route.abort()
        reply = client.open(
            sent.url.removeprefix(SITE),
            method=sent.method,
            data=sent.post_data_buffer,
            content_type=sent.headers.get("content-type"),
        )
        if reply.location and sent.is_navigation_request():  # a route cannot follow a redirect
            leave = f"<script>location.replace({reply.location!r})</script>"
            return route.fulfill(body=leave, content_type="text/html")
        return route.fulfill(status=reply.status_code, body=reply.data, headers=dict(reply.headers))

    with browser.new_context(viewport={"width": width, "height": height}) as context:
        page, errors = context.new_page(), []
        page.is_down = False
        page.on("pageerror", errors.append)
        page.route(f"{SITE}/**", answer)
        yield page
        assert errors == []
