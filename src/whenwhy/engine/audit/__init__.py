"""What the audit and the diff look for: loops, exceptions, drift, mishaps, failures and broken habits."""
