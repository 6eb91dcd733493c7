"""From the tables that readers give to one table of parsed columns, with a row for each step."""
