"""Where files and objects come from."""
