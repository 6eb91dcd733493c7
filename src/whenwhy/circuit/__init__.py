"""Second stage: a `Log` becomes a d-DNNF, which is conditioned and counted."""
