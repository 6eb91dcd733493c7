"""Event logs of processes, as XES or as tables of case, activity and timestamp."""
