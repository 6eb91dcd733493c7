"""What questions mean: formulas and queries as plain values. Nothing here knows of a log."""
