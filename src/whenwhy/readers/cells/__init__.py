"""Parses a column's cells. `parsing` is the way in, and is imported only for tables, since it needs Arrow."""
