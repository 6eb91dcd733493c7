"""The counts behind each kind of picture."""
