"""A module for each format of file. Each gives a `Table`."""
