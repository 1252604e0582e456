"""Summarising a results folder, and rendering it to the terminal, JSON, CSV, Markdown and HTML.

`league.summarise` builds the `Summary` that `model` defines, and `files` writes it in each format.
Shared formats first pass through `sharing`, which removes what is private.
"""

from arena.reports.data import report_data
from arena.reports.files import write_reports
from arena.reports.league import summarise
from arena.reports.model import Summary

__all__ = ["Summary", "report_data", "summarise", "write_reports"]
