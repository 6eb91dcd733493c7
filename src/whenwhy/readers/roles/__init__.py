"""The one place that decides what each column is. One leaves the state only when its name and its content agree."""
