"""Logs of agents that talk and call tools: transcripts, Inspect logs and OpenTelemetry spans."""
