"""The registry of kinds, and a module or package for each ecosystem."""
