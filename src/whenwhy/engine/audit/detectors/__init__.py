"""A module for each kind of finding. Each gives suspects, which merging.py then makes into findings."""
