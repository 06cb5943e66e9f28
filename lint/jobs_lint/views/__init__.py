"""What every view that a rule visits has in common."""
