"""One summary of a results folder, rendered to the terminal, JSON, CSV, Markdown and HTML."""

from arena.reports.data import report_data
from arena.reports.files import write_reports
from arena.reports.league import summarise
from arena.reports.model import Summary

__all__ = ["Summary", "report_data", "summarise", "write_reports"]
