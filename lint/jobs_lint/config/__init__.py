"""Settings from the config file and the command line."""
