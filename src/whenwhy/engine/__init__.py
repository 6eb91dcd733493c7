"""Fourth stage: a `Question` is evaluated on the compiled log. The result is data, with no prose."""
