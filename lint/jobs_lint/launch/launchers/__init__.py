"""A module for each launcher: its options, and what it makes of them."""
