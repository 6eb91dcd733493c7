"""The literals that a search may choose from, a module for each kind."""
