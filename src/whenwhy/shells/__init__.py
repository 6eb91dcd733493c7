"""The interfaces: command line, chat, batch files, reports and the explorer. Only they print or exit."""
