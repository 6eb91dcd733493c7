"""Steps and episodes, the fluents derived from them, and the cases that they project to."""
