"""Whether a pattern is more than chance. docs/statistics.md gives the method and its limits."""
