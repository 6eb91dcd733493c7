"""First stage: files, frames and pairs become a `Log`."""
