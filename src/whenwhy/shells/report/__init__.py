"""Reports: on a whole log, on two logs, on a file of questions, or a Markdown document with `whenwhy` blocks."""

from .kinds import Report

__all__ = ["Report"]
