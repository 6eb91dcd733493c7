"""Evaluates a query on a compiled log. Each query has a module of its name, and its result is data, with no prose."""
