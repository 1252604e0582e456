"""Rendering show.html, which plays a league's cups with no server."""

from hashlib import sha256

from arena.reports.model import Summary
from arena.reports.pages import render_page
from arena.reports.sharing import for_sharing
from arena.reports.show.cup import CupScenes
from arena.reports.show.timeline import Timeline

GENERATOR = '<meta name="generator" content="Arena show">'


def render_show(summary: Summary) -> str:
    """Return the text of show.html, with everything private removed."""
    summary, timeline = for_sharing(summary), Timeline()
    cups = [CupScenes(timeline, division) for division in summary.finished_cups]
    timeline.add_ending(summary)
    return render_page(
        "show.html",
        styles=("base.css", "viewer.css", "bracket.css", "show.css"),
        scripts=("felt.js", "show.js"),
        generator=GENERATOR,
        summary=summary,
        timeline=timeline,
        cups=cups,
        key=sha256(repr(timeline.frames).encode()).hexdigest()[:16],
        replays=[],
    )
