"""What every kind shares: objects, pods, quantities, names and selectors."""
