"""Answer questions about log files."""
