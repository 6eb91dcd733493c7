"""English to queries and back: words, a lattice of what they may be, the grammar's parses, and their meanings."""
