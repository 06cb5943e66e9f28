"""From bytes to positioned nodes, with templates masked."""
