"""The command is not what it looks like."""
