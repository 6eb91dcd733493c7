"""A conditioned theory for people. `drawing` is the way in."""
