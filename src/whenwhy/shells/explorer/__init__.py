"""`whenwhy explore`: the paper's Figures 3 and 4, as a page that asks the Python engine for every number."""
