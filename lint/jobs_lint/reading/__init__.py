"""From files to positioned nodes."""
