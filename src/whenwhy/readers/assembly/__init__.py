"""The one place that turns tables into `Steps`."""
