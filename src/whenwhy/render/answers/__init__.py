"""A module for each query: `prose` gives the direct answer and then its evidence, and `data` its own JSON keys."""
