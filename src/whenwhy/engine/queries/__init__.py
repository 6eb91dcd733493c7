"""A module for each query, named after it, with `evaluate` and a result type of its own."""
