"""Evaluates queries on a compiled log. A result is data, with no prose."""
